"""A Pyramid move as features. A draw is described by the two cards that it passes over."""

from solitaire_agents.engine.features import Features, FeatureSizes
from solitaire_agents.games.pyramid import pairs
from solitaire_agents.games.pyramid.pairs import BENEATH, IN_PYRAMID, ON_TOP_OF, PLACE_OF, partners
from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.pyramid.actions import DRAW, KINGS, removed_by
from solitaire_envs.pyramid.rules import DECK, cards_at, uncovered
from solitaire_envs.pyramid.state import (
    FOUNDATION,
    PASSES_LEFT,
    PLACES,
    TALON,
    TALON_SIZE,
    UNSEEN,
    WASTE_SIZE,
)

_WASTE, _STOCK, _EXPOSED, _STUCK, _ROUNDS, SPACE = range(pairs.SPACE, pairs.SPACE + 6)
_KING_CARDS = 15 << 48

_POSITION = FeatureSizes()
_PYRAMID_SIZE = _POSITION.add(29 * 4)
_STOCK_SIZE = _POSITION.add(25 * 4)
_DIGGING = _POSITION.add(4 * 16)
_EXPOSED_CARDS = _POSITION.add(7 * 8)

_CARD = FeatureSizes()
_PLACE = _CARD.add(11 * 6)
_SAME_RANK = _CARD.add(5 * 5 * 5)
_PARTNERS = _CARD.add(5 * 5 * 5)
_NEAREST_PARTNER = _CARD.add(6 * 4 * 2)

_MOVE = FeatureSizes()
_FIRST_CARD = _MOVE.add(*_CARD)
_SECOND_CARD = _MOVE.add(*_CARD)
_UNCOVERS = _MOVE.add(4 * 3 * 3)
_TALON_TOPS = _MOVE.add(4 * 4 * 4 * 2)
_PAIRS_AFTER = _MOVE.add(6 * 4)
_DIGGING_CHANGE = _MOVE.add(2 * 2 * 7)
_MATCHINGS = _MOVE.add(7 * 7)
_TIME_LEFT = _MOVE.add(9 * 4)


@inlined
def _passes(state: Words) -> int:
    return min(3, state[PASSES_LEFT] - 1) if state[PASSES_LEFT] else 3


@inlined
def _known(state: Words, place: int) -> int:
    """The talon's card at a place, as a set; empty if there is none, or it is unseen."""
    return 1 << state[TALON + place] if 0 <= place < state[TALON_SIZE] - state[UNSEEN] else 0


@kernel
def describe_position(state: Words, space: Words, out: Words) -> None:
    pairs.locate(state, space)
    left, waste = DECK ^ state[FOUNDATION], 0
    for place in range(state[WASTE_SIZE]):
        waste |= 1 << state[TALON + place]
    space[_WASTE], space[_STOCK] = waste, left & ~waste & ~space[IN_PYRAMID]
    space[_EXPOSED] = cards_at(state, uncovered(state[PLACES]))
    space[_STUCK], space[_ROUNDS] = pairs.dig(state, space, state[PLACES], left, True)
    out[_PYRAMID_SIZE] = count(state[PLACES]) * 4 + _passes(state)
    out[_STOCK_SIZE] = count(space[_STOCK]) * 4 + _passes(state)
    out[_DIGGING] = min(3, (count(space[_STUCK]) + 2) >> 2) * 16 + min(15, space[_ROUNDS])
    out[_EXPOSED_CARDS] = min(6, count(space[_EXPOSED] & partners(space[_STOCK]))) * 8 + count(
        space[_EXPOSED]
    )


@inlined
def _nearest(space: Words, cards: int, places: int) -> int:
    """The fewest cards on any of `cards` in the pyramid, in five steps; 5 if none is there."""
    fewest, found = 99, pairs.places_of(space, cards) & places
    while found:
        fewest, found = min(fewest, count(ON_TOP_OF[lowest(found)] & places)), found & (found - 1)
    return 5 if fewest == 99 else fewest if fewest < 3 else 3 + (fewest > 5)


@inlined
def _describe_card(
    state: Words, space: Words, card: int, left: int, places: int, out: Words
) -> None:
    """Where it lies, where its rank's others are, and where its partners are."""
    rank, place = 15 << (lowest(card) & 60) if card else 0, pairs.places_of(space, card)
    out[_PLACE] = 8 + ((card & space[_WASTE]) != 0) if card else 10
    if place:
        out[_PLACE] = min(7, (count(BENEATH[lowest(place)] & places) + 1) >> 1)
    out[_PLACE] = out[_PLACE] * 6 + _nearest(space, rank & ~card, places)
    for feature, cards in ((_SAME_RANK, rank & left & ~card), (_PARTNERS, partners(rank) & left)):
        here = count(cards & space[IN_PYRAMID]) * 5 + count(cards & space[_STOCK])
        out[feature] = here * 5 + count(cards & space[_WASTE])
    nearest, is_king = _nearest(space, partners(rank), places), (card & _KING_CARDS) != 0
    out[_NEAREST_PARTNER] = (nearest * 4 + _passes(state)) * 2 + is_king


