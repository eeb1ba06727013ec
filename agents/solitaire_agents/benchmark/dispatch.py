"""Sharing out games among workers, and outliving agents that crash or hang."""

import json
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from solitaire_agents.benchmark.conversations import Conversations, TokenBudget
from solitaire_agents.benchmark.playing import Place, Setup, Task, is_code, record_of, takes_batches
from solitaire_agents.benchmark.records import Record
from solitaire_agents.players.chat import ChatAgent
from solitaire_agents.support.blame import blamed
from solitaire_agents.support.parallel.cluster import ENDED_WORKERS, on_cluster
from solitaire_agents.support.parallel.processes import ENDED, TIMED_OUT, Lost, in_processes
from solitaire_agents.support.parallel.threads import in_threads
from solitaire_envs import Deal

_TASK_SECONDS = 0.1
_MOST_IN_A_TASK = 500
_BATCH = 1024
_MARKER = ".playing"

Results = Generator[list[Record], None, None]


class Workers(NamedTuple):
    jobs: int = 1
    scheduler: str | None = None
    time_limit: float | None = None
    concurrency: int = 1
    """Games at once on threads of this process."""
    tokens: TokenBudget = TokenBudget(None)

    @property
    def are_elsewhere(self) -> bool:
        return (self.jobs, self.scheduler, self.time_limit) != (1, None, None)


def timed_out(record: Record) -> bool:
    """If so, the record's `seconds` are the limit that it ran past."""
    return record.result == "error" and record.message.startswith(TIMED_OUT)


def ended_its_worker(record: Record) -> bool:
    return record.result == "error" and record.message.startswith((ENDED, ENDED_WORKERS))


