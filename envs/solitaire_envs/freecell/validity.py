"""`state.check` as a kernel."""

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.card_sets import DECK, FIRST_SUITS, parents
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count, gather, lowest
from solitaire_envs.freecell.state import (
    BASES,
    BENEATH,
    CELL_COUNT,
    CELLS,
    COLUMNS,
    DEPTH,
    FOUNDATION,
    MOST_DEALT,
    ON_FIRST,
    ON_SECOND,
    SIZE,
    TOPS,
)
from solitaire_envs.game import STATUS, WON
from solitaire_envs.game.forward.validity import header_is_valid


@kernel
def is_valid(state: Words, blank: Words) -> bool:
    values, home, cells = state.view(np.uint8), state[FOUNDATION], state[CELLS]
    placed, faults = home | cells, (home & cells) | ((home >> 4) & ~home)
    tops = bases = on_first = on_second = 0
    for column in range(8):
        cards = state[COLUMNS + column]
        card, faults = lowest(cards & state[TOPS]), faults | (placed & cards)
        placed |= cards
        # From the top card down, each must be one of the column's that has not been met yet.
        for depth in range(count(cards) - 1, -1, -1):
            if not 0 <= card < 52 or not (cards >> card) & 1 or values[DEPTH + card] != depth:
                return False
            bit, under = 1 << card, int(values[BENEATH + card])
            if under > 52 or (under == 0) != (depth == 0):
                return False
            parent = parents(bit) & ((1 << under) >> 1)
            tops |= bit if cards == state[COLUMNS + column] else 0
            bases |= 0 if depth else bit
            on_first |= bit if parent & FIRST_SUITS else 0
            on_second |= bit if parent & ~FIRST_SUITS else 0
            faults |= int(depth >= MOST_DEALT and parent == 0)
            cards, card = cards ^ bit, under - 1
    faults |= (tops ^ state[TOPS]) | (bases ^ state[BASES])
    faults |= (on_first ^ state[ON_FIRST]) | (on_second ^ state[ON_SECOND])
    faults |= (gather(values, DEPTH, 56) | gather(values, BENEATH, 56)) & (home | cells | ~DECK)
    return bool(
        header_is_valid(state, blank, FOUNDATION, SIZE)
        and faults == 0
        and placed == DECK
        and count(cells) <= state[CELL_COUNT]
        and (state[STATUS] == WON) == (home == DECK)
    )
