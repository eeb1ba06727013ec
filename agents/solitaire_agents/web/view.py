"""What the page is told about a game. It holds no card that the player cannot see."""

from typing import Any

import msgspec

from solitaire_agents.web.gestures import Gestures
from solitaire_envs.game import LOST, PLAYING, STATUS, WON
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.game.wording import MoveParts, paragraphs
from solitaire_envs.registry import BUILT_IN
from solitaire_envs.render.page import to_page

ENDED: dict[str, Any] = {"legal": [], "gestures": []}
_STATUSES = {PLAYING: "playing", WON: "won", LOST: "lost"}


def view_of(known: Knowledge, reward: str = "progress") -> dict[str, Any]:
    """If `reward` is one of the game's own scores, it is shown above the table."""
    game, state, names = known.game, known.state, known.game.action_names
    scene, legal = known.scene(), known.legal_moves()
    if reward in game.score_names[1:]:
        score = game.kernels.score(state, game.score_names.index(reward))
        scene = scene._replace(notes=(f"{reward.capitalize()} {score:+g}", *scene.notes))
    lines = {move: [move] for move in legal}
    for action, line in known.run_moves().items():
        lines[names[action]] = [names[step] for step in line]
    gestures, question = Gestures(scene, names), known.question
    return {
        "scene": to_page(scene),
        "status": _STATUSES[int(state[STATUS])],
        "moves": len(known.actions),
        "rules": paragraphs(game.rules_text, BUILT_IN["scores"].get(reward)),
        "legal": legal,
        "words": {m: known.conceal(game.move_text(state, game.action_id(m))) for m in lines},
        "gestures": [
            msgspec.structs.asdict(gesture) | {"line": line}
            for move, line in lines.items()
            for gesture in gestures.of(move)
        ],
        "one_tap": gestures.all_instant,
        "buttons": [name for name in names if not MoveParts.of(name).sign],
        "turned": question and question._asdict(),
    }
