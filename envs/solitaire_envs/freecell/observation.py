"""What a player sees, which is everything, and the way back from that to a state."""

import numpy as np

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.card_sets import DECK, children, next_up
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, lowest, spread
from solitaire_envs.freecell.actions import STOP
from solitaire_envs.freecell.rules import misfits, movers
from solitaire_envs.freecell.state import (
    BASES,
    CELL_COUNT,
    CELLS,
    COLUMNS,
    DEPTH,
    FOUNDATION,
    MOST_DEALT,
    MOST_DEPTH,
    TOPS,
    clear,
    lay,
)
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.game.layout import Field, Layout

_FLAGS = (
    *("foundation", "cell"),
    *(f"column_{column}" for column in range(1, 9)),
    *("top", "misfit", "fits_foundation", "fits_column"),
)
LAYOUT = Layout(
    Field("cards", (52,), (*[1] * len(_FLAGS), MOST_DEPTH), (*_FLAGS, "depth")),
    Field("free_cells", (4,)),
    Field("empty_columns", (8,)),
)
_FOUNDATION, _CELL, _COLUMNS = range(0, 3 * 52, 52)
_TOP, _MISFIT, _FITS_UP, _FITS_COLUMN, _DEPTH, _ROOM = range(10 * 52, 16 * 52, 52)


@kernel
def observe(state: Words, out: Bytes, mask: Bools) -> bool:
    spread(state[FOUNDATION], 52, out, _FOUNDATION)
    spread(state[CELLS], 52, out, _CELL)
    for column in range(8):
        spread(state[COLUMNS + column], 52, out, _COLUMNS + 52 * column)
    spread(state[TOPS], 52, out, _TOP)
    spread(misfits(state), 52, out, _MISFIT)
    spread(next_up(state[FOUNDATION]), 52, out, _FITS_UP)
    spread(children(state[TOPS]), 52, out, _FITS_COLUMN)
    values = state.view(np.uint8)
    for card in range(52):
        out[_DEPTH + card] = values[DEPTH + card]
    free, empty = state[CELL_COUNT] - count(state[CELLS]), 8 - count(state[BASES])
    spread(((1 << free) - 1) | (((1 << empty) - 1) << 4), 12, out, _ROOM)

    up, to_cell, to_empty, to_first, to_second = movers(state)
    over = state[STATUS] != PLAYING or (up | to_cell | to_empty | to_first | to_second) == 0
    live = 0 if over else DECK
    spread(up & live, 52, mask, 0)
    spread(to_cell & live, 52, mask, 52)
    spread(to_empty & live, 52, mask, 104)
    spread(to_first & live, 48, mask, 156)
    spread(to_second & live, 48, mask, 204)
    mask[STOP] = over
    return bool(over)


@inlined
def _plane(observation: Bytes, at: int) -> int:
    cards = 0
    for card in range(52):
        cards |= int(observation[at + card] != 0) << card
    return cards


@inlined
def _at_depth(observation: Bytes, cards: int, depth: int) -> int:
    """One of `cards` with this depth, or 64."""
    while cards and observation[_DEPTH + lowest(cards)] != depth:
        cards &= cards - 1
    return lowest(cards)


@kernel
def unpack(observation: Bytes, state: Words) -> bool:
    clear(state)
    home, cells = _plane(observation, _FOUNDATION), _plane(observation, _CELL)
    state[FOUNDATION], state[CELLS] = home, cells
    state[STATUS] = WON if home == DECK else PLAYING
    placed, sound = home | cells, (home & cells) == 0
    for column in range(8):
        cards, under = _plane(observation, _COLUMNS + 52 * column), -1
        for depth in range(count(cards)):
            card = _at_depth(observation, cards & ~placed, depth)
            if card == 64:
                return False
            lay(state, card, column, under)
            placed |= 1 << card
            sound &= depth < MOST_DEALT or ((children(1 << under) >> card) & 1) == 1
            under = card
    gapless = ((home >> 4) & ~home) == 0
    return bool(sound and gapless and placed == DECK and count(cells) <= state[CELL_COUNT])


@kernel
def resample(state: Words, seed: int) -> None:
    """No card is hidden."""


@kernel
def unseen(state: Words) -> int:
    return 0