class Dispatcher:
    """`agents` are those of `setup`, as made in this process."""

    def __init__(
        self, setup: Setup, agents: dict[str, Any], workers: Workers, folder: Path
    ) -> None:
        self.setup, self.agents, self.game = setup, agents, setup.variant.game
        self._workers, self._marker = workers, folder / _MARKER
        self._sizes: dict[str | None, int] = {}
        self._retries: deque[Task] = deque()
        self._killed: set[tuple[str | None, int]] = set()
        self._chats = {label: a for label, a in agents.items() if isinstance(a, ChatAgent)}
        at_once = max(workers.concurrency, workers.jobs)
        self.conversations = Conversations(setup, folder, at_once, workers.tokens)
        self._check_workers()

    def _check_workers(self) -> None:
        workers, others = self._workers, self.agents.keys() - self._chats.keys()
        if self._chats and workers.time_limit:
            raise ValueError(
                "under a time limit a slow server would lose games: use chat's timeout"
            )
        if workers.scheduler and not others:
            raise ValueError("chat plays in this process: give --concurrency, not a scheduler")
        if workers.tokens.is_limited and not self._chats:
            raise ValueError("a token budget is for chat agents, and there is none")
        if workers.concurrency > 1 and workers.are_elsewhere and not self._chats:
            raise ValueError("--concurrency does not go with --jobs, --scheduler or --time-limit")

    def play(
        self, wanted: Mapping[str | None, Iterable[Place]], may_crash: bool = False
    ) -> Results:
        """Records as they come, of each label's games. None stands for the solver."""
        others = {label: places for label, places in wanted.items() if label not in self._chats}
        is_risky = self._was_cut_off or may_crash
        if others and (self._workers.are_elsewhere or (is_risky and self._can_isolate)):
            yield from self._elsewhere(others)
        else:
            for label, places in others.items():
                play = self._on_threads if self._can_use_threads(label) else self._here
                yield from play({label: places})
        for label, agent in self._chats.items():
            yield from self.conversations.play(label, agent, wanted.get(label, ()))

    def _can_use_threads(self, label: str | None) -> bool:
        if self._workers.concurrency == 1 or label is None or self._is_batched(label):
            return False
        if self.setup.shares_its_agent(label):
            raise ValueError(
                f"{label} is one object, which cannot play several games at once: for "
                "--concurrency, give its class or a function that makes it"
            )
        return True

    def _on_threads(self, wanted: Mapping[str | None, Iterable[Place]]) -> Results:
        return in_threads(self.setup.play, self._tasks(wanted), self._workers.concurrency)

    def check(self, label: str, places: list[Place], may_crash: bool) -> Results:
        """`play` for a few games, which are not worth starting workers for unless they may fail."""
        if is_code(self.setup.sources[label]) or self._workers.time_limit or may_crash:
            return self.play({label: places}, may_crash)
        return self._here({label: places})

    def _is_batched(self, label: str | None) -> bool:
        """A time limit is for one game, so under one each game is a task of its own."""
        batches = label is not None and takes_batches(self.agents[label])
        return batches and not self._workers.time_limit

    def _tasks(self, wanted: Mapping[str | None, Iterable[Place]]) -> Iterator[Task]:
        for label, places in wanted.items():
            self._sizes[label], left = _BATCH if self._is_batched(label) else 1, iter(places)
            while deals := list(islice(left, self._sizes[label])):
                yield Task(label, deals)

    def _here(self, wanted: Mapping[str | None, Iterable[Place]]) -> Results:
        """The marker names the game under way, in case that game ends this process."""
        try:
            with self._marker.open("wb", buffering=0) as file:

                def note(label: str, deal: Deal) -> None:
                    if is_code(self.setup.sources[label]):
                        file.seek(0)
                        file.write(json.dumps([label, deal]).encode() + b"\n")

                for task in self._tasks(wanted):
                    yield self.setup.play(task, note)
        finally:
            self._marker.unlink(missing_ok=True)

    @cached_property
    def _was_cut_off(self) -> bool:
        """Whether a game may have ended the last run, so that a worker should take the risk now."""
        with suppress(OSError, ValueError):
            label, deal = json.loads(self._marker.read_bytes().partition(b"\n")[0])
            warnings.warn(
                f"the last run ended while {label} was playing deal {deal}; with --jobs or "
                "--time-limit, a game that crashes or hangs counts as lost",
                stacklevel=4,
            )
            self._marker.unlink()
            return True
        return False

    @cached_property
    def _can_isolate(self) -> bool:
        """Whether a worker can play without the user's script, which may have no main guard."""
        tasks = (Task(label, []) for label in self.agents)
        with suppress(Exception):
            results = in_processes(self.setup.play, lambda: next(tasks, None), 1, with_main=False)
            return not any(list(results))
        return False

    def _elsewhere(self, wanted: Mapping[str | None, Iterable[Place]]) -> Results:
        workers, setup, tasks = self._workers, self.setup, self._tasks(wanted)
        for label, source in setup.sources.items():
            with blamed(f"{label} cannot be sent to a worker, so give it by name or file"):
                cloudpickle.dumps(source)
        self._retries.clear()

        def draw() -> Task | None:
            return self._retries.popleft() if self._retries else next(tasks, None)

        if workers.scheduler:
            results = on_cluster(setup.play, draw, workers.scheduler)
        else:
            limit, with_main = workers.time_limit, workers.are_elsewhere
            results = in_processes(setup.play, draw, workers.jobs, limit, setup.prepare, with_main)
        with closing(results):
            for result in results:
                played = self._after_loss(result) if isinstance(result, Lost) else result
                if played and not (workers.time_limit or self._is_batched(played[0].agent)):
                    self._resize(played)
                yield played

    def _resize(self, played: list[Record]) -> None:
        """Workers get about a tenth of a second's games at a time, so a kill costs no more."""
        fitting = _TASK_SECONDS * len(played) / (sum(record.seconds for record in played) + 1e-6)
        self._sizes[played[0].agent] = max(1, min(int(fitting), 2 * len(played), _MOST_IN_A_TASK))

    def _after_loss(self, lost: Lost) -> list[Record]:
        """A game is lost once it has ended a worker all by itself."""
        label, deals = lost.task
        if len(deals) > 1:
            self._retries += [Task(label, [place]) for place in deals]
            return []
        (number, deal), game = deals[0], self.game
        if lost.from_outside and (label, number) not in self._killed:
            self._killed.add((label, number))
            self._retries.append(lost.task)
            return []
        seconds = (self._workers.time_limit or 0.0) if lost.timed_out else 0.0
        if label is None:
            return [Record(None, number, deal, "unknown", [], 0, {}, seconds, lost.cause)]
        record = record_of(game, label, deals[0], "error", [], game.deal_state(deal), seconds)
        return [record._replace(message=lost.cause)]
