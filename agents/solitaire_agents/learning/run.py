"""Starting and resuming a training run, a group of runs, or a run for each task of the suite."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from solitaire_agents.learning import arguments
from solitaire_agents.learning.algorithm import Resources
from solitaire_agents.learning.arguments import Request
from solitaire_agents.learning.folder import CONFIG, read_plan, write_plan
from solitaire_agents.learning.members import Member, train_all, train_one
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.presets import check_names, read_settings_file
from solitaire_agents.learning.results import Run
from solitaire_agents.learning.trainer import Callbacks, Status
from solitaire_agents.players import modules
from solitaire_agents.support import groups, suites
from solitaire_agents.support.environments import full_id
from solitaire_agents.support.folders import is_empty_folder, locked_folder
from solitaire_agents.support.parallel import check_workers
from solitaire_envs import Deal
from solitaire_envs.registry import default_id


class _Target(NamedTuple):
    """A run's folder or, with seeds, a group's."""

    folder: Path
    plan: Plan
    seeds: list[int] | None

    @property
    def members(self) -> list[Member]:
        whole = Member(self.folder, self.plan)
        return [whole.with_seed(seed) for seed in self.seeds] if self.seeds else [whole]


def train(
    out: str | os.PathLike[str],
    env_id: str | None = None,
    *,
    options: dict[str, Any] | None = None,
    deals: int | list[Deal] | str | os.PathLike[str] | None = None,
    config: str | os.PathLike[str] | None = None,
    resume: bool = False,
    device: str = "auto",
    on_progress: Callable[[Status], None] | None = None,
    on_checkpoint: Callable[[dict[str, Any]], None] | None = None,
    seeds: Iterable[int] | None = None,
    suite: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
    **settings: Any,
) -> Run:
    """Train into the folder `out`, which `make_agent` and `bench` then accept.

    `settings` override the TOML file `config`, which overrides the game's presets. `policy` may be
    a torch module's class. A resumed run keeps its settings: only `steps` may grow. `seeds` makes
    a group of runs, and `suite` one run for each task, on `jobs` processes or a Dask `scheduler`.

    `on_checkpoint` is given each new row of the history, once it is saved. It may raise to stop.
    """
    folder, resources = Path(out), Resources(device, jobs, scheduler)
    settings = (read_settings_file(config) if config else {}) | settings
    check_names(settings)
    check_workers(jobs, scheduler)
    request = Request.of(
        None if env_id is None else full_id(env_id), options or {}, deals, settings
    )
    wanted = None if seeds is None else groups.check_seeds(seeds)
    suite = suite or (resume and env_id is None and suites.is_suite(folder))
    if suite:
        targets = _suite_targets(folder, request, wanted, resume)
    else:
        targets = [_target(folder, request, wanted, resume)]
    is_one_run = not suite and not targets[0].seeds
    if on_checkpoint and resources.has_workers and not is_one_run:
        raise ValueError("on_checkpoint cannot see runs in other processes: leave out jobs")
    for _, plan, _ in targets:
        arguments.check(plan, resources, not is_one_run)
        if plan.module is not None:
            modules.remember(plan.run_id, plan.module)
    given = {"on_progress": on_progress, "on_checkpoint": on_checkpoint}
    callbacks = Callbacks(**{name: call for name, call in given.items() if call})  # type: ignore[arg-type]
    with locked_folder(folder):
        if not resume:
            _refuse_if_taken(folder)  # again, now that no other process can take it
        if is_one_run:
            train_one(targets[0].members[0], resources, callbacks)
        else:
            for target in targets:
                _write(target)
            members = [member for target in targets for member in target.members]
            train_all(members, resources, callbacks)
    return Run(folder)


def _target(folder: Path, request: Request, seeds: list[int] | None, resume: bool) -> _Target:
    resuming = resume and not (folder.is_dir() and is_empty_folder(folder))
    is_group, has_plan = resuming and groups.is_group(folder), (folder / CONFIG).exists()
    if is_group:
        seeds = list(dict.fromkeys([*groups.read_seeds(folder), *(seeds or ())]))
    elif resuming and seeds and has_plan:
        raise ValueError(f"{folder} holds one run, and not a group: choose another --out")
    if seeds and "seed" in request.settings:
        raise ValueError("give either seed or seeds, not both")
    if resuming and (has_plan or not seeds):
        return _Target(folder, arguments.continued(read_plan(folder), request), seeds)
    plan = arguments.new_plan(request.env_id or default_id("train"), request)
    if not is_group:
        _refuse_if_taken(folder)
    return _Target(folder, plan, seeds)


def _suite_targets(
    folder: Path, request: Request, seeds: list[int] | None, resume: bool
) -> list[_Target]:
    if request.env_id is not None or request.deals is not None:
        raise ValueError("the suite has its own games, so it takes no --env and no --deals")
    tasks = {full_id(task): suites.task_folder(folder, task) for task in suites.TASKS}
    if not (resume and any(path.is_dir() for path in tasks.values())):
        _refuse_if_taken(folder)
    targets = [
        _target(path, request._replace(env_id=env_id), seeds, resume and path.is_dir())
        for env_id, path in tasks.items()
    ]
    # A kill in the first instant may leave some tasks without their configurations.
    started = [target for target in targets if (target.folder / CONFIG).exists()]
    if 0 < len(started) < len(targets):
        _, then, its_seeds = started[0]
        now = arguments.new_plan(then.env_id, request)
        if (now.settings, now.options, seeds) != (then.settings, then.options, its_seeds):
            raise ValueError(f"{folder} lacks some tasks: give the flags that started it again")
    return targets


def _write(target: _Target) -> None:
    target.folder.mkdir(exist_ok=True)
    if target.seeds:
        groups.write_seeds(target.folder, target.seeds)
    write_plan(target.folder, target.plan)


def _refuse_if_taken(folder: Path) -> None:
    if not is_empty_folder(folder):
        raise ValueError(f"{folder} is not empty: carry on with --resume, or choose another --out")
