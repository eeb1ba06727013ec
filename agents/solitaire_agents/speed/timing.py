"""Timing rivals fairly on a machine whose speed drifts."""

import statistics
import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import NamedTuple

Work = Callable[[], int]
"""Does a short stretch of work, and says how many steps that was."""

_ROUNDS = 5


class Row(NamedTuple):
    section: str
    name: str
    value: float | None
    """None where a peer is not installed."""
    unit: str
    ratio: float | None = None
    against: str = ""


def is_installed(module: str) -> bool:
    return find_spec(module) is not None


def rates(rivals: dict[str, Work], seconds: float) -> dict[str, float]:
    """Each rival's median steps a second. They take turns, so that drift touches all alike."""
    for work in rivals.values():
        work()
    samples: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(_ROUNDS):
        for name, work in rivals.items():
            started, steps = time.perf_counter(), 0
            while not steps or time.perf_counter() - started < seconds / _ROUNDS:
                steps += work()
            samples[name].append(steps / (time.perf_counter() - started))
    return {name: statistics.median(values) for name, values in samples.items()}
