"""What a player knows, and the legal moves."""

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import spread
from solitaire_envs.game.layout import Field, Layout
from solitaire_envs.pyramid.actions import DRAW
from solitaire_envs.pyramid.rules import DECK, free_cards, legal_actions
from solitaire_envs.pyramid.state import (
    CLEAR_ALL,
    FOUNDATION,
    MOST_PASSES,
    PASSES_LEFT,
    PLACES,
    PYRAMID,
    TALON,
    TALON_SIZE,
    UNSEEN,
    WASTE_SIZE,
)

_FLAGS = ("unseen", "stock", "waste", "foundation", "pyramid", "free")
LAYOUT = Layout(
    Field("cards", (52,), (*[1] * len(_FLAGS), 27, 23), (*_FLAGS, "place", "order")),
    Field("places", (28,)),
    Field("stock", (24,)),
    Field("waste", (24,)),
    Field("rules", (2,), (1, MOST_PASSES)),
)
UNSEEN_AT, STOCK_AT, WASTE_AT, FOUNDATION_AT, PYRAMID_AT, FREE_AT, PLACE_AT, ORDER_AT = (
    LAYOUT.offset(f"cards.{plane}") for plane in LAYOUT.fields[0].planes
)
PLACES_AT, STOCK_SIZE_AT, RULES_AT = map(LAYOUT.offset, ("places", "stock", "rules"))


@kernel
def observe(state: Words, out: Bytes, mask: Bools) -> bool:
    for at in range(PLACE_AT, PLACES_AT):
        out[at] = 0
    places, size, drawn = state[PLACES], state[TALON_SIZE], state[WASTE_SIZE]
    pyramid = waste = known = 0
    # An empty place writes a 0 just past the plane, which spares a mispredicted loop.
    for place in range(28):
        card, present = state[PYRAMID + place] & 63, (places >> place) & 1
        out[PLACE_AT + (card if present else 52)] = place * present
        pyramid |= present << card
    for order in range(size - state[UNSEEN]):
        card = state[TALON + order] & 63
        out[ORDER_AT + card] = order
        known |= 1 << card
        waste = known if order < drawn else waste
    free = free_cards(state)
    spread(DECK ^ (pyramid | known | state[FOUNDATION]), 52, out, UNSEEN_AT)
    spread(known ^ waste, 52, out, STOCK_AT)
    spread(waste, 52, out, WASTE_AT)
    spread(state[FOUNDATION], 52, out, FOUNDATION_AT)
    spread(pyramid, 52, out, PYRAMID_AT)
    spread(free, 52, out, FREE_AT)
    spread(places, 28, out, PLACES_AT)
    spread(((1 << (size - drawn)) - 1) | (((1 << drawn) - 1) << 24), 48, out, STOCK_SIZE_AT)
    out[RULES_AT], out[RULES_AT + 1] = state[CLEAR_ALL], state[PASSES_LEFT]

    first, second = legal_actions(state, free)
    stuck = (first | second) == 0
    spread(first, 48, mask, 0)
    spread(second | (int(stuck) << (DRAW - 48)), 53, mask, 48)
    return stuck
