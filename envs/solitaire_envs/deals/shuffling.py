"""The generator behind deal numbers. Its output is fixed for good: see docs/deals.md."""

import numpy as np

from solitaire_envs.arrays import Bytes
from solitaire_envs.compiled import inlined, kernel

__all__ = ["shuffle", "splitmix"]

FIRST_TRAINING_DEAL = 2**32
"""Resets that name no deal draw numbers from here up, so they never meet a benchmark deal."""

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)
# Drawn numbers stay below 2**53, so that they survive JSON and float arrays.
_TRAINING_DEALS = 2**53 - FIRST_TRAINING_DEAL


@inlined
def splitmix(seed: int, index: int, bound: int) -> int:
    """Output `index` (from 1) of SplitMix64 started at `seed`, modulo `bound`."""
    z = np.uint64(seed) + np.uint64(index) * _GAMMA
    z = (z ^ (z >> np.uint64(30))) * _MIX_1
    z = (z ^ (z >> np.uint64(27))) * _MIX_2
    return np.int64((z ^ (z >> np.uint64(31))) % np.uint64(bound))  # type: ignore[return-value]


@inlined
def _mix(number: int, deck: Bytes, size: int) -> None:
    for place in range(size - 1, 0, -1):
        other = splitmix(number, size - place, place + 1)
        deck[place], deck[other] = deck[other], deck[place]


@kernel
def shuffle(number: int, deck: Bytes) -> None:
    """Overwrite `deck` with deal `number` of the ordinary 52 cards."""
    for place in range(52):
        deck[place] = place
    _mix(number, deck, 52)


@kernel
def shuffle_deck(number: int, cards: Bytes, out: Bytes) -> None:
    """Overwrite `out` with deal `number` of any deck's `cards`."""
    for place in range(len(cards)):
        out[place] = cards[place]
    _mix(number, out, len(cards))


@kernel
def draw_deal(stream: int, index: int, listed: int) -> int:
    """Draw `index` of a stream: a place in a list of `listed` deals, or else a deal number."""
    if listed:
        return splitmix(stream, index, listed)
    return FIRST_TRAINING_DEAL + splitmix(stream, index, _TRAINING_DEALS)
