"""FreeCell's moves. The kernels trust their arguments."""

from itertools import combinations

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.card_sets import CLUBS, DECK, FIRST_SUITS, children, next_up, parents
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, highest, lowest
from solitaire_envs.freecell.actions import (
    FIRST_ACTIONS,
    STOP,
    TO_CELL,
    TO_EMPTY,
    TO_FIRST_PARENT,
    TO_FOUNDATION,
    TO_SECOND_PARENT,
    parent_of,
    split,
)
from solitaire_envs.freecell.state import (
    BASES,
    BENEATH,
    CELL_COUNT,
    CELLS,
    COLUMNS,
    DEPTH,
    FOUNDATION,
    ON_FIRST,
    ON_SECOND,
    TOPS,
    clear,
    lay,
    lift,
)
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.game.forward.history import PATIENCE, PROGRESS, QUIET, mark, marks, record

HEIGHTS = (7, 7, 7, 7, 6, 6, 6, 6)
_RED = CLUBS * 0b0110
_SLOTS = 7874  # the least number by which every quiet move's change leaves its own remainder


def _quiet_moves() -> Bytes:
    """By that remainder: 4 times the card, plus the exclusive or of its two places less 1 each."""
    moves, cards = np.zeros(_SLOTS, np.uint8), np.arange(52)
    for one, other in combinations(range(TO_CELL, TO_SECOND_PARENT + 1), 2):
        changes = marks(8 * cards + one) ^ marks(8 * cards + other)
        moves[changes % _SLOTS] = 4 * cards + ((one - 1) ^ (other - 1))
    return moves


_QUIET_MOVES = _quiet_moves()


@kernel
def start(state: Words, deck: Bytes) -> None:
    """`lay` for every card, with the sets kept in registers."""
    clear(state)
    values, dealt, fitting, on_first = state.view(np.uint8), 0, 0, 0
    for column in range(8):
        under = int(deck[dealt])
        cards = 1 << under
        state[BASES] |= cards
        for depth in range(1, HEIGHTS[column]):
            card = int(deck[dealt + depth])
            values[BENEATH + card], values[DEPTH + card] = under + 1, depth
            fits = int((under >> 2 == (card >> 2) + 1) & ((_RED >> under) ^ (_RED >> card)))
            fitting |= fits << card
            on_first |= (fits & (FIRST_SUITS >> under)) << card
            cards, under = cards | (1 << card), card
        state[COLUMNS + column] = cards
        state[TOPS] |= 1 << under
        dealt += HEIGHTS[column]
    state[ON_FIRST], state[ON_SECOND] = on_first, fitting ^ on_first


@inlined
def column_of(state: Words, card: int) -> int:
    """The column in which a card lies; 0 if it is in none."""
    found = 0
    for column in range(8):
        found += column * ((state[COLUMNS + column] >> card) & 1)
    return found


@inlined
def run_heads(tops: int, on_first: int, on_second: int, longest: int) -> int:
    """The highest cards of the runs of up to `longest` cards that end in `tops`."""
    heads = 0
    while tops and longest:
        heads |= tops
        tops = (parents(tops & on_first) & FIRST_SUITS) | (parents(tops & on_second) & ~FIRST_SUITS)
        longest -= 1
    return heads


@inlined
def misfits(state: Words) -> int:
    """The cards that lie on one that they do not fit."""
    placed = state[FOUNDATION] | state[CELLS] | state[BASES] | state[ON_FIRST] | state[ON_SECOND]
    return int(DECK ^ placed)


@inlined
def _place_of(state: Words, card: int) -> int:
    """As a target. A misfit has none."""
    return int(
        TO_CELL * ((state[CELLS] >> card) & 1)
        + TO_EMPTY * ((state[BASES] >> card) & 1)
        + TO_FIRST_PARENT * ((state[ON_FIRST] >> card) & 1)
        + TO_SECOND_PARENT * ((state[ON_SECOND] >> card) & 1)
    )


@inlined
def _change(state: Words, card: int, target: int) -> int:
    """A position is what each card lies on, so the order of the columns and cells is ignored."""
    if target == TO_FOUNDATION or (misfits(state) >> card) & 1:
        return PROGRESS
    return mark(8 * card + _place_of(state, card)) ^ mark(8 * card + target)


