"""Pyramid in the terms that all games share."""

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.game import card_view as view
from solitaire_envs.game.card_view import DOWN, IN_FOUNDATION, IN_STOCK, IN_WASTE, UP, Move, put
from solitaire_envs.pyramid.actions import DRAW, cards_of
from solitaire_envs.pyramid.state import (
    FOUNDATION,
    PASSES_LEFT,
    PLACES,
    PYRAMID,
    ROW_OF,
    TALON,
    TALON_SIZE,
    THOUGHTFUL,
    UNSEEN,
    WASTE_SIZE,
    first_place,
)

_ROWS = np.array(ROW_OF)
_ALONG = np.arange(28) - first_place(_ROWS)  # type: ignore[arg-type]


@kernel
def locate(state: Words, in_view: bool, rows: Words, table: Bytes) -> None:
    places = state[PLACES]
    while places:
        place = lowest(places)
        places &= places - 1
        row, along = _ROWS[place], _ALONG[place]
        resting = count((places >> (place + row + 1)) & 3)
        put(rows, state[PYRAMID + place], UP, view.IN_ROW, row, along, resting)
    size, drawn = state[TALON_SIZE], state[WASTE_SIZE]
    first, stop = 0, size - state[UNSEEN]
    if in_view and not state[THOUGHTFUL]:
        first, stop = max(0, drawn - 1), min(size, drawn + 1)
    for at in range(first, stop):
        if at < drawn:
            put(rows, state[TALON + at], UP, IN_WASTE, 0, at, drawn - 1 - at)
        else:
            side = UP if at == drawn else DOWN
            put(rows, state[TALON + at], side, IN_STOCK, 0, size - 1 - at, at - drawn)
    gone = 0 if in_view else state[FOUNDATION]
    while gone:
        put(rows, lowest(gone), DOWN, IN_FOUNDATION, 0, 0, 0)
        gone &= gone - 1
    table[view.STOCK_COUNT], table[view.WASTE_COUNT] = size - drawn, drawn
    table[view.FOUNDATION_COUNT] = count(state[FOUNDATION])
    table[view.DRAW_COUNT], table[view.PASS_COUNT] = 1, state[PASSES_LEFT]


def _removal(card: int, partner: int = view.ANY) -> Move:
    return Move(card, IN_FOUNDATION, other=partner)


_DRAW = Move(from_pile=IN_STOCK, to_pile=IN_WASTE, to_index=0)
CARD_VIEW = view.CardView(locate, (*(_removal(*cards_of(a)) for a in range(DRAW)), _DRAW))
