"""Crossword in the terms that all games share.

The reserve's face cards stay face down and are all alike, so their rows are stand-ins: first for
those on the grid, cell by cell, and then for those still in the reserve.
"""

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import lowest
from solitaire_envs.crossword.state import (
    FACE_DOWN,
    RANKS,
    RESERVE,
    RESERVE_SIZE,
    STOCK,
    STOCK_CARDS,
    STOCK_SIZE,
    SUITS,
)
from solitaire_envs.game import card_view as view
from solitaire_envs.game.card_view import IN_RESERVE, IN_ROW, IN_STOCK, STAND_IN, UP, Move, put


@kernel
def locate(state: Words, in_view: bool, rows: Words, table: Bytes) -> None:
    first_face = 40 if state[RESERVE] else 52
    stock, reserve = state[STOCK_SIZE], state[RESERVE_SIZE]
    played = ((1 << first_face) - 1) & ~state[STOCK_CARDS]
    while played:
        card = lowest(played)
        played &= played - 1
        cell = lowest(state[RANKS + (card >> 2)] & state[SUITS + (card & 3)])
        if cell < 49:
            put(rows, card, UP, IN_ROW, cell // 7, cell % 7, 0)
        elif not in_view:  # a leftover has replaced it
            put(rows, card, view.DOWN, view.IN_WASTE, 0, 0, 0)
    if stock:
        put(rows, state[STOCK + stock - 1], UP, IN_STOCK, 0, stock - 1, 0)
    cells, row = state[FACE_DOWN], first_face
    while cells:
        put(rows, row, STAND_IN, IN_ROW, lowest(cells) // 7, lowest(cells) % 7, 0)
        cells, row = cells & (cells - 1), row + 1
    for above in range(reserve):
        put(rows, row + above, STAND_IN, IN_RESERVE, 0, reserve - 1 - above, above)
    table[view.STOCK_COUNT], table[view.RESERVE_COUNT] = stock, reserve
    table[view.DRAW_COUNT], table[view.PASS_COUNT] = 1, 1


_MOVES = (
    Move(from_pile=source, to_pile=IN_ROW, to_index=cell // 7, to_place=cell % 7)
    for source in (IN_STOCK, IN_RESERVE)
    for cell in range(49)
)
CARD_VIEW = view.CardView(locate, (*_MOVES, Move()))
