"""Why a Golf move is illegal, without giving away the order of the stock."""

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.golf.actions import DRAW
from solitaire_envs.golf.rules import ACE, KING
from solitaire_envs.golf.state import QUEENS_ON_KINGS, Position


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
