"""Sharing out the games that a benchmark still lacks, and outliving agents that crash or hang."""

import json
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cloudpickle

from solitaire_agents.benchmark.ledger import Ledger
from solitaire_agents.benchmark.playing import Setup, Task, record_of
from solitaire_agents.benchmark.records import Record
from solitaire_agents.support.blame import blamed
from solitaire_agents.support.parallel.cluster import on_cluster
from solitaire_agents.support.parallel.processes import Lost, in_processes
from solitaire_envs import Deal, Game

_TASK_SECONDS = 0.1
_MOST_IN_A_TASK = 500
_BATCH = 1024
_MARKER = ".playing"


class Workers(NamedTuple):
    jobs: int
    scheduler: str | None
    time_limit: float | None

    @property
    def are_elsewhere(self) -> bool:
        return self != (1, None, None)


class Dispatcher:
    def __init__(
        self, ledger: Ledger, setup: Setup, game: Game, deals: Sequence[Deal], workers: Workers
    ) -> None:
        self._ledger, self._setup, self._game = ledger, setup, game
        self._deals, self._workers = deals, workers
        self._sizes: dict[str | None, int] = {}
        self._retries: deque[Task] = deque()
        self._killed: set[tuple[str | None, int]] = set()

    def run(
        self,
        folder: Path,
        players: dict[str | None, bool],
        on_progress: Callable[[int, int], None] | None,
    ) -> None:
        """`players` says of each label whether it takes batches."""
        count, workers = len(self._deals), self._workers
        total, done = len(players) * count, sum(self._ledger.count(p, count) for p in players)
        if done == total:
            return
        self._sizes = {p: _BATCH if b and not workers.time_limit else 1 for p, b in players.items()}
        elsewhere = self._was_cut_off(folder / _MARKER) or workers.are_elsewhere
        results = self._elsewhere() if elsewhere else self._here(folder / _MARKER)
        with closing(results):
            for result in results:
                played = self._after_loss(result) if isinstance(result, Lost) else result
                self._ledger.add(played)
                done += len(played)
                if played and elsewhere and not (workers.time_limit or players[played[0].agent]):
                    self._resize(played)
                if on_progress:
                    on_progress(done, total)

    def _resize(self, played: list[Record]) -> None:
        """Workers get about a tenth of a second's games at a time, so a kill costs no more."""
        fitting = _TASK_SECONDS * len(played) / (sum(record.seconds for record in played) + 1e-6)
        self._sizes[played[0].agent] = max(1, min(int(fitting), 2 * len(played), _MOST_IN_A_TASK))

    def _tasks(self) -> Iterator[Task]:
        for label in self._sizes:
            missing = self._ledger.missing(label, len(self._deals))
            while numbers := list(islice(missing, self._sizes[label])):
                yield Task(label, [(number, self._deals[number]) for number in numbers])

    def _here(self, marker: Path) -> Generator[list[Record], None, None]:
        """The marker names the game under way, in case that game ends this process."""
        try:
            with marker.open("wb", buffering=0) as file:

                def note(label: str, deal: Deal) -> None:
                    if self._setup.sources[label].kind in ("code", "live"):
                        file.seek(0)
                        file.write(json.dumps([label, deal]).encode() + b"\n")

                for task in self._tasks():
                    yield self._setup.play(task, note)
        finally:
            marker.unlink(missing_ok=True)

    def _was_cut_off(self, marker: Path) -> bool:
        """Whether a game may have ended the last run, so that workers should take the risk now."""
        with suppress(OSError, ValueError):
            label, deal = json.loads(marker.read_bytes().partition(b"\n")[0])
            warnings.warn(
                f"the last run ended while {label} was playing deal {deal}; with --jobs or "
                "--time-limit, a game that crashes or hangs counts as lost",
                stacklevel=4,
            )
            marker.unlink()
            with blamed("cannot be sent"):
                cloudpickle.dumps(self._setup)
            return True
        return False

    def _elsewhere(self) -> Generator[list[Record] | Lost, None, None]:
        (jobs, scheduler, time_limit), tasks, setup = self._workers, self._tasks(), self._setup
        for label, source in setup.sources.items():
            with blamed(f"{label} cannot be sent to a worker, so give it by name or file"):
                cloudpickle.dumps(source)

        def draw() -> Task | None:
            return self._retries.popleft() if self._retries else next(tasks, None)

        if scheduler:
            return on_cluster(setup.play, draw, scheduler)
        return in_processes(setup.play, draw, jobs, time_limit, setup.prepare)

    def _after_loss(self, lost: Lost) -> list[Record]:
        """A game is lost once it has ended a worker all by itself."""
        label, deals = lost.task
        if len(deals) > 1:
            self._retries += [Task(label, [place]) for place in deals]
            return []
        (number, deal), game = deals[0], self._game
        if lost.from_outside and (label, number) not in self._killed:
            self._killed.add((label, number))
            self._retries.append(lost.task)
            return []
        if label is None:
            return [Record(None, number, deal, "unknown", [], 0, {}, 0.0, lost.cause)]
        seconds = self._workers.time_limit or 0.0 if lost.timed_out else 0.0
        record = record_of(game, label, deals[0], "error", [], game.deal_state(deal), seconds)
        return [record._replace(message=lost.cause)]
