"""Running a benchmark, from wherever it was left."""

import dataclasses
import json
import math
import os
import tempfile
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from solitaire_agents.benchmark.dispatch import Dispatcher, Workers
from solitaire_agents.benchmark.entrants import admit, entrants_of
from solitaire_agents.benchmark.fingerprints import fingerprint
from solitaire_agents.benchmark.ledger import Ledger, describe_deals
from solitaire_agents.benchmark.playing import Setup, Task, takes_batches
from solitaire_agents.benchmark.records import GAMES, MOST_DEALS
from solitaire_agents.benchmark.report import write_report
from solitaire_agents.benchmark.spreadsheets import write_spreadsheets
from solitaire_agents.benchmark.summary import Summary, summarise
from solitaire_agents.support.environments import full_id, make_env, package_version, unwrap
from solitaire_agents.support.folders import expendable, is_vacant, occupy
from solitaire_agents.support.parallel import check_workers
from solitaire_envs import Deal, Game, check_deals
from solitaire_envs.support.checks import is_integer, whole_number
from solitaire_envs.support.files import write_text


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
    on_progress: Callable[[int, int], None] | None = None,
) -> Summary:
    """Have each agent play each deal once, and compare them.

    `agents` are what `make_agent` takes, in a list or by label. `deals` is a count (deals 0, 1,
    2, …), a list, or a file. With `out`, records and reports go to that folder, and only the games
    that it lacks are played. `winnable` also runs the solver. A game that takes more than
    `time_limit` seconds is lost. `on_progress` is given the games finished and their total.
    """
    env_id, options = full_id(env_id), dict(options or {})
    seed, workers = whole_number("seed", seed, 0), _check_workers(jobs, scheduler, time_limit)
    for name in options.keys() & {"deals", "render_mode"}:
        raise ValueError(f"{name} is not an option for a benchmark")
    game = unwrap(make_env(env_id, options)).game
    (sources, lineup), chosen = entrants_of(agents, game), deals_of(deals, game)
    setup = Setup(uuid.uuid4().hex, env_id, options, seed, sources)
    with ExitStack() as stack:
        stack.callback(setup.forget)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        folder, home = folder.absolute(), Path.cwd()
        stack.callback(os.chdir, home)  # an agent may wander off
        made = {label: setup.prepare(Task(label, [])) for label in sources}
        marks = {label: fingerprint(sources[label], agent) for label, agent in made.items()}
        os.chdir(home)
        header = new_header(env_id, game, options, chosen, seed)
        ledger = open_ledger(stack, folder, header | {"agents": list(sources)}, chosen)
        fingerprints = admit(ledger, setup, marks, len(chosen))
        grow(ledger, header, lineup, fingerprints)
        players = dict[str | None, bool]({label: takes_batches(made[label]) for label in made})
        reused = sum(ledger.count(label, len(chosen)) for label in players)
        try:
            dispatcher = Dispatcher(ledger, setup, game, chosen, workers)
            dispatcher.run(folder, players | ({None: False} if winnable else {}), on_progress)
        finally:
            # What an agent did to itself while it played, such as counting, is no change.
            for label in fingerprints.keys() & made.keys():
                if sources[label].kind in ("code", "live"):
                    after = fingerprint(sources[label], made[label])
                    known = dict.fromkeys([fingerprints[label][0], marks[label], after])
                    fingerprints = fingerprints | {label: list(known)}
            ledger.update(fingerprints=fingerprints)
        comparable = isinstance(chosen, range) and "max_episode_steps" not in options
        summary = summarise(ledger, header, lineup, game, comparable)
        if out is not None:
            with expendable(folder / "summary.json"):
                write_text(folder / "summary.json", json.dumps(summary.as_json(), indent=2) + "\n")
            write_spreadsheets(folder, summary, ledger, list(sources))
            with expendable(folder / "report.html"):
                write_report(folder / "report.html", summary, ledger, game)
    return dataclasses.replace(summary, reused=reused)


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


def open_ledger(
    stack: ExitStack,
    folder: Path,
    header: dict[str, Any],
    deals: Sequence[Deal],
    replay: bool = True,
) -> Ledger:
    """Locked until `stack` closes."""
    if not is_vacant(folder) and not (folder / GAMES).exists():
        raise ValueError(f"{folder} holds other files than a benchmark: choose another --out")
    stack.enter_context(occupy(folder))
    return stack.enter_context(closing(Ledger(folder / GAMES, header, deals, replay)))


def grow(
    ledger: Ledger,
    wanted: dict[str, Any],
    lineup: dict[str, dict[str, str] | None],
    fingerprints: dict[str, list[str]],
) -> None:
    """Make room for more agents and more deals. What the benchmark has already, it keeps."""
    stored = ledger.header
    for label, seeds in lineup.items():
        if label in (stored["groups"] if seeds is None else stored["agents"]):
            raise ValueError(
                f"{label} has changed between a group and one agent: give it a new label"
            )
    labels = [name for label, seeds in lineup.items() for name in (seeds or {"": label}).values()]
    groups = {label: stored["groups"].get(label, {}) | s for label, s in lineup.items() if s}
    longest = max(stored, wanted, key=lambda header: header["deals"])
    ledger.update(
        agents=list(dict.fromkeys([*stored["agents"], *labels])),
        groups=stored["groups"] | groups,
        fingerprints=fingerprints,
        deals=longest["deals"],
        deal_set=longest["deal_set"],
        package_version=wanted["package_version"],
    )
