"""Keeping a run's random numbers apart from the rest of the process's.

SB3 and torch draw from process-wide generators, and runs may share a process: under Optuna's
`n_jobs`, or on a Dask worker with several threads. So they take turns, each with its own states.
"""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.utils import get_device

_TURN = threading.RLock()


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device="cpu" if device == "auto" else device).item()
    except Exception as error:  # torch has a different one for each way to lack a GPU
        cause = str(error).strip().partition("\n")[0][:200]
        raise ValueError(f"device {device!r} is not available here: {cause}") from None


class Isolation:
    """Calling it gives a context in which the generators, and torch's threads, are the run's."""

    def __init__(self, threads: int, device: str) -> None:
        self._threads, self._states = threads, list[Any]()
        self._generators: list[tuple[Any, Any]] = [
            (random.getstate, random.setstate),
            (np.random.get_state, np.random.set_state),
            (torch.get_rng_state, torch.set_rng_state),
        ]
        if (where := get_device(device)).type != "cpu":
            own = torch.get_device_module(where)
            self._generators.append(
                (lambda: own.get_rng_state(where), lambda state: own.set_rng_state(state, where))
            )

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with _TURN:
            threads, outer = torch.get_num_threads(), self._swap(self._states)
            torch.set_num_threads(self._threads)
            try:
                yield
            finally:
                torch.set_num_threads(threads)
                self._states = self._swap(outer)

    def _swap(self, states: list[Any]) -> list[Any]:
        before = [get_state() for get_state, _ in self._generators]
        for (_, set_state), state in zip(self._generators, states, strict=False):
            set_state(state)
        return before
