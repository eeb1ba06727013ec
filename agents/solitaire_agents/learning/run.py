"""Starting and resuming a training run, or a group of them."""

import functools
import os
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from solitaire_agents.learning import plans
from solitaire_agents.learning.folder import CONFIG, Plan, read_plan, write_plan
from solitaire_agents.learning.results import Run
from solitaire_agents.learning.settings import check_names, checked, read_settings_file
from solitaire_agents.learning.trainer import Status, Trainer
from solitaire_agents.support import groups
from solitaire_agents.support.environments import full_id
from solitaire_agents.support.folders import is_vacant, occupy
from solitaire_agents.support.parallel import check_workers, run_tasks
from solitaire_envs import Deal
from solitaire_envs.registry import default_id

_WORKER_WAIT = 60  # seconds for a worker of a killed group to let go of its run


def train(
    out: str | os.PathLike[str],
    env_id: str | None = None,
    *,
    options: dict[str, Any] | None = None,
    deals: list[Deal] | str | os.PathLike[str] | None = None,
    config: str | os.PathLike[str] | None = None,
    resume: bool = False,
    device: str = "auto",
    on_progress: Callable[[Status], None] | None = None,
    seeds: Iterable[int] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    **settings: Any,
) -> Run:
    """Train into the folder `out`, which `make_agent` and `bench` then accept.

    `settings` override the TOML file `config`, which overrides the game's preset. A resumed run
    keeps its own: only `steps` may grow. `seeds` makes a group of runs, on `jobs` processes or a
    Dask `scheduler`.
    """
    folder, show = Path(out), on_progress or (lambda status: None)
    settings = (read_settings_file(config) if config else {}) | settings
    check_names(settings)
    check_workers(jobs, scheduler)
    env_id = None if env_id is None else full_id(env_id)
    resuming = resume and not (folder.is_dir() and is_vacant(folder))
    wanted = None if seeds is None else groups.check_seeds(seeds)
    if resuming and groups.is_group(folder):
        wanted = list(dict.fromkeys([*groups.read_seeds(folder), *(wanted or ())]))
    elif resuming and wanted and (folder / CONFIG).exists():
        raise ValueError(f"{folder} holds one run, and not a group: choose another --out")
    if wanted and "seed" in settings:
        raise ValueError("give either seed or seeds, not both")
    if not wanted and (jobs > 1 or scheduler):
        raise ValueError("jobs and a scheduler share out --seeds; one run takes --set threads=N")
    if resuming and not (wanted and not (folder / CONFIG).exists()):
        plan = plans.continued(read_plan(folder), env_id, options, deals, settings)
    else:
        plan = plans.new_plan(env_id or default_id("train"), options or {}, deals, settings)
        if not (resuming and groups.is_group(folder)):
            _refuse_if_taken(folder)
    plans.check_playable(plan, device)
    with occupy(folder):
        if not resume:
            _refuse_if_taken(folder)  # again, now that no other process can take it
        if wanted:
            groups.write_seeds(folder, wanted)
            write_plan(folder, plan)
            _train_group(folder, plan, wanted, device, show, (jobs, scheduler))
        else:
            _train_one(folder, plan, device, show)
    return Run(folder)


def _refuse_if_taken(folder: Path) -> None:
    if not is_vacant(folder):
        raise ValueError(f"{folder} is not empty: carry on with --resume, or choose another --out")


def _train_one(folder: Path, plan: Plan, device: str, show: Callable[[Status], None]) -> None:
    if not (folder / CONFIG).exists():
        write_plan(folder, plan)
    trainer = Trainer(folder, plan, device, show)
    write_plan(folder, plan)  # a raised `steps` is kept once the checkpoint has loaded
    trainer.run()


def _train_group(
    folder: Path,
    plan: Plan,
    seeds: list[int],
    device: str,
    show: Callable[[Status], None],
    workers: tuple[int, str | None],
) -> None:
    each, finished = plan.settings.imitated + plan.settings.steps, 0

    def report(status: Status) -> None:
        show(status._replace(steps=finished * each + status.steps, total=len(seeds) * each))

    here = report if workers == (1, None) else None
    work = functools.partial(_train_member, folder.absolute(), plan, device, here, Path.cwd())
    with closing(run_tasks(work, seeds, *workers)) as results:
        for seed in results:
            if not (groups.member(folder, seed) / CONFIG).exists():
                raise ValueError(
                    f"seed {seed} is not in {folder}: the workers must share that folder"
                )
            finished += 1
            report(Status("learning", 0, each, None))


def _train_member(
    group: Path,
    plan: Plan,
    device: str,
    show: Callable[[Status], None] | None,
    home: Path,
    seed: int,
) -> int:
    settings: dict[str, Any] = plan.settings.as_dict() | {"seed": seed}
    if plan.settings.init and (home / plan.settings.init).exists():
        settings["init"] = str(home / plan.settings.init)
    command = plan.command.replace(f"--seed {plan.settings.seed}", f"--seed {seed}", 1)
    own = plan._replace(run_id=f"{plan.run_id}-{seed}", settings=checked(settings), command=command)
    folder = groups.member(group, seed)
    with occupy(folder, _WORKER_WAIT):
        if (folder / CONFIG).exists():  # the group may have moved since
            init = read_plan(folder).settings.init
            own = own._replace(settings=checked(settings | {"init": init}))
        _train_one(folder, own, device, show or (lambda status: None))
    return seed
