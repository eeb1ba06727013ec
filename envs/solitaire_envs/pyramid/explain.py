"""Why a Pyramid move is illegal, without giving away the order of the stock."""

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.pyramid.actions import DRAW, cards_of
from solitaire_envs.pyramid.state import Position, resting_on


def why_illegal(state: Words, action: int) -> str:
    position = Position.of(state)
    if action == DRAW:
        if position.waste:
            return "no pass through the stock is left"
        return "the stock and the waste are used up"
    return " and ".join(filter(None, (_why_not_free(position, card) for card in cards_of(action))))


def _why_not_free(position: Position, card: int) -> str | None:
    if card in position.pyramid:
        covers = [position.pyramid[place] for place in resting_on(position.pyramid.index(card))]
        names = [NAMES[cover] for cover in covers if cover is not None]
        return f"{NAMES[card]} is covered by {' and '.join(names)}" if names else None
    if card in position.waste:
        return None if card == position.waste[-1] else f"{NAMES[card]} is buried in the waste"
    if card in position.stock:
        return None if card == position.stock[0] else f"{NAMES[card]} is not the stock's top card"
    return f"{NAMES[card]} has already left"
