"""What the agents and the solver say about a table."""

import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
import numpy as np

from solitaire_agents.benchmark.statistics import wilson
from solitaire_agents.planning.rating import rate_moves
from solitaire_agents.planning.solver import solve_position
from solitaire_agents.players.episode import as_action
from solitaire_agents.support.blame import blamed
from solitaire_agents.web.answers import OnProgress
from solitaire_agents.web.link import Link, Name, Replay
from solitaire_agents.web.menu import Menu
from solitaire_envs import Game

MOST_SEATS = 16
_HINTS = 3
_SAMPLES, _SAMPLES_A_ROUND, _RATING_SECONDS = 400, 8, 5


class Question(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    kind: Literal["move", "hint", "solve"]
    sitting: Link
    agent: Name = ""
    tab: Name = ""
    """Any word. Questions that share it are put to the same agent, which may have a plan."""


class Hint(msgspec.Struct, frozen=True):
    move: str
    share: float | None = None
    interval: tuple[float, float] | None = None


class Answer(msgspec.Struct, frozen=True):
    text: str
    hints: list[Hint] = []


@dataclass
class _Seat:
    agent: Any
    sitting: Link
    answer: Answer | None = None
    """Its move at `sitting`. Asking twice must not use up two steps of a plan."""


class Advisers:
    def __init__(self, menu: Menu) -> None:
        self._menu = menu
        self._seats: OrderedDict[tuple[str, str, Game], _Seat] = OrderedDict()
        self._lock = threading.Lock()

    def answer(self, question: Question, table: Replay, on_progress: OnProgress) -> Answer:
        name = question.agent
        if question.kind == "solve":
            return _verdict(table, question.sitting, on_progress)
        if question.kind == "hint" and self._menu.agent_spec(name, table.game) == "search":
            return _win_chances(table, on_progress)
        with self._seat(question, table.game) as seat, blamed(f"{name} failed"):
            if question.kind == "hint" and hasattr(seat.agent, "probabilities"):
                return _probabilities(name, seat.agent, table)
            seat.answer = seat.answer or _choice(name, seat.agent, table)
            return seat.answer

    @contextmanager
    def _seat(self, question: Question, game: Game) -> Iterator[_Seat]:
        """A seat is off the shelf while in use, so no two threads share an agent."""
        key, sitting = (question.tab, question.agent, game), question.sitting
        with self._lock:
            seat = self._seats.pop(key, None)
        if seat is None or not sitting.follows(seat.sitting):
            seat = _Seat(self._menu.make_agent(question.agent, sitting), sitting)
            with blamed(f"{question.agent} failed"):
                seat.agent.reset()
        elif sitting != seat.sitting:
            seat = _Seat(seat.agent, sitting)
        yield seat
        with self._lock:
            self._seats[key] = seat
            if len(self._seats) > MOST_SEATS:
                self._seats.popitem(last=False)


def _choice(name: str, agent: Any, table: Replay) -> Answer:
    observation, mask = table.game.observe(table.state)
    action = as_action(agent.act(observation, mask))
    if action is None:
        return Answer(f"{name} sees no way forward, and would concede.")
    move = table.game.action_name(action)
    if move not in table.legal_moves():
        reason = table.game.why_illegal(table.state, action)
        return Answer(f"{name} chose {move}, which is not legal: {reason}.")
    return Answer(f"{name} chooses {move}.", [Hint(move)])


def _probabilities(name: str, agent: Any, table: Replay) -> Answer:
    observation, mask = table.game.observe(table.state)
    shares = np.where(mask, np.asarray(agent.probabilities(observation, mask), float), 0)
    best = [action for action in np.argsort(-shares, kind="stable")[:_HINTS] if shares[action] > 0]
    if not best:
        return _choice(name, agent, table)
    hints = [Hint(table.game.action_names[action], float(shares[action])) for action in best]
    return Answer(f"The probabilities that {name} gives its best moves:", hints)


def _win_chances(table: Replay, on_progress: OnProgress) -> Answer:
    """Sampled in rounds, between which the question may be cancelled."""
    game, (observation, mask) = table.game, table.game.observe(table.state)
    wins, games, exact = Counter[int](), Counter[int](), set[int]()
    started = None
    for done in range(_SAMPLES_A_ROUND, _SAMPLES + 1, _SAMPLES_A_ROUND):
        for rating in rate_moves(game, observation, mask, _SAMPLES_A_ROUND, done):
            wins[rating.action] += rating.wins
            games[rating.action] += rating.games
            exact |= {rating.action} if rating.exact else set()
        started = started or time.monotonic()  # the first round may have had to compile
        share = max(done / _SAMPLES, (time.monotonic() - started) / _RATING_SECONDS)
        if share >= 1 or len(exact) == len(games):
            break
        on_progress(round(100 * share), 100)
    chances = {action: wilson(wins[action], count) for action, count in games.items() if count}
    best = sorted(chances, key=lambda action: -chances[action].value)[:_HINTS]
    hints = [
        Hint(game.action_names[a], chances[a].value, None if a in exact else chances[a][1:])
        for a in best
    ]
    played = f"from {max(games.values(), default=0):,} games after each move"
    if len(exact) == len(games):
        return Answer("No card is in doubt, so these win chances are exact:", hints)
    return Answer(f"The search's win chances, {played}, with 95% intervals:", hints)


def _verdict(table: Replay, sitting: Link, on_progress: OnProgress) -> Answer:
    solution = solve_position(table.game, table.state, on_progress=on_progress)
    moves = list(solution.moves)
    text = {
        "winnable": f"Yes. The solver looks at the hidden cards, and wins in {len(moves)} moves.",
        "unwinnable": "No. The solver looks at the hidden cards, and proves that no line wins.",
        "unknown": "The solver looks at the hidden cards, but could not decide within its budget.",
    }[solution.verdict]
    if sitting.position is not None:
        text += " Any card that the position left unseen was dealt at random."
    return Answer(text, [Hint(move) for move in moves[:1] if move in table.legal_moves()])
