"""What the page is told about a table. All of it comes from the scene and the mask."""

from typing import Any

from solitaire_agents.web.gestures import Gestures, Spot
from solitaire_agents.web.link import Replay
from solitaire_envs.game import LOST, PLAYING, STATUS, WON
from solitaire_envs.render.page import to_page

_STATUSES = {PLAYING: "playing", WON: "won", LOST: "lost"}
_MOST_LISTED = 6


def view_of(table: Replay) -> dict[str, Any]:
    scene, legal = table.scene(), table.legal_moves()
    gestures = Gestures(scene, table.game.action_names)
    return {
        "scene": to_page(scene),
        "status": _STATUSES[int(table.state[STATUS])],
        "moves": len(table.actions),
        "legal": legal,
        "gestures": [gesture for move in legal for gesture in gestures.of(move)],
    }


def refusal(table: Replay, source: Spot, target: Spot | None) -> str:
    """Why the card at `source` cannot go to `target`, or else anywhere."""
    game = table.game
    gestures = Gestures(table.scene(), game.action_names)
    card, place = gestures.name(source), target and gestures.name(target)
    if table.is_over:
        return "The game is over."
    meant = gestures.meant(source, target and target.pile)
    if legal := [move for move in table.legal_moves() if move in meant]:
        return f"{legal[0]} is legal."
    reasons = [game.why_illegal(table.state, game.action_id(move)) for move in meant]
    if meant and (place or len(meant) == 1):
        return f"{meant[0]} is not legal: {reasons[0]}."
    subject = card[0].upper() + card[1:]
    if place:
        ever = gestures.ever(source)
        only = f": it can only ever move as {' or '.join(ever)}" * (0 < len(ever) <= _MOST_LISTED)
        return f"{subject} cannot go to {place}{only}."
    if len(set(reasons)) == 1:
        return f"{subject} has no move: {reasons[0]}."
    return f"{subject} has no move." + " Choose a place for it, to see why." * bool(meant)
