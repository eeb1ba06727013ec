"""Workers on a Dask cluster, which may come and go."""

import logging
import queue
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import cloudpickle

from solitaire_agents.support.blame import describe
from solitaire_agents.support.environments import package_version
from solitaire_agents.support.parallel.processes import Lost

T = TypeVar("T")
R = TypeVar("R")

ENDED_WORKERS = "it ended every Dask worker that took it"
_CONNECT_SECONDS = 10
_QUIET_SECONDS = 3


def on_cluster(
    function: Callable[[T], R], draw: Callable[[], T | None], address: str
) -> Generator[R | Lost, None, None]:
    """Results as they finish. `draw` gives a task, or None if it has none for now."""
    from distributed import KilledWorker

    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    running: dict[Any, T] = {}
    # Dask blames every task that a dying worker held, so each is tried again on its own.
    suspects: list[T] = []
    on_trial, attempt = False, _attempter(package_version())

    def submit(task: T) -> None:
        with _reachable(address):
            future = client.submit(attempt, work, cloudpickle.dumps(task), pure=False)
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
            future = _next_finished(finished, client, address)
            with _reachable(address):
                task = running.pop(future)
                killed = isinstance(future.exception(), KilledWorker)
                result, error = (None, None) if killed else future.result()
            if isinstance(error, ModuleNotFoundError):
                raise ModuleNotFoundError(
                    f"a Dask worker lacks the module {error.name}: install solitaire-rl, and all "
                    "that the work needs, on every worker",
                    name=error.name,
                ) from error
            if error is not None:
                raise error
            if not killed:
                yield cloudpickle.loads(result)
            elif on_trial:
                yield Lost(task, ENDED_WORKERS)
            else:
                suspects.append(task)


def _attempter(release: str) -> Callable[[bytes, bytes], tuple[Any, Exception | None]]:
    """What a worker runs. It keeps a task's own error apart from the cluster's.

    An inner function travels as code, so a worker or a scheduler without this package can load it.
    """

    def attempt(work: bytes, task: bytes) -> tuple[Any, Exception | None]:
        from importlib import import_module, metadata

        try:
            import_module("solitaire_agents")
            if (own := metadata.version("solitaire-rl")) != release:
                raise ValueError(
                    f"a Dask worker has solitaire-rl {own}, and this process has {release}: "
                    "install the same release everywhere"
                )
            return cloudpickle.dumps(cloudpickle.loads(work)(cloudpickle.loads(task))), None
        except Exception as error:
            return None, error

    return attempt


def _next_finished(finished: "queue.SimpleQueue[Any]", client: Any, address: str) -> Any:
    """Workers may be waiting in a cluster's queue, so having none is only worth a warning."""
    asked, has_warned = time.monotonic(), False
    while client.status == "running":
        with suppress(queue.Empty):
            return finished.get(timeout=0.2)
        if not has_warned and time.monotonic() > asked + _QUIET_SECONDS:
            with _reachable(address):
                asked, has_warned = time.monotonic(), not client.nthreads()
            if has_warned:
                message = f"the Dask cluster at {address} has no workers: waiting for one to join"
                warnings.warn(message, stacklevel=2)
    raise ConnectionError(f"the Dask cluster at {address} closed, or was lost")


@contextmanager
def _reachable(address: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Dask has a dozen ways to say this
        lost = f"the Dask cluster at {address} closed, or was lost"
        raise ConnectionError(f"{lost} ({describe(error)})") from error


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
