"""Dealing, moving and scoring. Which moves are legal is in observation.py, beside the mask."""

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count
from solitaire_envs.crossword.grid import CENTRE, COLUMN, FROM_RESERVE, GRID, ROW, STOP, lines_of
from solitaire_envs.crossword.state import (
    FACE_DOWN,
    FILLED,
    FULL_LINES,
    LEFTOVERS,
    ODD,
    ODD_LINES,
    RANKS,
    RESERVE,
    RESERVE_SIZE,
    SIZE,
    STOCK,
    STOCK_CARDS,
    STOCK_SIZE,
    SUITS,
)
from solitaire_envs.game import LOST, PLAYING, STATUS, WON

_ODD_RANKS = 0b101010101


@inlined
def _place(state: Words, cell: int, from_reserve: bool) -> None:
    bit, lines = 1 << cell, lines_of(cell)
    if state[FILLED] & bit:  # a leftover replaces the card below
        state[ODD_LINES] ^= lines if state[ODD] & bit else 0
        state[ODD] &= ~bit
        for at in range(FACE_DOWN, STOCK):
            state[at] &= ~bit
    if from_reserve:
        state[RESERVE_SIZE] -= 1
        state[FACE_DOWN] |= bit
    else:
        state[STOCK_SIZE] -= 1
        card, state[STOCK + state[STOCK_SIZE]] = state[STOCK + state[STOCK_SIZE]], 0
        odd = (_ODD_RANKS >> (card >> 2)) & 1
        state[STOCK_CARDS] ^= 1 << card
        state[RANKS + (card >> 2)] |= bit
        state[SUITS + (card & 3)] |= bit
        state[ODD] |= bit * odd
        state[ODD_LINES] ^= lines * odd
    state[FILLED] |= bit
    row_full = ((state[FILLED] >> (cell - cell % 7)) & ROW) == ROW
    column_full = ((state[FILLED] >> (cell % 7)) & COLUMN) == COLUMN
    state[FULL_LINES] |= lines & ((ROW * row_full) | ((ROW << 7) * column_full))


@kernel
def start(state: Words, deck: Bytes) -> None:
    for at in range(STOCK_SIZE, SIZE):
        state[at] = 0
    in_stock = 40 if state[RESERVE] else 52
    size = 0
    for place in range(51, -1, -1):
        # A face card is written and then overwritten, which is quicker than a branch.
        state[STOCK + size] = deck[place]
        size += deck[place] < in_stock
    if size < 52:
        state[STOCK + size] = 0
    state[STATUS], state[STOCK_SIZE], state[RESERVE_SIZE] = PLAYING, size, 52 - size
    state[STOCK_CARDS] = (1 << size) - 1
    _place(state, CENTRE, False)


@kernel
def play(state: Words, action: int) -> None:
    if action == STOP:
        state[STATUS] = LOST
        return
    from_reserve = action >= FROM_RESERVE
    _place(state, action - FROM_RESERVE * from_reserve, from_reserve)
    if state[FILLED] == GRID:
        if state[ODD_LINES] == 0:
            state[STATUS] = WON
        elif not state[LEFTOVERS]:
            state[STATUS] = LOST


@kernel
def score(state: Words, index: int) -> float:
    """Progress: full even lines less full odd lines, over 14."""
    return (count(state[FULL_LINES]) - 2 * count(state[FULL_LINES] & state[ODD_LINES])) / 14
