"""Spider in the terms that all games share.

Equal cards take their rows in the order in which they lie, from the first column on, so that no
row says which of them was dealt where.
"""

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.scratch import scratch_bytes
from solitaire_envs.game import card_view as view
from solitaire_envs.game.card_view import IN_COLUMN, IN_FOUNDATION, IN_STOCK, UP, Move, put
from solitaire_envs.spider.actions import LONGEST_RUN
from solitaire_envs.spider.state import (
    CARDS,
    COMPLETED,
    DOWN,
    DOWN_COUNTS,
    ROW,
    STARTS,
    STOCK,
    SUIT_COUNT,
    THOUGHTFUL,
)


@inlined
def _take_row(next_rows: Bytes, card: int, suits: int) -> int:
    face = np.uint64(card & (DOWN - 1))
    row = next_rows[face]
    next_rows[face] = row + 13 * suits
    return int(row)


@kernel
def locate(state: Words, in_view: bool, rows: Words, table: Bytes) -> None:
    values, suits, next_rows = state.view(np.uint8), state[SUIT_COUNT], scratch_bytes(DOWN)
    for card in range(DOWN):
        next_rows[card] = (card >> 2) * suits + (card & 3) - (4 - suits)
    for column in range(10):
        first = ROW + state[STARTS + column]
        height = state[STARTS + column + 1] - state[STARTS + column]
        known = 0 if state[THOUGHTFUL] else state[DOWN_COUNTS + column]
        # Each card lies one place higher than the last, and has one card fewer above it.
        where = view.spot(UP, IN_COLUMN, column, known, height - 1 - known)
        for place in range(known, height):
            card = int(values[np.uint64(first + place)])
            turned = (card // DOWN) * view.spot(UP - view.DOWN, 0, 0, 0, 0)
            rows[np.uint64(_take_row(next_rows, card, suits))] += where - turned
            where += view.spot(0, 0, 0, 1, -1)
    stock, runs = state[STOCK], 0
    # The table shows a thoughtful player the next row of the stock.
    for above in range((min(stock, 10) if in_view else stock) if state[THOUGHTFUL] else 0):
        row = _take_row(next_rows, int(values[ROW + state[STARTS + 10] + above]), suits)
        put(rows, row, view.DOWN, IN_STOCK, 0, stock - 1 - above, above)
    gone = CARDS - state[STARTS + 10] - stock
    for suit in range(4 if gone else 0):
        for _ in range(state[COMPLETED + suit]):
            for rank in range(13):
                row = _take_row(next_rows, 4 * rank + suit, suits)
                put(rows, row, UP, IN_FOUNDATION, runs, rank, 12 - rank)
            runs += 1
    table[view.STOCK_COUNT], table[view.FOUNDATION_COUNT] = stock, gone
    table[view.COLUMN_COUNT], table[view.DRAW_COUNT], table[view.PASS_COUNT] = 10, 10, 1


_MOVES = (
    Move(from_pile=IN_COLUMN, from_index=source, from_above=above, to_pile=IN_COLUMN, to_index=to)
    for source in range(10)
    for to in range(10)
    for above in range(LONGEST_RUN)
    if to != source
)
CARD_VIEW = view.CardView(locate, (*_MOVES, Move(from_pile=IN_STOCK, to_pile=IN_COLUMN)))
