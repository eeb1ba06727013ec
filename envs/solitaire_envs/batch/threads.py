"""Running one kernel over slices of a batch on several threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any

# Handing a slice to another thread costs about as much as stepping this many games.
_SMALLEST_SLICE = 256


class Slices:
    """Plain threads over `nogil` kernels: Numba's own pools break after a fork or beside torch."""

    def __init__(self, games: int, threads: int) -> None:
        parts = max(1, min(threads, games // _SMALLEST_SLICE))
        edges = (games * part // parts for part in range(parts + 1))
        self._games, self._shares = games, list(pairwise(edges))
        self._pool: ThreadPoolExecutor | None = None
        self._owner = 0

    @property
    def threads(self) -> int:
        return len(self._shares)

    def run(self, kernel: Callable[..., int], *arguments: Any) -> int:
        """The sum of `kernel(first, stop, *arguments)` over the slices."""
        threads = self.threads
        if threads == 1:
            return kernel(0, self._games, *arguments)
        if self._pool is None or self._owner != os.getpid():  # threads do not survive a fork
            self._pool, self._owner = ThreadPoolExecutor(threads - 1), os.getpid()
        futures = [self._pool.submit(kernel, *share, *arguments) for share in self._shares[1:]]
        try:
            total = kernel(*self._shares[0], *arguments)
        finally:
            wait(futures)
        return total + sum(future.result() for future in futures)

    def close(self) -> None:
        if self._pool is not None and self._owner == os.getpid():
            self._pool.shutdown()
        self._pool = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": None}
