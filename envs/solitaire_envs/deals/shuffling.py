"""The generator behind deal numbers. Its output is fixed for good: see docs/deals.md."""

from typing import Any

import numpy as np

from solitaire_envs.arrays import Bytes
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.scratch import scratch_bytes

__all__ = ["shuffle", "splitmix"]

FIRST_TRAINING_DEAL = 2**32
"""Resets that name no deal draw numbers from here up, so they never meet a benchmark deal."""

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)
_LOW_HALF = np.uint64(2**32 - 1)
_CARRIES = np.array([2**32 % bound for bound in range(1, 129)])
# Drawn numbers stay below 2**53, so that they survive JSON and float arrays.
_TRAINING_DEALS = 2**53 - FIRST_TRAINING_DEAL


def outputs(seed: int, index: Any) -> Any:
    """Of SplitMix64. Given an array of indices, it needs no compiling."""
    z = np.uint64(seed) + np.uint64(index) * _GAMMA
    z = (z ^ (z >> np.uint64(30))) * _MIX_1
    z = (z ^ (z >> np.uint64(27))) * _MIX_2
    return z ^ (z >> np.uint64(31))


_output = inlined(outputs)


@inlined
def splitmix(seed: int, index: int, bound: int) -> int:
    """Output `index` (from 1) of SplitMix64 started at `seed`, modulo `bound`."""
    return np.int64(_output(seed, index) % np.uint64(bound))  # type: ignore[return-value]


@inlined
def _mix(number: int, deck: Bytes, size: int) -> None:
    for place in range(size - 1, 0, -1):
        other = splitmix(number, size - place, place + 1)
        deck[place], deck[other] = deck[other], deck[place]


@inlined
def _mix_quickly(number: int, deck: Bytes, size: int) -> None:
    """`_mix` for up to 128 cards. Its slow divisions are done side by side, in floats
    that hold them exactly."""
    others = scratch_bytes(128)
    for place in range((size + 15) & ~15):
        z, bound = _output(number, (size - place) & 127), place + 1.0
        folded = np.int64(z >> np.uint64(32)) * _CARRIES[place] + np.int64(z & _LOW_HALF)
        others[place] = folded - np.int64(folded / bound) * (place + 1)
    for place in range(size - 1, 0, -1):
        deck[place], deck[others[place]] = deck[others[place]], deck[place]


@kernel
def shuffle(number: int, deck: Bytes) -> None:
    """Overwrite `deck` with deal `number` of the ordinary 52 cards."""
    for place in range(52):
        deck[place] = place
    _mix_quickly(number, deck, 52)


@kernel
def shuffle_deck(number: int, cards: Bytes, out: Bytes) -> None:
    """Overwrite `out` with deal `number` of any deck's `cards`."""
    for place in range(len(cards)):
        out[place] = cards[place]
    if len(cards) <= 128:
        _mix_quickly(number, out, len(cards))
    else:
        _mix(number, out, len(cards))


@kernel
def draw_deal(stream: int, index: int, listed: int) -> int:
    """Draw `index` of a stream: a place in a list of `listed` deals, or else a deal number."""
    if listed:
        return splitmix(stream, index, listed)
    return FIRST_TRAINING_DEAL + splitmix(stream, index, _TRAINING_DEALS)
