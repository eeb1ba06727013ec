"""`state.check` as a kernel."""

from solitaire_envs.arrays import Words
from solitaire_envs.card_sets import DECK, children
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, highest, lowest
from solitaire_envs.game import STATUS, WON
from solitaire_envs.game.validity import cards_in, differ
from solitaire_envs.klondike.rules import down_at, stock_is_free
from solitaire_envs.klondike.state import (
    DOWN_COUNTS,
    DRAW_COUNT,
    FOUNDATION,
    LARGEST_COUNTER,
    PASSES,
    RUNS,
    SCORE,
    SIZE,
    TALON,
    TALON_SIZE,
    THOUGHTFUL,
    TURNOVERS,
    UNSEEN,
    WASTE_SIZE,
)


@inlined
def _is_run(cards: int) -> bool:
    """Whether a set has one card of each of its ranks, and each but the highest has a parent."""
    ranks = (highest(cards) >> 2) - (lowest(cards) >> 2) + 1
    return (count(cards & ~children(cards)) == 1) & (count(cards) == ranks)


@kernel
def is_valid(state: Words, blank: Words) -> bool:
    size, drawn, home = state[TALON_SIZE], state[WASTE_SIZE], state[FOUNDATION]
    all_seen = state[THOUGHTFUL] != 0 or state[TURNOVERS] != 0 or stock_is_free(state)
    if differ(state, blank, DRAW_COUNT, TURNOVERS) or not (
        0 <= drawn <= size <= 24
        and 0 <= state[UNSEEN] <= (0 if all_seen else size - drawn)
        and 0 <= state[TURNOVERS] < (state[PASSES] or LARGEST_COUNTER)
        and 0 <= state[SCORE] <= LARGEST_COUNTER
        and ((home >> 4) & ~home) == 0
    ):
        return False
    cards, filled, total = home, (1 << size) - 1, count(home)
    for column in range(7):
        run, down = state[RUNS + column], state[DOWN_COUNTS + column]
        if not (0 <= down <= column) & (_is_run(run) | ((run | down) == 0)):
            return False
        cards, total = cards | run, total + count(run)
        filled |= ((1 << down) - 1) << (down_at(column) - TALON)
    cards, total = cards | cards_in(state, TALON, SIZE - TALON, filled), total + count(filled)
    return bool(cards == DECK and total == 52 and (state[STATUS] == WON) == (home == DECK))
