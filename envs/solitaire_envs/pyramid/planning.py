"""The kernels that planners use in place of observations."""

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.deals.shuffling import splitmix
from solitaire_envs.game import PLAYING, STATUS, WON, Planning
from solitaire_envs.pyramid.observation import (
    FOUNDATION_AT,
    ORDER_AT,
    PLACE_AT,
    PYRAMID_AT,
    RULES_AT,
    STOCK_AT,
    UNSEEN_AT,
    WASTE_AT,
)
from solitaire_envs.pyramid.rules import (
    DECK,
    cards_left,
    covered_by,
    free_cards,
    legal_actions,
)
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
def legal(state: Words, actions: Words) -> int:
    first, second = legal_actions(state, free_cards(state))
    total = 0
    for base, left in ((0, first), (48, second)):
        while left:
            actions[total] = base + lowest(left)
            left &= left - 1
            total += 1
    return total


@kernel
def key(state: Words, out: Words) -> None:
    """A pass is no use unless a card leaves in it, so 63 passes are as good as any more."""
    out[0] = state[FOUNDATION] | (state[WASTE_SIZE] << 52) | (min(state[PASSES_LEFT], 63) << 57)


@inlined
def _flagged(observation: Bytes, plane: int) -> int:
    cards = 0
    for card in range(52):
        cards |= int(observation[plane + card] != 0) << card
    return cards


@inlined
def _lay(cards: int, observation: Bytes, plane: int, room: int, state: Words, at: int) -> int:
    """Put each of a set of cards at the place that `plane` gives it, and give the set of places."""
    places = 0
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        place = int(observation[plane + card])
        if place < room:
            state[at + place] = card
            places |= 1 << place
    return places


@inlined
def _left_in_pairs(foundation: int) -> bool:
    for rank in range(6):
        if count((foundation >> (4 * rank)) & 15) != count((foundation >> (44 - 4 * rank)) & 15):
            return False
    return True


@kernel
def unpack(observation: Bytes, state: Words) -> bool:
    pyramid, gone = _flagged(observation, PYRAMID_AT), _flagged(observation, FOUNDATION_AT)
    waste, stock = _flagged(observation, WASTE_AT), _flagged(observation, STOCK_AT)
    hidden = _flagged(observation, UNSEEN_AT)
    drawn, known, size = count(waste), count(waste) + count(stock), count(waste | stock | hidden)
    if (pyramid | gone | waste | stock | hidden) != DECK or size > 24:
        return False
    if count(pyramid) + count(gone) + known + count(hidden) != 52:
        return False
    places = _lay(pyramid, observation, PLACE_AT, 28, state, PYRAMID)
    if count(places) != count(pyramid) or covered_by(places) & ~places:
        return False
    if _lay(waste, observation, ORDER_AT, 24, state, TALON) != (1 << drawn) - 1:
        return False
    if _lay(stock, observation, ORDER_AT, 24, state, TALON) != (1 << known) - (1 << drawn):
        return False
    if hidden and (state[THOUGHTFUL] or not stock):
        return False
    for place in range(known, size):
        state[TALON + place] = lowest(hidden)
        hidden &= hidden - 1
    state[PLACES], state[FOUNDATION] = places, gone
    state[TALON_SIZE], state[WASTE_SIZE], state[UNSEEN] = size, drawn, size - known
    passes = state[PASSES_LEFT] = int(observation[RULES_AT + 1])
    state[STATUS] = PLAYING if cards_left(state) else WON
    return bool(min(state[PASSES], 1) <= passes <= state[PASSES]) and _left_in_pairs(gone)


@kernel
def unseen(state: Words) -> int:
    return int(state[UNSEEN])


@kernel
def resample(state: Words, seed: int) -> None:
    first = TALON + state[TALON_SIZE] - state[UNSEEN]
    for place in range(state[UNSEEN] - 1, 0, -1):
        here, other = first + place, first + splitmix(seed, place, place + 1)
        state[here], state[other] = state[other], state[here]


PLANNING = Planning(legal, key, 1, unpack, resample, unseen)
