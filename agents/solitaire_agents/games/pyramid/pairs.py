"""What can still be paired, whatever the order of the stock.

Ranks pair off, so each of the six pairs of ranks is a small matching problem: two cards can never
leave together if one rests, however remotely, on the other.
"""

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.compiled.scratch import scratch_bytes
from solitaire_envs.pyramid.actions import DRAW, KINGS, removed_by
from solitaire_envs.pyramid.rules import DECK, cards_at, uncovered
from solitaire_envs.pyramid.state import FOUNDATION, PLACES, PYRAMID, resting_on

# The working space: each card's place as a set (empty outside the pyramid), then the places that
# are above or below it, then single words.
PLACE_OF, KIN_OF, IN_PYRAMID, SPACE = 0, 52, 104, 105


ON_TOP_OF = np.zeros(28, np.int64)
for _place in range(20, -1, -1):
    for _cover in resting_on(_place):
        ON_TOP_OF[_place] |= ON_TOP_OF[_cover] | (1 << _cover)
BENEATH = np.array([sum(1 << p for p in range(28) if (ON_TOP_OF[p] >> q) & 1) for q in range(28)])


@inlined
def partners(cards: int) -> int:
    """Every card that totals 13 with one of `cards`."""
    found = 0
    for rank in range(12):
        found |= (15 * int(((cards >> (4 * rank)) & 15) != 0)) << (44 - 4 * rank)
    return found


@inlined
def locate(state: Words, space: Words) -> None:
    for card in range(52):
        space[PLACE_OF + card] = space[KIN_OF + card] = 0
    places, space[IN_PYRAMID] = state[PLACES], 0
    while places:
        place = lowest(places)
        card, places = state[PYRAMID + place], places & (places - 1)
        space[PLACE_OF + card], space[KIN_OF + card] = 1 << place, ON_TOP_OF[place] | BENEATH[place]
        space[IN_PYRAMID] |= 1 << card


@inlined
def places_of(space: Words, cards: int) -> int:
    places = 0
    while cards:
        places, cards = places | space[PLACE_OF + lowest(cards)], cards & (cards - 1)
    return places


@inlined
def _ways(options: int, cards: int) -> int:
    """The perfect matchings of up to four cards, whose partners are in the nibbles of `options`."""
    total, first = 0, options & 15 if cards > 0 else 16
    while first:
        a, first = first & -first, first & (first - 1)
        second = (options >> 4) & 15 & ~a if cards > 1 else 16
        while second:
            b, second = second & -second, second & (second - 1)
            third = (options >> 8) & 15 & ~(a | b) if cards > 2 else 16
            while third:
                c, third = third & -third, third & (third - 1)
                total += count((options >> 12) & ~(a | b | c)) if cards > 3 else 1
    return total


@kernel
def matchings(space: Words, left: int, rank: int) -> int:
    """In how many ways the cards `left` of a low rank and of its partner could pair off."""
    low, high, options, cards = left & (15 << (4 * rank)), 44 - 4 * rank, 0, 0
    while low:
        kin, low = space[KIN_OF + lowest(low)], low & (low - 1)
        for suit in range(4):
            fits = (left >> (high + suit)) & 1 and not kin & space[PLACE_OF + high + suit]
            options |= int(fits != 0) << (4 * cards + suit)
        cards += 1
    return _ways(options, cards)


@kernel
def dig(state: Words, space: Words, places: int, left: int, strict: bool) -> tuple[int, int]:
    """The places that could not be cleared, and the rounds taken, with every talon card at hand.

    Unless `strict`, a card may serve as a partner more than once, so what stays is a proof.
    """
    at_hand, gone = left & ~space[IN_PYRAMID], 0
    for rounds in range(28):
        exposed, leaving = cards_at(state, uncovered(places)), 0
        at_hand |= exposed
        while exposed:
            card, exposed = lowest(exposed), exposed & (exposed - 1)
            rank = card >> 2
            used = count(((gone | leaving) >> (4 * rank)) & 15) * strict
            if rank == 12 or used < count((at_hand >> (44 - 4 * rank)) & 15):
                leaving |= 1 << card
        if not leaving:
            return places, rounds
        places, gone = places & ~places_of(space, leaving), gone | leaving
    return places, 28


@inlined
def _urgency(action: int, pyramid: int) -> int:
    return 1 if action == DRAW else 2 * count(removed_by(action) & pyramid) + 2 * (action >= KINGS)


@kernel
def solver_moves(state: Words, actions: Words, total: int) -> int:
    """A king of the pyramid leaves at once, and no pair may leave the rest without a matching."""
    space, kept = scratch_bytes(8 * SPACE).view(np.int64), 0
    locate(state, space)
    pyramid, left = space[IN_PYRAMID], DECK ^ state[FOUNDATION]
    for index in range(total):
        action, place = actions[index], kept
        if KINGS <= action < DRAW and removed_by(action) & pyramid:
            actions[0] = action
            return 1
        if action < KINGS and not matchings(space, left & ~removed_by(action), action >> 4):
            continue
        while place and _urgency(actions[place - 1], pyramid) < _urgency(action, pyramid):
            actions[place], place = actions[place - 1], place - 1
        actions[place], kept = action, kept + 1
    return 0 if dig(state, space, state[PLACES], left, False)[0] else kept
