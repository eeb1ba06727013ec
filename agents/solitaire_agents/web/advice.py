"""The page's questions to the agents and the solver. planning/adviser.py has the answers."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Literal

import msgspec

from solitaire_agents.benchmark.playing import game_seed
from solitaire_agents.kit import OnProgress
from solitaire_agents.planning.adviser import Advice, Adviser
from solitaire_agents.planning.verdicts import Verdicts
from solitaire_agents.web.link import Link, Name
from solitaire_agents.web.menu import Menu
from solitaire_envs import parse_deal
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.game.typed_position import AT_RANDOM, NAMING

MOST_ADVISERS = 16


class Question(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["move", "hint", "solve"]
    sitting: Link
    agent: Name = ""
    tab: Name = ""
    """Any word. Questions that share it are put to the same agent, which may have a plan."""


class Hint(msgspec.Struct, frozen=True):
    move: str
    """The first of `moves`."""
    moves: tuple[str, ...]
    words: str
    share: float | None = None
    interval: tuple[float, float] | None = None


class Answer(msgspec.Struct, frozen=True):
    text: str
    hints: list[Hint] = []


class Advisers:
    """Questions about one game, with one agent and tab, must come one at a time."""

    def __init__(self, menu: Menu) -> None:
        self._menu, self._lock = menu, threading.Lock()
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()

    def answer(self, question: Question, known: Knowledge, on_progress: OnProgress) -> Answer:
        link, turned = question.sitting, known.question
        game = question.tab, known.game, link.game, link.deal, link.position
        if question.kind == "solve":
            return _answer(self._keep(game, Verdicts).answer(known, on_progress))
        if question.kind == "move" and turned and not known.mask.any():
            move = NAMING + " ".join([AT_RANDOM] * len(turned.places))
            text = "Unknown cards are being dealt at random, so that the game can go on."
            return Answer(text, [Hint(move, (move,), "deal at random")])
        adviser = self._keep((question.agent, game), lambda: self._adviser(question, known))
        is_hint = question.kind == "hint"
        return _answer(adviser.hint(known, on_progress) if is_hint else adviser.move(known))

    def _keep(self, key: Hashable, make: Callable[[], Any]) -> Any:
        with self._lock:
            kept = self._kept.pop(key, None)
        kept = kept or make()
        with self._lock:
            self._kept[key] = kept
            if len(self._kept) > MOST_ADVISERS:
                self._kept.popitem(last=False)
        return kept

    def _adviser(self, question: Question, known: Knowledge) -> Adviser:
        """With the seed that `watch` and `bench` would give the agent."""
        name, link, game = question.agent, question.sitting, known.game
        deal = parse_deal(link.deal or "", game)
        seed = 0 if deal is None else game_seed(0, game, deal)
        agent = self._menu.make_agent(name, link, seed)
        return Adviser(name, agent, seed, self._menu.agent_spec(name, game))


def _answer(advice: Advice) -> Answer:
    return Answer(advice.text, [Hint(hint.moves[0], *hint) for hint in advice.hints])
