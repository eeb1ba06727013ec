"""Golf in a player's words. A refusal never gives away the order of the stock."""

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.game.wording import paragraphs
from solitaire_envs.golf.actions import DRAW
from solitaire_envs.golf.rules import ACE, KING
from solitaire_envs.golf.state import QUEENS_ON_KINGS, Position


def rules_text(wrap: bool, queens_on_kings: bool, thoughtful: bool) -> str:
    return paragraphs(
        "Clear the seven columns, which start with five face-up cards each. One more card starts "
        "the waste, and the other 16 are the stock.",
        "A column's top card goes onto the waste if it is one rank above or below the waste's top "
        "card, in any suit. Cards never move between columns.",
        "Aces and kings are neighbours: either goes onto the other."
        if wrap
        else "Aces and kings are not neighbours: only a 2 goes onto an ace, and "
        + ("only a queen" if queens_on_kings else "nothing")
        + " goes onto a king.",
        "At any time you may draw the stock's next card onto the waste. You go through the stock "
        "only once.",
        thoughtful and "The order of the stock is shown.",
        "The game is lost when the stock is empty and no card can be played.",
    )


def why_no_action(source: str, target: str) -> str | None:
    if source in NAMES and target in NAMES:
        return "a card goes only from a column to the waste, never onto another column"
    return None


def why_illegal(state: Words, action: int) -> str:
    if action == DRAW:
        return "the stock is used up"
    position, name = Position.of(state), NAMES[action]
    column = next((column for column in position.columns if action in column), None)
    if column is None:
        return f"{name} is {'already in the waste' if action in position.waste else 'in the stock'}"
    if column[-1] != action:
        return f"{name} is covered by {NAMES[column[column.index(action) + 1]]}"
    top = position.waste[-1]
    if top // 4 == KING and not state[QUEENS_ON_KINGS]:
        return "nothing goes onto a king under these rules"
    if {top // 4, action // 4} == {ACE, KING}:
        return "aces and kings are not neighbours under these rules"
    return f"{name} is not one rank above or below {NAMES[top]}"
