"""Running a benchmark, from wherever it was left."""

import dataclasses
import math
import os
import tempfile
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from solitaire_agents.benchmark.conversations import TokenBudget
from solitaire_agents.benchmark.dispatch import Dispatcher, Workers
from solitaire_agents.benchmark.entrants import (
    entrants_of,
    warn_of_known_deals,
    warn_of_other_observations,
)
from solitaire_agents.benchmark.outputs import write_outputs
from solitaire_agents.benchmark.playing import Place, Setup, Task
from solitaire_agents.benchmark.records import GAMES, MOST_DEALS, Lineup, Record, runs_of
from solitaire_agents.benchmark.reuse import ReuseCheck, file_marks
from solitaire_agents.benchmark.store import RecordStore, describe_deals
from solitaire_agents.benchmark.summary import Summary, summarise
from solitaire_agents.support.environments import Variant, package_version, unwrap
from solitaire_agents.support.folders import is_empty_folder, locked_folder
from solitaire_agents.support.parallel import check_workers
from solitaire_agents.support.parallel.processes import TIMED_OUT
from solitaire_envs import Deal, Game, check_deals
from solitaire_envs.support.checks import flag, is_integer, whole_number

_MOST_AT_ONCE = 1000


def bench(
    env_id: str,
    agents: Sequence[Any] | Mapping[str, Any],
    deals: int | Iterable[Deal] | str | os.PathLike[str] = 1000,
    out: str | os.PathLike[str] | None = None,
    *,
    options: dict[str, Any] | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    winnable: bool = False,
    time_limit: float | None = None,
    retry_errors: bool = False,
    concurrency: int = 1,
    token_budget: int | TokenBudget | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Summary:
    """Have each agent play each deal once, and compare them.

    `agents` are what `make_agent` takes, in a list or by label. `deals` is a count (deals 0, 1,
    2, …), a list, or a file. With `out`, records and reports go to that folder, and only the games
    that it lacks are played. `winnable` also runs the solver. A game that takes more than
    `time_limit` seconds is lost. `retry_errors` plays stored games that ended in an error again.
    `concurrency` games are played at once in this process, and chat agents stop once they have
    spent `token_budget` tokens. `on_progress` is given the games finished and their total.
    """
    variant = Variant.named(env_id, options)
    seed, workers = whole_number("seed", seed, 0), _check_workers(jobs, scheduler, time_limit)
    concurrency = whole_number("concurrency", concurrency, 1, _MOST_AT_ONCE)
    workers = workers._replace(concurrency=concurrency, tokens=TokenBudget.of(token_budget))
    for name in variant.options.keys() & {"deals", "render_mode"}:
        raise ValueError(f"{name} is not an option for a benchmark")
    if flag("retry_errors", retry_errors) and out is None:
        raise ValueError("--retry-errors plays stored games again, so it needs their --out folder")
    game = unwrap(variant.make()).game
    (sources, lineup), chosen = entrants_of(agents, variant), deals_of(deals, game)
    setup = Setup(uuid.uuid4().hex, *variant, seed, sources)
    with ExitStack() as stack:
        stack.callback(setup.forget)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        folder, home = folder.absolute(), Path.cwd()
        stack.callback(os.chdir, home)  # an agent may wander off
        made = {label: setup.prepare(Task(label, [])) for label in sources}
        os.chdir(home)
        warn_of_other_observations(made, game)
        warn_of_known_deals(sources, game, chosen)
        dispatcher = Dispatcher(setup, made, workers, folder)
        header = new_header(variant.env_id, game, variant.options, chosen, seed)
        store = open_store(stack, folder, header | {"agents": list(sources)}, chosen)
        players: list[str | None] = [*sources, None] if winnable else [*sources]
        stale = _StaleGames(store, players, len(chosen), time_limit, retry_errors)
        marks, checks = dict(store.header["fingerprints"]), {}
        for label in sources:
            check = ReuseCheck(store, dispatcher, label, stale.is_due)
            if note := check.run(stale.is_complete(label)):
                checks[label] = note
            marks[label] = check.marks
        grow(store, header, lineup, marks)
        store.drop(stale.games)
        reused = sum(store.count(label, len(chosen)) for label in sources)
        _play_missing(store, dispatcher, players, chosen, on_progress)
        summary = summarise(store, lineup, len(chosen))
        if out is not None:
            write_outputs(store, summary)
        stops = dispatcher.conversations.stops
        for label, cause in stops.items():
            left = len(chosen) - store.count(label, len(chosen))
            warnings.warn(
                f"{label} has {left:,} of {len(chosen):,} games unplayed, as {cause}; with --out, "
                "the same command carries on",
                stacklevel=2,
            )
    return dataclasses.replace(summary, reused=reused, reuse_checks=checks, unplayed=stops)


class _StaleGames:
    """The stored games, among the first `deals`, that this call must play again."""

    def __init__(
        self,
        store: RecordStore,
        players: list[str | None],
        deals: int,
        time_limit: float | None,
        retry_errors: bool,
    ) -> None:
        self._store, self._deals = store, deals
        self._limit, self._retries = time_limit or math.inf, retry_errors
        self.games: list[tuple[str | None, int]] = []
        for player in filter(store.count, players):
            slow = 0
            for record in store.games(player, deals):
                if self.is_due(record):
                    self.games.append((player, record.number))
                slow += record.result == "won" and record.seconds > self._limit
            if slow:
                warnings.warn(
                    f"{slow:,} of {player}'s stored wins took longer than this time limit, which "
                    "applies only to new games",
                    stacklevel=3,
                )

    def is_due(self, record: Record) -> bool:
        if record.message.startswith(TIMED_OUT) and round(self._limit, 6) > round(
            record.seconds, 6
        ):
            return True
        is_lost_verdict = record.agent is None and bool(record.message)
        return self._retries and (record.result == "error" or is_lost_verdict)

    def is_complete(self, label: str) -> bool:
        has_all = self._store.count(label, self._deals) == self._deals
        return has_all and all(player != label for player, _ in self.games)


def _play_missing(
    store: RecordStore,
    dispatcher: Dispatcher,
    players: list[str | None],
    deals: Sequence[Deal],
    on_progress: Callable[[int, int], None] | None,
) -> None:
    def missing(player: str | None) -> Iterator[Place]:
        return ((number, deals[number]) for number in store.missing(player, len(deals)))

    total = len(players) * len(deals)
    done = sum(store.count(player, len(deals)) for player in players)
    if done == total:
        return
    live = [label for label, source in dispatcher.setup.sources.items() if source.kind == "live"]
    before = set(file_marks() if live else ())
    with closing(dispatcher.play({player: missing(player) for player in players})) as results:
        for played in results:
            store.add(played)
            done += len(played)
            if on_progress:
                on_progress(done, total)
    if live:  # their files include those that they imported only as they played
        marks, later = store.header["fingerprints"], sorted(set(file_marks()) - before)
        grown = {label: list(dict.fromkeys(marks[label] + later)) for label in live if marks[label]}
        store.update(fingerprints=marks | grown)


def _check_workers(jobs: int, scheduler: str | None, time_limit: Any) -> Workers:
    check_workers(jobs, scheduler)
    if time_limit is not None:
        if not isinstance(time_limit, int | float) or not 0 < time_limit < math.inf:
            raise ValueError(f"time_limit is a positive number of seconds, not {time_limit!r:.40}")
        if scheduler:
            raise ValueError("a time limit needs local workers: give jobs, not a scheduler")
    return Workers(jobs, scheduler, time_limit)


def deals_of(deals: Any, game: Game) -> Sequence[Deal]:
    if is_integer(deals):
        return range(whole_number("the number of deals", deals, 1, MOST_DEALS))
    return check_deals(deals, game)


def new_header(
    env_id: str, game: Game, options: dict[str, Any], deals: Sequence[Deal], seed: int
) -> dict[str, Any]:
    return {
        "env_id": env_id,
        "options": game.options | {k: v for k, v in options.items() if k not in game.options},
        "agents": [],
        "deals": len(deals),
        "deal_set": describe_deals(deals),
        "seed": seed,
        "package_version": package_version(),
    }


def open_store(
    stack: ExitStack,
    folder: Path,
    header: dict[str, Any],
    deals: Sequence[Deal],
    replay: bool = True,
) -> RecordStore:
    """Locked until `stack` closes."""
    if not is_empty_folder(folder) and not (folder / GAMES).exists():
        raise ValueError(f"{folder} holds other files than a benchmark: choose another --out")
    stack.enter_context(locked_folder(folder))
    return stack.enter_context(closing(RecordStore(folder / GAMES, header, deals, replay)))


def grow(
    store: RecordStore,
    wanted: dict[str, Any],
    lineup: Lineup,
    fingerprints: dict[str, list[str]],
) -> None:
    """Make room for more agents and more deals. A group is made of the runs last given."""
    stored = store.header
    for label, seeds in lineup.items():
        if label in (stored["groups"] if seeds is None else stored["agents"]):
            raise ValueError(
                f"{label} has changed between a group and one agent: give it a new label"
            )
    labels = [name for label in lineup for name in runs_of(lineup, label)]
    groups = {label: seeds for label, seeds in lineup.items() if seeds}
    longest = max(stored, wanted, key=lambda header: header["deals"])
    store.update(
        agents=list(dict.fromkeys([*stored["agents"], *labels])),
        groups=stored["groups"] | groups,
        fingerprints=fingerprints,
        deals=longest["deals"],
        deal_set=longest["deal_set"],
        package_version=wanted["package_version"],
    )
