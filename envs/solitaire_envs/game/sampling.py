"""Sampling a state for each of many observations, written once and compiled for each game."""

import functools
from collections.abc import Callable
from typing import Any

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.compiled import specialise
from solitaire_envs.deals.shuffling import splitmix

# Bound by `specialise`.
unpack: Any = None
resample: Any = None
observe: Any = None


def _sample(observations: Bytes, seed: int, again: Bytes, mask: Bools, states: Words) -> int:
    """Fill blank states, and count them up to the first observation that no position has."""
    for row in range(len(states)):
        seen, differences = observations[row], 0
        if not unpack(seen, states[row]):
            return row
        observe(states[row], again, mask)
        for index in range(len(again)):
            differences |= again[index] ^ seen[index]
        if differences:
            return row
        resample(states[row], splitmix(seed, row + 1, 1 << 62))
    return len(states)


@functools.cache
def sampler(unpack: Any, resample: Any, observe: Any) -> Callable[..., int]:
    return specialise(_sample, unpack=unpack, resample=resample, observe=observe)
