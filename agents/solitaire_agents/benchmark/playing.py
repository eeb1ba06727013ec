"""Playing a benchmark's games. This is what runs in the workers."""

import hashlib
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from solitaire_agents.benchmark.records import Record
from solitaire_agents.engine import referee
from solitaire_agents.engine.referee import wins_on_the_table
from solitaire_agents.planning.solver import solve_deal
from solitaire_agents.players.catalog import Source, maker_of
from solitaire_agents.players.episode import Episode
from solitaire_agents.players.lockstep import play_together
from solitaire_agents.support import user_modules
from solitaire_agents.support.blame import describe
from solitaire_agents.support.environments import Variant, step_limit_of, unwrap
from solitaire_envs import Deal, Game
from solitaire_envs.arrays import Words

__all__ = ["Setup", "Task", "game_seed", "record_of", "takes_batches", "wins_on_the_table"]

_local = threading.local()  # Dask workers run tasks on several threads

Place = tuple[int, Deal]
"""A deal's number within its benchmark, and the deal."""


class Task(NamedTuple):
    label: str | None
    """The agent as the user named it, or None for the solver's verdicts."""
    deals: list[Place]


def game_seed(seed: int, game: Game, deal: Deal) -> int:
    """An agent's seed for one game: independent of who plays it, where, and in what order."""
    return int.from_bytes(hashlib.sha256(f"{seed} {game.deal_text(deal)}".encode()).digest()[:4])


def is_code(source: Source) -> bool:
    """Whether the agent is a user's own, and so may do anything."""
    return source.kind in ("code", "live")


def takes_batches(agent: Any) -> bool:
    """An agent with `act_batch` keeps nothing from one move to the next."""
    return hasattr(agent, "act_batch")


def record_of(
    game: Game,
    label: str,
    place: Place,
    result: str,
    actions: list[int],
    state: Words,
    seconds: float = 0.0,
) -> Record:
    """Of a game that has reached `state`. A win counts only if it replays on the table."""
    names, message = game.action_names, ""
    if result == "won" and not wins_on_the_table(game, place[1], actions):
        result, message = "error", "the win does not replay under table rules"
    moves, scores = [names[action] for action in actions], referee.scores_of(game, state)
    return Record(label, *place, result, moves, 0, scores, round(seconds, 6), message)


class Setup(NamedTuple):
    """All that a worker needs to play a benchmark's tasks."""

    token: str
    """The same for the tasks of one call of `bench`, which may share environments and agents."""
    env_id: str
    options: dict[str, Any]
    seed: int
    sources: dict[str, Source]

    @property
    def variant(self) -> Variant:
        return Variant.named(self.env_id, self.options)

    def prepare(self, task: Task) -> Any:
        """Make the task's agent, and load the kernels, so that no game's time includes that."""
        if getattr(_local, "token", None) != self.token:
            _local.env, _local.makers, _local.agents = self.variant.make(), {}, {}
            _local.env.step(_local.env.reset()[1]["action_mask"].argmax())
            wins_on_the_table(unwrap(_local.env).game, 0, [])
            _local.token = self.token
        if task.label is None:
            return solve_deal(unwrap(_local.env).game, 0, 1)
        if task.label not in _local.makers:
            _local.makers[task.label] = maker_of(self.sources[task.label], _local.env)
        if task.label not in _local.agents:
            _local.agents[task.label] = _local.makers[task.label](0)
        return _local.agents[task.label]

    def shares_its_agent(self, label: str) -> bool:
        """Whether the agent was given ready made, so that all threads would get the same one."""
        return self.prepare(Task(label, [])) is _local.makers[label](0)

    def play(self, task: Task, before: Callable[[str, Deal], None] | None = None) -> list[Record]:
        """`before` is told of each game, or of a batch's first, as it begins."""
        agent, home, label = self.prepare(task), Path.cwd(), task.label
        game = unwrap(_local.env).game
        if label is None:
            return [_verdict(game, *place) for place in task.deals]

        @contextmanager
        def playing(place: Place) -> Iterator[None]:
            if before:
                before(label, place[1])
            try:
                with user_modules.watching_imports(self.sources[label].kind == "code"):
                    yield
            finally:
                os.chdir(home)  # an agent may wander off

        played: dict[int, Record] = {}
        if takes_batches(agent) and len(task.deals) > 1:
            with playing(task.deals[0]):
                played = self._play_together(game, label, task.deals)
        for place in task.deals:
            if place[0] not in played:
                with playing(place):
                    played[place[0]] = self._play_one(game, label, place)
        return [played[number] for number, _ in task.deals]

    def _play_together(self, game: Game, label: str, places: list[Place]) -> dict[int, Record]:
        """Games that go wrong are left out, to be played alone, where a failure has a deal."""
        agent, started, games = _local.agents[label], time.thread_time(), []
        deals, limit = [deal for _, deal in places], step_limit_of(_local.env)
        try:
            if hasattr(agent, "reseed"):
                agent.reseed(game_seed(self.seed, game, deals[0]))
            agent.reset()
            for each in play_together(game, agent, deals, limit):
                if each.result != "illegal":
                    games.append(each)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # `sys.exit` and `CancelledError` are no Exceptions
            cause = describe(error)
            warnings.warn(
                f"{label} plays one game at a time, as a batch failed: {cause}", stacklevel=2
            )
        pace = (time.thread_time() - started) / max(1, sum(len(each.actions) for each in games))
        records = (
            record_of(game, label, places[at], result, actions, state, pace * len(actions))
            for at, result, actions, state, _ in games
        )
        return {record.number: record for record in records}

    def _play_one(self, game: Game, label: str, place: Place) -> Record:
        agent, seed = _local.agents.get(label), game_seed(self.seed, game, place[1])
        episode = Episode(_local.env, agent, place[1])
        with episode.watching():
            if hasattr(agent, "reseed"):
                agent.reseed(seed)
            else:
                episode.agent = _local.agents[label] = _local.makers[label](seed)
        started = time.thread_time()  # making an agent is not part of a game
        if not episode.result:
            episode.finish()
        seconds, state = time.thread_time() - started, unwrap(_local.env).get_state()
        if episode.result == "error":
            _local.agents.pop(label, None)  # it may be in any state now
        record = record_of(game, label, place, episode.result, episode.actions, state, seconds)
        message = episode.message or record.message
        return record._replace(illegal_moves=episode.illegal_moves, message=message)

    def forget(self) -> None:
        vars(_local).clear()


def _verdict(game: Game, number: int, deal: Deal) -> Record:
    started = time.thread_time()
    solution = solve_deal(game, deal)
    seconds = round(time.thread_time() - started, 6)
    return Record(None, number, deal, solution.verdict, list(solution.moves), 0, {}, seconds)
