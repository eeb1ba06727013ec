"""Playing the suite, from wherever it was left."""

import dataclasses
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from solitaire_agents.benchmark.conversations import TokenBudget
from solitaire_agents.benchmark.entrants import entrants_of
from solitaire_agents.benchmark.records import GAMES, MOST_DEALS, runs_of
from solitaire_agents.benchmark.run import bench
from solitaire_agents.benchmark.suites.outputs import write_outputs
from solitaire_agents.benchmark.suites.scoring import SUITE_VERSION, SuiteResult, read_suite
from solitaire_agents.players.catalog import label_agents, maker_of
from solitaire_agents.support.environments import Variant, full_id, short_id
from solitaire_agents.support.folders import is_empty_folder, locked_folder
from solitaire_agents.support.suites import TASKS, task_folder
from solitaire_envs.support.checks import whole_number


def suite(
    agents: Sequence[Any] | Mapping[str, Any],
    deals: int = 1000,
    out: str | os.PathLike[str] | None = None,
    *,
    on_progress: Callable[[int, int], None] | None = None,
    **playing: Any,
) -> SuiteResult:
    """Have each agent play deals 0 to `deals` - 1 of each of the suite's tasks, and score it.

    An agent is anything that `bench` takes, a folder from `train --suite`, or a dict with an agent
    for each task's id. `playing` holds `bench`'s settings, such as `seed`, `jobs` and `scheduler`.
    With `out`, each task's benchmark is kept there, and only the games that it lacks are played.
    """
    deals, labelled = (
        whole_number("the number of deals", deals, 1, MOST_DEALS),
        label_agents(agents),
    )
    if playing.get("options"):
        raise ValueError("the suite's tasks are fixed, so it takes no options")
    if playing.get("retry_errors") and out is None:
        raise ValueError("--retry-errors plays stored games again, so it needs their --out folder")
    playing["token_budget"] = TokenBudget.of(playing.get("token_budget"))  # one for all tasks
    by_label = {label: _by_task(label, agent) for label, agent in labelled.items()}
    by_task = {task: {label: own[task] for label, own in by_label.items()} for task in TASKS}
    _check_agents(by_task)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        folder = folder.absolute()
        _check_folder(folder)
        stack.enter_context(locked_folder(folder))
        reused, checks = 0, dict[str, str]()
        for index, task in enumerate(TASKS):
            show = partial(_show, on_progress, index) if on_progress else None
            summary = bench(
                task, by_task[task], deals, task_folder(folder, task), on_progress=show, **playing
            )
            if summary.unplayed:
                return SuiteResult(SUITE_VERSION, [], [], unplayed=summary.unplayed)
            reused += summary.reused
            checks |= {f"{label} in {task}": note for label, note in summary.reuse_checks.items()}
        if out is not None:
            write_outputs(folder, read_suite(folder))
        result = read_suite(folder, list(labelled), deals)
    return dataclasses.replace(result, reused=reused, reuse_checks=checks)


def _show(on_progress: Callable[[int, int], None], index: int, done: int, total: int) -> None:
    on_progress(index * total + done, len(TASKS) * total)


def _by_task(label: str, agent: Any) -> dict[str, Any]:
    if not isinstance(agent, Mapping):
        return dict.fromkeys(TASKS, agent)
    own = {short_id(full_id(name)): each for name, each in agent.items()}
    if odd := sorted(own.keys() ^ TASKS.keys()):
        fault = "is not a task of the suite" if odd[0] in own else "has no agent"
        raise ValueError(f"{label} needs one agent for each task, and {odd[0]} {fault}")
    return own


def _check_agents(by_task: dict[str, dict[str, Any]]) -> None:
    """Find a missing or misfitting run now, and not after hours of play."""
    runs: dict[str, int] = {}
    for task, agents in by_task.items():
        variant = Variant.named(task)
        try:
            sources, lineup = entrants_of(agents, variant)
            for source in sources.values():
                if source.kind != "built-in":
                    maker_of(source, variant.make())(0)
        except ValueError as error:
            raise ValueError(f"in {task}: {error}") from error
        for label in lineup:
            count = len(runs_of(lineup, label))
            if runs.setdefault(label, count) != count:
                raise ValueError(
                    f"{label} needs as many seeds in every task, but has {count} in {task} and "
                    f"{runs[label]} in {next(iter(TASKS))}"
                )


def _check_folder(folder: Path) -> None:
    tasks = [task_folder(folder, task) for task in TASKS]
    has_begun = any(
        (task / GAMES).exists() or (task.is_dir() and is_empty_folder(task)) for task in tasks
    )
    if not has_begun and not is_empty_folder(folder):
        raise ValueError(f"{folder} holds other files than a suite's results: choose another --out")
