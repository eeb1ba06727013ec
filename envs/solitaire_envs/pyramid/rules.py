"""Dealing, moving and scoring."""

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.pyramid.actions import DRAW, FIRST_KING, removed_by
from solitaire_envs.pyramid.state import (
    CLEAR_ALL,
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

DECK = (1 << 52) - 1
_FOURTHS = np.array(
    [sum(((suits >> suit) & 1) << (4 * suit) for suit in range(4)) for suits in range(16)]
)


@inlined
def covered_by(places: int) -> int:
    """The places on which any of a set of places rests."""
    covered = 0
    for row in range(6):
        below = places >> (row + 1)
        covered |= (below | (below >> 1)) & (((2 << row) - 1) << ((row * (row + 1)) >> 1))
    return covered


@inlined
def uncovered(places: int) -> int:
    return places & ~covered_by(places)


@inlined
def cards_at(state: Words, places: int) -> int:
    """The set of cards at a set of the pyramid's places."""
    cards = 0
    while places:
        cards |= 1 << state[PYRAMID + lowest(places)]
        places &= places - 1
    return cards


@inlined
def talon_tops(state: Words, drawn: int) -> int:
    """The set of the waste's and the stock's top cards, when the waste holds `drawn`."""
    waste = int(drawn > 0) << (state[TALON + drawn - 1] & 63)
    return int(waste | (int(drawn < state[TALON_SIZE]) << state[TALON + min(drawn, 23)]))


@inlined
def free_cards(state: Words) -> int:
    return cards_at(state, uncovered(state[PLACES])) | talon_tops(state, state[WASTE_SIZE])


@inlined
def removals(free: int) -> tuple[int, int]:
    """The actions that a set of free cards allows, as sets: actions 0 to 47, and from 48 on."""
    first = second = 0
    for rank in range(3):
        first |= (_FOURTHS[(free >> (4 * rank)) & 15] * ((free >> (44 - 4 * rank)) & 15)) << (
            16 * rank
        )
        second |= (_FOURTHS[(free >> (12 + 4 * rank)) & 15] * ((free >> (32 - 4 * rank)) & 15)) << (
            16 * rank
        )
    return first, second | ((free >> FIRST_KING) << 48)


@inlined
def can_turn_over(state: Words) -> bool:
    return bool(state[PASSES_LEFT] != 1 and state[TALON_SIZE] > 0)


@inlined
def _draws_are_futile(state: Words) -> bool:
    """Whether every card has been seen, and no number of draws would free a pair or a king."""
    if state[UNSEEN]:
        return False
    exposed = cards_at(state, uncovered(state[PLACES]))
    for drawn in range(state[TALON_SIZE] + 1):
        first, second = removals(exposed | talon_tops(state, drawn))
        if first | second:
            return False
    return True


@inlined
def legal_actions(state: Words, free: int) -> tuple[int, int]:
    """As `removals`, with `draw` if it is a move."""
    if state[STATUS] != PLAYING:
        return 0, 0
    first, second = removals(free)
    draw = state[WASTE_SIZE] < state[TALON_SIZE] or can_turn_over(state)
    # Unlimited passes would let a blocked game go on for ever.
    if not state[PASSES] and not first | second and _draws_are_futile(state):
        draw = False
    return first, second | (int(draw) << (DRAW - 48))


@inlined
def cards_left(state: Words) -> int:
    """How many more cards must leave for a win."""
    return count(state[PLACES]) + int(state[CLEAR_ALL] * state[TALON_SIZE])


@kernel
def start(state: Words, deck: Bytes) -> None:
    for place in range(52):
        state[PYRAMID + place] = deck[place]
    state[STATUS], state[PASSES_LEFT] = PLAYING, state[PASSES]
    state[PLACES], state[TALON_SIZE] = (1 << 28) - 1, 24
    state[FOUNDATION] = state[WASTE_SIZE] = 0
    state[UNSEEN] = 0 if state[THOUGHTFUL] else 23


@inlined
def _take_from_talon(state: Words, place: int) -> None:
    state[TALON_SIZE] -= 1
    for later in range(place, state[TALON_SIZE]):
        state[TALON + later] = state[TALON + later + 1]
    state[TALON + state[TALON_SIZE]] = 0


@inlined
def _remove(state: Words, cards: int) -> None:
    state[FOUNDATION] |= cards
    places = uncovered(state[PLACES])
    while places:
        place = lowest(places)
        places &= places - 1
        leaves = (cards >> state[PYRAMID + place]) & 1
        state[PLACES] ^= leaves << place
        state[PYRAMID + place] *= 1 - leaves
    drawn = state[WASTE_SIZE]
    if drawn < state[TALON_SIZE] and (cards >> state[TALON + drawn]) & 1:
        _take_from_talon(state, drawn)
    if drawn and (cards >> state[TALON + drawn - 1]) & 1:
        _take_from_talon(state, drawn - 1)
        state[WASTE_SIZE] -= 1
    if cards_left(state) == 0:
        state[STATUS] = WON


@kernel
def play(state: Words, action: int) -> None:
    if action != DRAW:
        _remove(state, removed_by(action))
    elif state[WASTE_SIZE] < state[TALON_SIZE]:
        state[WASTE_SIZE] += 1
    elif can_turn_over(state):
        state[WASTE_SIZE] = 0
        state[PASSES_LEFT] = max(state[PASSES_LEFT] - 1, 0)
    under_top = max(state[TALON_SIZE] - state[WASTE_SIZE] - 1, 0)
    state[UNSEEN] = min(state[UNSEEN], under_top)


@kernel
def score(state: Words, index: int) -> float:
    return 1.0 - cards_left(state) / (52 if state[CLEAR_ALL] else 28)
