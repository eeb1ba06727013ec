"""Training several runs, here or on workers: the seeds of a group, or the tasks of the suite."""

import functools
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from solitaire_agents.learning.algorithm import Resources
from solitaire_agents.learning.folder import CONFIG, LATEST, read_plan, write_plan
from solitaire_agents.learning.logs import Row
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.trainer import Callbacks, Status, Trainer
from solitaire_agents.network.catalog import BEST
from solitaire_agents.support import groups
from solitaire_agents.support.folders import locked_folder
from solitaire_agents.support.parallel import run_tasks
from solitaire_envs.support.files import atomic_writer

_WORKER_WAIT = 60  # seconds for a worker of a killed group to let go of its run

Files = dict[str, bytes]
"""By their paths within a run folder."""


class Member(NamedTuple):
    folder: Path
    plan: Plan

    @property
    def steps(self) -> int:
        return self.plan.settings.imitated + self.plan.settings.learned

    def with_seed(self, seed: int) -> "Member":
        """The run for one seed of the group that this is."""
        plan = self.plan
        own = plan._replace(
            run_id=f"{plan.run_id}-{seed}",
            settings=plan.settings.checked(plan.settings.as_dict() | {"seed": seed}),
            command=plan.command.replace(f"--seed {plan.settings.seed}", f"--seed {seed}", 1),
        )
        return Member(groups.member(self.folder, seed), own)

    def anywhere(self) -> "Member":
        """The same for a worker in any folder."""
        settings, init = self.plan.settings, self.plan.settings.init
        if init and Path(init).exists():
            settings = settings.checked(settings.as_dict() | {"init": str(Path(init).absolute())})
        return Member(self.folder.absolute(), self.plan._replace(settings=settings))


def train_one(member: Member, resources: Resources, callbacks: Callbacks) -> None:
    """The caller has locked the folder."""
    folder, plan = member
    if not (folder / CONFIG).exists():
        write_plan(folder, plan)
    trainer = Trainer(folder, plan, resources, callbacks)
    write_plan(folder, plan)  # a raised `steps` is kept once the checkpoint has loaded
    trainer.run()


def train_all(members: list[Member], resources: Resources, callbacks: Callbacks) -> None:
    members = [member.anywhere() for member in members]
    total, finished = sum(member.steps for member in members), 0

    def report(status: Status) -> None:
        callbacks.on_progress(status._replace(steps=finished + status.steps, total=total))

    for member in members:  # by this file, a worker knows that it sees our folder
        if not (member.folder / CONFIG).exists():
            member.folder.mkdir(parents=True, exist_ok=True)
            write_plan(*member)
    here = Callbacks() if resources.has_workers else callbacks._replace(on_progress=report)
    work = functools.partial(_train_member, members, resources.device, here)
    tasks = (
        (number, _read(member.folder, [LATEST, BEST]) if resources.scheduler else None)
        for number, member in enumerate(members)
    )
    with closing(run_tasks(work, tasks, resources.jobs, resources.scheduler)) as results:
        for number, files in results:
            if files:
                with locked_folder(members[number].folder):
                    _write(members[number].folder, files)
            finished += members[number].steps
            report(Status("learning", 0, 0, None))


def _train_member(
    members: list[Member], device: str, callbacks: Callbacks, task: tuple[int, Files | None]
) -> tuple[int, Files]:
    """A worker that cannot see the run's folder trains in one of its own, and sends it back."""
    number, checkpoint = task
    folder, plan = members[number]

    def on_checkpoint(row: Row) -> None:
        callbacks.on_checkpoint(row | {"env_id": plan.env_id, "seed": plan.settings.seed})

    own = callbacks._replace(on_checkpoint=on_checkpoint)
    if checkpoint is None or _is_shared(members[number]):
        with locked_folder(folder, _WORKER_WAIT):
            train_one(members[number], Resources(device), own)
        return number, {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write(folder, checkpoint)
        train_one(Member(folder, plan), Resources(device), own)
        return number, _read(folder, [p.relative_to(folder).as_posix() for p in folder.rglob("*")])


def _is_shared(member: Member) -> bool:
    member.plan.make_env()  # imports the module of a user's game
    is_there = (member.folder / CONFIG).exists()
    return is_there and read_plan(member.folder).run_id == member.plan.run_id


def _read(folder: Path, names: list[str]) -> Files:
    return {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}


def _write(folder: Path, files: Files) -> None:
    # The checkpoint first, since the rest can be made again from it.
    for name in sorted(files, key=lambda name: name != LATEST):
        (folder / name).parent.mkdir(exist_ok=True)
        with atomic_writer(folder / name) as file:
            file.write(files[name])
