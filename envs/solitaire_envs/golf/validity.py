"""`state.check` as a kernel."""

from solitaire_envs.arrays import Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count
from solitaire_envs.game import STATUS, WON
from solitaire_envs.game.validity import cards_in, differ
from solitaire_envs.golf.rules import DECK, cards_left
from solitaire_envs.golf.state import COLUMNS, HEIGHTS, STOCK, STOCK_SIZE, WASTE, WASTE_TOP, WRAP


@kernel
def is_valid(state: Words, blank: Words) -> bool:
    size, waste, top = state[STOCK_SIZE], state[WASTE], state[WASTE_TOP]
    if differ(state, blank, WRAP, WASTE) or not (0 <= size <= 16 and 0 <= top < 52):
        return False
    filled = ((1 << size) - 1) << (STOCK - COLUMNS)
    for column in range(7):
        height = state[HEIGHTS + column]
        if not 0 <= height <= 5:
            return False
        filled |= ((1 << height) - 1) << (5 * column)
    cards, left = waste | cards_in(state, COLUMNS, 35 + 16, filled), cards_left(state)
    whole = cards == DECK and count(waste) + size + left == 52
    return bool(whole and ((waste >> top) & 1) == 1 and (state[STATUS] == WON) == (left == 0))
