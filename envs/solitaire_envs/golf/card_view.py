"""Golf in the terms that all games share."""

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.game import card_view as view
from solitaire_envs.game.card_view import DOWN, IN_COLUMN, IN_STOCK, IN_WASTE, UP, Move, put
from solitaire_envs.golf.state import (
    COLUMNS,
    HEIGHTS,
    STOCK,
    STOCK_SIZE,
    THOUGHTFUL,
    WASTE,
    WASTE_TOP,
)


@kernel
def locate(state: Words, in_view: bool, rows: Words, table: Bytes) -> None:
    for column in range(7):
        top = state[HEIGHTS + column] - 1
        # An empty place holds card 0 and adds nothing to it, which spares a mispredicted loop.
        for place in range(5):
            where = view.spot(UP, IN_COLUMN, column, place, top - place)
            rows[state[COLUMNS + 5 * column + place] & 63] += where & -int(place <= top)
    stock, waste = state[STOCK_SIZE], count(state[WASTE])
    for place in range(stock if state[THOUGHTFUL] else 0):
        put(rows, state[STOCK + place], DOWN, IN_STOCK, 0, place, stock - 1 - place)
    put(rows, state[WASTE_TOP], UP, IN_WASTE, 0, waste - 1, 0)
    # These never come back, so the state keeps no order for them.
    buried = 0 if in_view else state[WASTE] ^ (1 << state[WASTE_TOP])
    while buried:
        put(rows, lowest(buried), UP, IN_WASTE, 0, 0, 1)
        buried &= buried - 1
    table[view.STOCK_COUNT], table[view.WASTE_COUNT] = stock, waste
    table[view.COLUMN_COUNT], table[view.DRAW_COUNT], table[view.PASS_COUNT] = 7, 1, 1


_DRAW = Move(from_pile=IN_STOCK, to_pile=IN_WASTE, to_index=0)
CARD_VIEW = view.CardView(locate, (*(Move(card, IN_WASTE, 0) for card in range(52)), _DRAW))
