"""Slow answers: worked out on threads, streamed with their progress, dropped if nobody waits."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import Future
from typing import Any

import msgspec

from solitaire_agents.support.blame import describe

OnProgress = Callable[[int, int], None]

MOST_AT_ONCE = 4
"""Questions to one agent. Others wait their turn, which bounds the threads and the memory."""
_PULSE = 0.25  # seconds between lines about progress
_POLL = 0.025


class _Abandoned(BaseException):
    """No Exception, so that nothing on the way takes it for a failure."""


class AnswerQueue:
    """Each agent has a queue of its own, so one that never answers holds up no other."""

    def __init__(self) -> None:
        self._running: set[tuple[str, Hashable]] = set()
        self._lock = threading.Lock()

    def _start(self, agent: str, game: Hashable) -> bool:
        with self._lock:
            busy = [other for name, other in self._running if name == agent]
            if game in busy or len(busy) >= MOST_AT_ONCE:
                return False
            self._running.add((agent, game))
            return True

    async def lines(
        self, agent: str, game: Hashable, work: Callable[[OnProgress], Any]
    ) -> AsyncIterator[bytes]:
        """JSON lines: any number of `progress`, a share or null, and then `answer` or `error`.

        Questions about one `game` are put one after another. So an agent that was paused in the
        middle of a thought finishes it, and is then asked again with its memory whole.
        """
        share: float | None = None
        abandoned = False
        last_line: Future[dict[str, Any]] = Future()
        last_line.set_running_or_notify_cancel()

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
            with self._lock:
                self._running.remove((agent, game))
            last_line.set_result(line)

        finished = asyncio.wrap_future(last_line)
        try:
            polls = 0
            while not self._start(agent, game):
                await asyncio.sleep(_POLL)
                if (polls := polls + 1) % round(_PULSE / _POLL) == 0:
                    yield _line({"progress": None})
            # A daemon, so that Ctrl-C does not wait for an agent that never answers.
            threading.Thread(target=think, daemon=True).start()
            while not (await asyncio.wait([finished], timeout=_PULSE))[0]:
                yield _line({"progress": share})
            yield _line(finished.result())
        finally:
            abandoned = True
            finished.cancel()


def _line(fields: dict[str, Any]) -> bytes:
    return msgspec.json.encode(fields) + b"\n"
