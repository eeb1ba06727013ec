"""Local workers that may crash or hang, and never outlive their parent.

`concurrent.futures` cannot say which task killed a worker, and cannot end one worker alone. Pebble
can, but it waits for ever on a task that ends its process with status 0.
"""

import ctypes
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import cloudpickle

from solitaire_agents.support.blame import describe

T = TypeVar("T")
R = TypeVar("R")

ENDED, TIMED_OUT = "its process ended with", "it ran past the time limit"
"""How the cause of a loss begins."""
_READY, _STARTED, _DONE, _RAISED = range(4)
_PR_SET_PDEATHSIG = 1
_KILLED = -9
_PARTING_SECONDS = 5


class Lost(NamedTuple):
    """A task whose worker died."""

    task: Any
    cause: str
    timed_out: bool = False
    from_outside: bool = False
    """Whether a person or the system may have killed the worker, and not the task."""


def in_processes(
    function: Callable[[T], R],
    draw: Callable[[], T | None],
    jobs: int,
    time_limit: float | None = None,
    prepare: Callable[[T], object] | None = None,
    with_main: bool = True,
) -> Generator[R | Lost, None, None]:
    """Results as they finish. `draw` gives a task, or None if it has none for now.

    A task's `time_limit` runs from the end of `prepare(task)`. Workers import the main script,
    as `multiprocessing` has them do, unless `with_main` is false.
    """
    work = cloudpickle.dumps((function, prepare))
    idle: list[_Worker] = []
    busy: list[_Worker] = []
    try:
        while True:
            while len(busy) < jobs and (task := draw()) is not None:
                busy.append(idle.pop() if idle else _Worker(work, with_main))
                busy[-1].give(task)
            if not busy:
                break
            # A worker's own children may keep its pipe open, so a death is also looked for.
            soonest = min(worker.deadline for worker in busy) - time.monotonic()
            wait([worker.pipe for worker in busy], max(0, min(soonest, 1)))
            for worker in list(busy):
                for outcome in worker.collect(time_limit):
                    busy.remove(worker)
                    if not isinstance(outcome, Lost):
                        idle.append(worker)
                    yield outcome
        for worker in idle:
            worker.pipe.close()  # it then leaves in good order, and flushes what it printed
        for worker in idle:
            worker.process.join(_PARTING_SECONDS)
    finally:
        for worker in idle + busy:
            worker.kill()


@contextmanager
def _starting(with_main: bool) -> Iterator[None]:
    """A worker inherits a blocked Ctrl-C, which would else raise in it while it still imports."""
    main, can_block = sys.modules["__main__"], sys.platform != "win32"
    if can_block:
        resource_tracker.ensure_running()  # starting it unblocks signals
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        sys.modules["__main__"] = main if with_main else ModuleType("__main__")
        yield
    finally:
        sys.modules["__main__"] = main
        if can_block:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


class _Worker:
    def __init__(self, work: bytes, with_main: bool) -> None:
        context = multiprocessing.get_context("spawn")  # forking is unsafe beside threads
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,))
        with _starting(with_main):
            self.process.start()
        theirs.close()
        self.deadline = math.inf
        self._work: bytes | None = work
        self._task: Any = None

    def give(self, task: Any) -> None:
        self._task, self.deadline = task, math.inf
        if self._work is None:
            with suppress(OSError):  # `collect` reports the death
                self.pipe.send_bytes(cloudpickle.dumps(task))

    def collect(self, time_limit: float | None) -> list[Any]:
        """The task's result or its loss, if there is one yet."""
        alive = self.process.is_alive()
        while True:
            try:
                if not self.pipe.poll():
                    break
                kind, value = self.pipe.recv()
                if kind == _READY and self._work:
                    self.pipe.send_bytes(self._work)
                    self._work = None
                    self.give(self._task)
            except (EOFError, OSError):
                return [self._death()]
            if kind == _STARTED and time_limit:
                self.deadline = time.monotonic() + time_limit
            elif kind == _DONE:
                return [value]
            elif kind == _RAISED:
                raise value
        if not alive:
            return [self._death()]
        if time.monotonic() < self.deadline:
            return []
        self.kill()
        return [Lost(self._task, f"{TIMED_OUT} of {time_limit:g} s", timed_out=True)]

    def _death(self) -> Lost:
        self.process.join(_PARTING_SECONDS)
        self.kill()
        code = self.process.exitcode or 0
        if self._work is not None and code >= 0:
            raise ChildProcessError(
                "a worker process could not start: a script that uses workers must keep its own "
                'work under `if __name__ == "__main__":`'
            )
        how = f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit status {code}"
        return Lost(self._task, f"{ENDED} {how}", from_outside=code == _KILLED)

    def kill(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on
    _die_with_the_parent()
    with suppress(EOFError, ConnectionError):
        pipe.send((_READY, None))
        work, function, prepare = pipe.recv_bytes(), None, None
        while True:
            message = pipe.recv_bytes()
            try:
                if function is None:
                    function, prepare = cloudpickle.loads(work)
                task = cloudpickle.loads(message)
                if prepare:
                    prepare(task)
                pipe.send((_STARTED, None))
                reply = (_DONE, function(task))
            except Exception as error:
                reply = (_RAISED, _sendable(error))
            pipe.send(reply)


def _sendable(error: Exception) -> Exception:
    try:
        cloudpickle.loads(cloudpickle.dumps(error))
    except Exception:
        return ChildProcessError(describe(error))
    return error


def _die_with_the_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":  # unlike the thread, this works while C code holds the GIL
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
