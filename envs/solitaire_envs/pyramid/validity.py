"""`state.check` as a kernel."""

from solitaire_envs.arrays import Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count
from solitaire_envs.game import STATUS, WON
from solitaire_envs.game.validity import cards_in, differ
from solitaire_envs.pyramid.rules import DECK, cards_left, covered_by
from solitaire_envs.pyramid.state import (
    FOUNDATION,
    PASSES,
    PASSES_LEFT,
    PLACES,
    PYRAMID,
    TALON,
    TALON_SIZE,
    THOUGHTFUL,
    UNSEEN,
    WASTE_SIZE,
)


@kernel
def is_valid(state: Words, blank: Words) -> bool:
    size, drawn = state[TALON_SIZE], state[WASTE_SIZE]
    gone, places = state[FOUNDATION], state[PLACES]
    if differ(state, blank, PASSES, PASSES_LEFT) or not (
        0 <= drawn <= size <= 24
        and 0 <= state[UNSEEN] <= (0 if state[THOUGHTFUL] else max(size - drawn - 1, 0))
        and min(state[PASSES], 1) <= state[PASSES_LEFT] <= state[PASSES]
        and ((places >> 28) | (covered_by(places) & ~places)) == 0
    ):
        return False
    for low in range(6):
        if count((gone >> (4 * low)) & 15) != count((gone >> (4 * (11 - low))) & 15):
            return False
    cards = gone | cards_in(state, PYRAMID, 28, places)
    cards |= cards_in(state, TALON, 24, (1 << size) - 1)
    whole = cards == DECK and count(gone) + count(places) + size == 52
    return bool(whole and (state[STATUS] == WON) == (cards_left(state) == 0))
