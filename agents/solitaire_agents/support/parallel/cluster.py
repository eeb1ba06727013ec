"""Workers on a Dask cluster, which may come and go."""

import logging
import queue
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import cloudpickle

from solitaire_agents.support.parallel.processes import Lost

T = TypeVar("T")
R = TypeVar("R")

ENDED_WORKERS = "it ended every Dask worker that took it"
_CONNECT_SECONDS = 10


def on_cluster(
    function: Callable[[T], R], draw: Callable[[], T | None], address: str
) -> Generator[R | Lost, None, None]:
    """Results as they finish. `draw` gives a task, or None if it has none for now."""
    from distributed import KilledWorker

    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    running: dict[Any, T] = {}
    # Dask blames every task that a dying worker held, so each is tried again on its own.
    suspects: list[T] = []
    on_trial = False

    def submit(task: T) -> None:
        with _reachable(address):
            future = client.submit(_attempt, work, task, pure=False)
            future.add_done_callback(finished.put)
        running[future] = task

    with _client(address) as client:
        with _reachable(address):
            # A task, unlike scattered data, is made again when the worker that holds it dies.
            work = client.submit(bytes, cloudpickle.dumps(function), pure=False)
        while True:
            if not running:
                on_trial = bool(suspects)
                if on_trial:
                    submit(suspects.pop())
            if not on_trial and not suspects:
                with _reachable(address):
                    room = 2 * max(1, sum(client.nthreads().values()))
                while len(running) < room and (task := draw()) is not None:
                    submit(task)
            if not running:
                return
            with _reachable(address):
                future = _next_finished(finished, client)
                task = running.pop(future)
                killed = isinstance(future.exception(), KilledWorker)
                result, error = (None, None) if killed else future.result()
            if error is not None:
                raise error
            if not killed:
                yield result  # type: ignore[misc]
            elif on_trial:
                yield Lost(task, ENDED_WORKERS)
            else:
                suspects.append(task)


def _attempt(work: bytes, task: Any) -> tuple[Any, Exception | None]:
    """Keeps a task's own error apart from the cluster's."""
    try:
        return cloudpickle.loads(work)(task), None
    except Exception as error:
        return None, error


def _next_finished(finished: "queue.SimpleQueue[Any]", client: Any) -> Any:
    while client.status == "running":
        with suppress(queue.Empty):
            return finished.get(timeout=0.2)
    raise ConnectionError


@contextmanager
def _reachable(address: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Dask has a dozen ways to say this
        raise ConnectionError(f"the Dask cluster at {address} closed, or was lost") from error


@contextmanager
def _client(address: str) -> Iterator[Any]:
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    # It would log a traceback for what is then raised.
    log = logging.getLogger("distributed.client")
    disabled, log.disabled = log.disabled, True
    try:
        yield client
    finally:
        with suppress(TimeoutError):
            client.close(timeout=2)
        log.disabled = disabled
