"""What a player knows, and the legal moves."""

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import spread
from solitaire_envs.game.layout import Field, Layout
from solitaire_envs.golf.actions import DRAW
from solitaire_envs.golf.rules import DECK, legal_actions, playable
from solitaire_envs.golf.state import (
    COLUMNS,
    HEIGHTS,
    QUEENS_ON_KINGS,
    STOCK,
    STOCK_SIZE,
    THOUGHTFUL,
    WASTE,
    WASTE_TOP,
    WRAP,
)

_FLAGS = (
    *("unseen", "stock", "waste", "waste_top", "playable"),
    *(f"column_{column}" for column in range(1, 8)),
)
LAYOUT = Layout(
    Field("cards", (52,), (*[1] * len(_FLAGS), 4, 15), (*_FLAGS, "covers", "draws")),
    Field("heights", (7,), 5),
    Field("stock", (16,)),
    Field("rules", (2,)),
)
UNSEEN_AT, STOCK_AT, WASTE_AT, WASTE_TOP_AT, PLAYABLE_AT, COLUMNS_AT, COVERS_AT, DRAWS_AT = (
    LAYOUT.offset(f"cards.{plane}") for plane in (*_FLAGS[:6], "covers", "draws")
)
HEIGHTS_AT, STOCK_SIZE_AT, RULES_AT = map(LAYOUT.offset, ("heights", "stock", "rules"))


@kernel
def observe(state: Words, out: Bytes, mask: Bools) -> bool:
    for at in range(COVERS_AT, HEIGHTS_AT):
        out[at] = 0
    placed, stock, size = state[WASTE], 0, state[STOCK_SIZE]
    for column in range(7):
        height, cards = state[HEIGHTS + column], 0
        # An empty place writes a 0 just past the plane, which spares a mispredicted loop.
        for depth in range(5):
            card = state[COLUMNS + 5 * column + depth] & 63
            cards |= int(depth < height) << card
            out[COVERS_AT + (card if depth < height else 52)] = max(height - 1 - depth, 0)
        spread(cards, 52, out, COLUMNS_AT + 52 * column)
        out[HEIGHTS_AT + column] = height
        placed |= cards
    if state[THOUGHTFUL]:
        for place in range(size):
            out[DRAWS_AT + state[STOCK + place]] = size - 1 - place
            stock |= 1 << state[STOCK + place]
    cards = playable(state)
    spread(DECK ^ (placed | stock), 52, out, UNSEEN_AT)
    spread(stock, 52, out, STOCK_AT)
    spread(state[WASTE], 52, out, WASTE_AT)
    spread(1 << state[WASTE_TOP], 52, out, WASTE_TOP_AT)
    spread(cards, 52, out, PLAYABLE_AT)
    spread((1 << size) - 1, 16, out, STOCK_SIZE_AT)
    out[RULES_AT], out[RULES_AT + 1] = state[WRAP], state[QUEENS_ON_KINGS]

    actions = legal_actions(state, cards)
    spread(actions | (int(actions == 0) << DRAW), 53, mask, 0)
    return actions == 0
