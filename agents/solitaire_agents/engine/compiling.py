"""A first run's pause: saying on a terminal what it is."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event


class _Notice(event.Listener):
    def __init__(self, what: str) -> None:
        self._what = what

    def on_start(self, event: Any) -> None:
        if self._what and sys.stderr and sys.stderr.isatty():
            print(
                f"Compiling {self._what} for this machine; later runs skip this.", file=sys.stderr
            )
        self._what = ""

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def announced(what: str) -> Iterator[None]:
    """Print one line if anything inside has to be compiled, rather than loaded from the cache."""
    with event.install_listener("numba:compile", _Notice(what)):
        yield