@inlined
def _use(card: int, wanted: int, soon: int) -> int:
    return 3 if card & _KING_CARDS else 2 if card & wanted else int((card & soon) != 0)


@kernel
def describe_move(state: Words, space: Words, action: int, out: Words) -> int:
    drawn, cards = state[WASTE_SIZE], 0 if action == DRAW else removed_by(action)
    left, places = DECK ^ state[FOUNDATION] ^ cards, state[PLACES] & ~pairs.places_of(space, cards)
    first, second = _known(state, drawn), _known(state, drawn - 1)
    if action != DRAW:
        # The pyramid's card comes first, and of two the one that lies on more.
        first, second = cards & -cards, cards & (cards - 1)
        if second and space[PLACE_OF + lowest(second)] > space[PLACE_OF + lowest(first)]:
            first, second = second, first
    _describe_card(state, space, first, left, places, out[_FIRST_CARD:])
    _describe_card(state, space, second, left, places, out[_SECOND_CARD:])

    exposed = cards_at(state, uncovered(places))
    fresh, wanted = exposed & ~space[_EXPOSED], partners(exposed)
    soon = partners(cards_at(state, uncovered(places & ~uncovered(places))))
    top = drawn if action == DRAW else drawn - 1 - ((cards & space[_WASTE]) != 0)
    following = drawn + (action == DRAW or (cards & space[_STOCK]) != 0)
    waste_top = _known(state, top)
    stock_top = _known(state, following) if not state[UNSEEN] or following == drawn else 0
    out[_UNCOVERS] = (min(3, count(fresh)) * 3 + min(2, count(fresh & (wanted | _KING_CARDS)))) * 3
    out[_UNCOVERS] += min(2, count(fresh & partners(space[_STOCK] & left)))
    uses = _use(waste_top, wanted, soon) * 4 + _use(_known(state, top - 1), wanted, soon)
    uses = uses * 4 + _use(stock_top, wanted, soon)
    out[_TALON_TOPS] = uses * 2 + ((partners(waste_top) & stock_top) != 0)
    with_stock = min(5, count(exposed & partners(space[_STOCK] & left)))
    out[_PAIRS_AFTER] = with_stock * 4 + min(3, count(exposed & wanted))
    stuck, rounds, ways, before = space[_STUCK], space[_ROUNDS], 1, 1
    if cards:
        stuck, rounds = pairs.dig(state, space, places, left, True)
    if action < KINGS:
        ways = pairs.matchings(space, left, action >> 4)
        before = pairs.matchings(space, left | cards, action >> 4)
    longer = max(0, min(6, 3 + rounds - space[_ROUNDS]))
    out[_DIGGING_CHANGE] = (int(stuck != 0) * 2 + (space[_STUCK] != 0)) * 7 + longer
    out[_MATCHINGS] = min(6, ways) * 7 + min(6, 6 * ways // max(1, before))
    out[_TIME_LEFT] = (count(space[_STOCK]) + 2) // 3 * 4 + _passes(state)
    return 3 if action == DRAW else 4 if action >= KINGS else count(cards & space[IN_PYRAMID])


@kernel
def shortlist(state: Words, space: Words, actions: Words, total: int) -> int:
    """A free king is never worth keeping."""
    for index in range(total):
        if KINGS <= actions[index] < DRAW:
            actions[0] = actions[index]
            return 1
    return total


@kernel
def rate(state: Words, space: Words, action: int) -> int:
    """The heuristic: kings, then pairs that free the most, unless they strand another card."""
    if action >= KINGS:
        return 0 if action == DRAW else 1000
    cards = removed_by(action)
    left, taken = DECK ^ state[FOUNDATION] ^ cards, pairs.places_of(space, cards)
    places = state[PLACES] & ~taken
    if (
        not pairs.matchings(space, left, action >> 4)
        or pairs.dig(state, space, places, left, False)[0]
    ):
        return -100
    if not taken:
        return -1 if partners(cards) & space[IN_PYRAMID] else 1
    return 40 * count(taken) + 5 * count(uncovered(places)) + count(BENEATH[lowest(taken)] & places)


FEATURES = Features(
    version=1,
    position_sizes=tuple(_POSITION),
    move_sizes=tuple(_MOVE),
    describe_position=describe_position,
    describe_move=describe_move,
    kinds=5,
    space=SPACE,
    shortlist=shortlist,
)