@inlined
def _barred(state: Words) -> tuple[int, int, int, int]:
    """The cards that the history keeps from each target but the foundations.

    There are fewer earlier positions than moves, so it looks up the move that would lead to each.
    """
    cell = empty = first = second = ~misfits(state) if state[QUIET] >= state[PATIENCE] else 0
    for earlier in range(state[QUIET]):
        change = state[len(state) - 1 - earlier]
        move = int(_QUIET_MOVES[np.uint64(change) % np.uint64(_SLOTS)])
        card, source = move >> 2, _place_of(state, move >> 2)
        target = ((source - 1) ^ (move & 3)) + 1
        repeats = int(mark(8 * card + source) ^ mark(8 * card + target) == change) << card
        repeats *= int((source != 0) & (target != source))
        cell, empty = cell | repeats * (target == TO_CELL), empty | repeats * (target == TO_EMPTY)
        first |= repeats * (target == TO_FIRST_PARENT)
        second |= repeats * (target == TO_SECOND_PARENT)
    return cell, empty, first, second


@inlined
def movers(state: Words) -> tuple[int, int, int, int, int]:
    """The set of cards that may go to each target."""
    tops, cells, bases = state[TOPS], state[CELLS], state[BASES]
    free, empty = state[CELL_COUNT] - count(cells), 8 - count(bases)
    to_parent = to_empty = tops
    if state[PATIENCE]:
        longest = (free + 1) << empty
        to_parent = run_heads(tops, state[ON_FIRST], state[ON_SECOND], longest)
        to_empty = run_heads(tops, state[ON_FIRST], state[ON_SECOND], longest >> 1) if empty else 0
    to_foundation = (tops | cells) & next_up(state[FOUNDATION])
    to_cell = tops if free else 0
    to_empty = (to_empty & ~bases) | cells if empty else 0
    to_first = (to_parent | cells) & children(tops & FIRST_SUITS)
    to_second = (to_parent | cells) & children(tops & ~FIRST_SUITS)
    if state[QUIET]:
        cell, empty, first, second = _barred(state)
        to_cell, to_empty = to_cell & ~cell, to_empty & ~empty
        to_first, to_second = to_first & ~first, to_second & ~second
    return to_foundation, to_cell, to_empty, to_first, to_second


@kernel
def legal(state: Words, actions: Words) -> int:
    if state[STATUS] != PLAYING:
        return 0
    total, sets = 0, movers(state)
    for target in range(5):
        cards = sets[target]
        while cards:
            actions[total] = FIRST_ACTIONS[target] + lowest(cards)
            cards &= cards - 1
            total += 1
    return total


@inlined
def run_of(state: Words, card: int, column: int) -> int:
    """A card of a column and the cards on it, which must be a run."""
    values, top = state.view(np.uint8), lowest(state[COLUMNS + column] & state[TOPS])
    run = 1 << top
    while top != card:
        top = int(values[BENEATH + top]) - 1
        run |= 1 << top
    return run


@inlined
def _empty_column(state: Words, length: int) -> int:
    """Where table moves would put a run: past the empty columns that hold its parts meanwhile."""
    room = state[CELL_COUNT] - count(state[CELLS]) + 1
    for column in range(8):
        if state[COLUMNS + column] == 0:
            if room >= length:
                return column
            room *= 2
    return 0


@kernel
def play(state: Words, action: int) -> None:
    if action == STOP:
        return
    card, target = split(action)
    if state[PATIENCE]:
        record(state, _change(state, card, target))
    source, held = column_of(state, card), (state[CELLS] >> card) & 1
    run = 1 << card if held else run_of(state, card, source)
    under = parent_of(card, target) if target >= TO_FIRST_PARENT else -1
    landing = _empty_column(state, count(run)) if target == TO_EMPTY else 0
    state[CELLS] &= ~run
    cards = 0 if held else run
    while cards:
        lift(state, lowest(cards), source)
        cards &= cards - 1
    if target == TO_FOUNDATION:
        state[FOUNDATION] |= run
        state[STATUS] = WON if state[FOUNDATION] == DECK else PLAYING
    elif target == TO_CELL:
        state[CELLS] |= run
    else:
        landing = column_of(state, under) if under >= 0 else landing
        while run:
            lay(state, highest(run), landing, under)
            under = highest(run)
            run ^= 1 << under


@kernel
def score(state: Words, index: int) -> float:
    return count(state[FOUNDATION]) / 52


@kernel
def key(state: Words, out: Words) -> None:
    """What each card lies on, as three bits. A misfit can only be where it was dealt."""
    out[0] = state[FOUNDATION] | state[ON_FIRST] | state[ON_SECOND]
    out[1] = state[CELLS] | state[ON_FIRST]
    out[2] = state[BASES] | state[ON_SECOND]
