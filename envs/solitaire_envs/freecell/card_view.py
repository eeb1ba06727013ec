"""FreeCell in the terms that all games share."""

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.cards import NAMES
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.freecell.actions import ACTION_NAMES
from solitaire_envs.freecell.state import CELL_COUNT, CELLS, COLUMNS, DEPTH, FOUNDATION
from solitaire_envs.game import card_view as view
from solitaire_envs.game.card_view import IN_CELL, IN_COLUMN, UP, Move, put


@kernel
def locate(state: Words, in_view: bool, rows: Words, table: Bytes) -> None:
    values, cells = state.view(np.uint8), state[CELLS]
    sets, heights = view.column_sets(state, COLUMNS, 8), 0
    for column in range(8):  # a byte for each
        heights |= count(state[COLUMNS + column]) << (8 * column)
    for card in range(52):
        column, place = view.column_in(sets, card), int(values[DEPTH + card])
        above = ((heights >> (8 * column)) & 255) - 1 - place
        rows[card] += view.spot(UP, IN_COLUMN, column, place, above) & -((sets[0] >> card) & 1)
    for cell in range(count(cells)):
        put(rows, lowest(cells), UP, IN_CELL, cell, 0, 0)
        cells &= cells - 1
    view.put_foundations(rows, state[FOUNDATION])
    table[view.FOUNDATION_COUNT] = count(state[FOUNDATION])
    table[view.COLUMN_COUNT], table[view.CELL_COUNT] = 8, state[CELL_COUNT]


def _move(name: str) -> Move:
    card, target = NAMES.index(name[:2]), name[3:]
    if target == "F":
        return Move(card, view.IN_FOUNDATION, card % 4)
    if target in NAMES:
        return Move(card, IN_COLUMN, other=NAMES.index(target))
    return Move(card, IN_CELL if target == "C" else IN_COLUMN)


CARD_VIEW = view.CardView(locate, (*map(_move, ACTION_NAMES[:-1]), Move()))
