"""Why a card cannot go where a person put it: the rule, in a player's words."""

from solitaire_agents.web.gestures import CELL, Gestures, Spot
from solitaire_envs import Game
from solitaire_envs.cards import NAMES
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.game.wording import MoveParts
from solitaire_envs.render.scene import Pile

_MOST_REASONS = 3


def refusal(known: Knowledge | None, source: Spot, target: Spot | None) -> str:
    """Why the card at `source` cannot go to `target`, or else anywhere."""
    if known is None or known.is_over:
        return "The game is over."
    game, state = known.game, known.state
    gestures = Gestures(known.scene(), game.action_names)
    pile, goal = gestures.pile(source), target and gestures.pile(target)
    meant = gestures.meant(source, target and target.pile)
    allowed = {*known.legal_moves(), *map(game.action_name, known.run_moves())}
    if legal := [move for move in meant if move in allowed]:
        return known.conceal(f"That is legal: {game.move_text(state, game.action_id(legal[0]))}.")
    reasons = [known.why_illegal(game.action_id(move)) for move in meant]
    if reasons and (goal or len(set(reasons)) == 1):
        return _sentence(reasons[0])
    if not pile.cards:
        return "There is no card there."
    face = pile.cards[source.card].face
    if face is None:
        return "A face-down card cannot be moved."
    card = NAMES[face]
    if goal:
        return _sentence(_rule(game, card, goal) or f"{card} cannot go to {_place(goal)}")
    if not reasons:
        return f"{card} has no move now."
    reasons = sorted(set(reasons), key=lambda reason: (len(reason), reason))
    about_the_card = all(card in reason for reason in reasons)  # then they say much the same
    return f"{card} has no move: {'; '.join(reasons[: 1 if about_the_card else _MOST_REASONS])}."


def _rule(game: Game, card: str, goal: Pile) -> str | None:
    """The rule for a move that the game has no name for."""
    if goal.code in game.action_names and not MoveParts.of(goal.code).sign:
        return f"no card goes back to {_place(goal)}"
    if goal.code == CELL:
        return "a cell holds only one card"
    if goal.code:
        return game.why_no_action(card, goal.code)
    top = goal.cards[-1].face if goal.cards and goal.fan == "down" else None
    return None if top is None else game.why_no_action(card, NAMES[top])


def _place(pile: Pile) -> str:
    name = pile.name or "that place"
    return name if not pile.name or name[-1].isdigit() else f"the {name}"


def _sentence(reason: str) -> str:
    return f"{reason[:1].upper()}{reason[1:]}."
