"""Klondike in the terms that all games share."""

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count, highest, lowest
from solitaire_envs.game import card_view as view
from solitaire_envs.game.card_view import DOWN, IN_COLUMN, IN_STOCK, IN_WASTE, UP, Move, put
from solitaire_envs.klondike.actions import TO_FIRST_PARENT, TO_SECOND_PARENT, parent_of
from solitaire_envs.klondike.rules import down_at, stock_is_free
from solitaire_envs.klondike.state import (
    DOWN_COUNTS,
    DRAW_COUNT,
    FOUNDATION,
    PASSES,
    RUNS,
    TALON,
    TALON_SIZE,
    THOUGHTFUL,
    TURNOVERS,
    UNSEEN,
    WASTE_SIZE,
)

_FANNED = 3  # cards in view on the waste


@kernel
def locate(state: Words, in_view: bool, rows: Words, table: Bytes) -> None:
    sets, base_places, top_ranks = view.column_sets(state, RUNS, 7), 0, 0
    for column in range(7):  # a byte for each
        run = state[RUNS + column]
        base_places |= (state[DOWN_COUNTS + column] + (highest(run | 1) >> 2)) << (8 * column)
        top_ranks |= (lowest(run) >> 2) << (8 * column)
    for card in range(52):
        column, rank = view.column_in(sets, card), card >> 2
        base, top = (base_places >> (8 * column)) & 255, (top_ranks >> (8 * column)) & 255
        where = view.spot(UP, IN_COLUMN, column, base - rank, rank - top)
        rows[card] += where & -((sets[0] >> card) & 1)
    size, drawn = state[TALON_SIZE], state[WASTE_SIZE]
    first, stop = 0, size - state[UNSEEN]
    if in_view and not (state[THOUGHTFUL] or stock_is_free(state)):
        first, stop = max(0, drawn - _FANNED), drawn
    for at in range(first, drawn):
        put(rows, state[np.uint64(TALON + at)], UP, IN_WASTE, 0, at, drawn - 1 - at)
    for at in range(drawn, stop):
        put(rows, state[np.uint64(TALON + at)], DOWN, IN_STOCK, 0, size - 1 - at, at - drawn)
    for column in range(7 if state[THOUGHTFUL] else 0):
        top = state[DOWN_COUNTS + column] + count(state[RUNS + column]) - 1
        for place in range(state[DOWN_COUNTS + column]):
            put(rows, state[down_at(column) + place], DOWN, IN_COLUMN, column, place, top - place)
    view.put_foundations(rows, state[FOUNDATION])
    table[view.STOCK_COUNT], table[view.WASTE_COUNT] = size - drawn, drawn
    table[view.FOUNDATION_COUNT], table[view.COLUMN_COUNT] = count(state[FOUNDATION]), 7
    table[view.DRAW_COUNT] = state[DRAW_COUNT]
    table[view.PASS_COUNT] = state[PASSES] - state[TURNOVERS] if state[PASSES] else 0


def _moves_of(card: int) -> list[Move]:
    home = Move(card, view.IN_FOUNDATION, card % 4)
    if card >= 48:
        return [home, Move(card, IN_COLUMN), Move()]
    parents = (parent_of(card, target) for target in (TO_FIRST_PARENT, TO_SECOND_PARENT))
    return [home, *(Move(card, IN_COLUMN, other=parent) for parent in parents)]


_DRAW = Move(from_pile=IN_STOCK, to_pile=IN_WASTE, to_index=0)
CARD_VIEW = view.CardView(locate, (*(m for card in range(52) for m in _moves_of(card)), _DRAW))
