"""Klondike in the terms that all games share."""

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.compiled.word_runs import overlapping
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
    size, drawn, face_up = state[TALON_SIZE], state[WASTE_SIZE], 0
    first, stop = 0, size - state[UNSEEN]
    if in_view and not (state[THOUGHTFUL] or stock_is_free(state)):
        first, stop = max(0, drawn - _FANNED), drawn
    for at in range(first, stop):
        if at < drawn:
            put(rows, state[TALON + at], UP, IN_WASTE, 0, at, drawn - 1 - at)
        else:
            put(rows, state[TALON + at], DOWN, IN_STOCK, 0, size - 1 - at, at - drawn)
    for column in range(7):
        face_up |= state[RUNS + column]
    while face_up:
        card = lowest(face_up)
        face_up &= face_up - 1
        column = lowest(overlapping(state, RUNS, 8, 1 << card)) & 7
        run, down = state[RUNS + column], state[DOWN_COUNTS + column]
        place = down + count(run & face_up)
        put(rows, card, UP, IN_COLUMN, column, place, count(run & ~face_up) - 1)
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
