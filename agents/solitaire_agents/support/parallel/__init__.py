"""Running tasks here, in local processes, or on a Dask cluster."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from typing import TypeVar

from solitaire_agents.support.parallel.cluster import on_cluster
from solitaire_agents.support.parallel.processes import Lost, in_processes
from solitaire_envs.support.checks import whole_number
from solitaire_envs.support.extras import require_extra

T = TypeVar("T")
R = TypeVar("R")


def check_workers(jobs: int, scheduler: str | None) -> None:
    whole_number("jobs", jobs, 1, 1024)
    if scheduler is not None:
        if jobs > 1:
            raise ValueError("give either jobs or a scheduler, not both")
        require_extra("cluster")


def run_tasks(
    function: Callable[[T], R], tasks: Iterable[T], jobs: int = 1, scheduler: str | None = None
) -> Generator[R, None, None]:
    """Results as they finish. Tasks are drawn only as workers need them, so memory stays flat."""
    if jobs == 1 and scheduler is None:
        yield from map(function, tasks)
        return
    waiting = iter(tasks)

    def draw() -> T | None:
        return next(waiting, None)

    results = (
        in_processes(function, draw, jobs)
        if scheduler is None
        else on_cluster(function, draw, scheduler)
    )
    with closing(results):
        for result in results:
            if isinstance(result, Lost):
                raise ChildProcessError(f"a worker process died in a task: {result.cause}")
            yield result


def in_order(function: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Generator[R, None, None]:
    """As `run_tasks`, holding back each result until those before it are out."""
    early: dict[int, R] = {}
    due = 0
    with closing(run_tasks(partial(_numbered, function), enumerate(tasks), jobs)) as results:
        for number, result in results:
            early[number] = result
            while due in early:
                yield early.pop(due)
                due += 1


def _numbered(function: Callable[[T], R], task: tuple[int, T]) -> tuple[int, R]:
    return task[0], function(task[1])
