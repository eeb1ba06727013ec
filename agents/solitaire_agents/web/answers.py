"""Slow answers: worked out on threads, streamed with their progress, dropped if nobody waits."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from typing import Any

import msgspec

from solitaire_agents.support.blame import describe

OnProgress = Callable[[int, int], None]

MOST_AT_ONCE = 4
"""Others wait their turn. With the solver's budget, this bounds the memory in use."""
_PULSE = 0.25  # seconds


class _Abandoned(BaseException):
    """No Exception, so that nothing on the way takes it for a failure."""


class AnswerQueue:
    def __init__(self) -> None:
        self._turns = threading.Semaphore(MOST_AT_ONCE)

    async def lines(self, work: Callable[[OnProgress], Any]) -> AsyncIterator[bytes]:
        """JSON lines: any number of `progress`, a share or null, and then `answer` or `error`."""
        share: float | None = None
        abandoned = False
        last_line: Future[dict[str, Any]] = Future()

        def on_progress(done: int, total: int) -> None:
            nonlocal share
            if abandoned:
                raise _Abandoned
            share = done / max(1, total)

        def think() -> None:
            try:
                line = {"answer": work(on_progress)}
            except ValueError as error:
                line = {"error": str(error)}
            except BaseException as error:
                line = {"error": describe(error)}
            self._turns.release()
            last_line.set_result(line)

        try:
            while not self._turns.acquire(blocking=False):
                yield _line({"progress": None})
                await asyncio.sleep(_PULSE)
            # A daemon, so that Ctrl-C does not wait for an agent that never answers.
            threading.Thread(target=think, daemon=True).start()
            finished = asyncio.wrap_future(last_line)
            while not (await asyncio.wait([finished], timeout=_PULSE))[0]:
                yield _line({"progress": share})
            yield _line(finished.result())
        finally:
            abandoned = True


def _line(fields: dict[str, Any]) -> bytes:
    return msgspec.json.encode(fields) + b"\n"
