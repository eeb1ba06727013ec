"""Choosing the unknown cards among those that have left, which must pair up."""

import functools
from itertools import product
from math import comb

import numpy as np

from solitaire_envs.game.positions import UNKNOWN, Stack

_Counts = tuple[int, ...]
_KING = 12


def choose_removed(stack: Stack, spare: list[int], rng: np.random.Generator) -> list[int]:
    """Every set of spare cards that completes the pairs is equally likely."""
    by_rank = [[card for card in spare if card // 4 == rank] for rank in range(13)]
    named = tuple(sum(card // 4 == rank for card in stack.cards) for rank in range(13))
    counts, wanted = tuple(map(len, by_rank)), stack.cards.count(UNKNOWN)
    if not _ways(0, wanted, named, counts):
        raise ValueError(
            f"cards leave as kings or as pairs that make 13, and {wanted} unknown cards cannot "
            "complete those that have left: check the sizes of the stock and the waste"
        )
    chosen: list[int] = []
    for low in range(7):
        options = _options(low, wanted - len(chosen), named, counts)
        pick = int(rng.integers(sum(ways for _, ways in options)))
        for taken, ways in options:
            if 0 <= pick < ways:
                for rank, count in taken:
                    chosen += rng.permutation(by_rank[rank])[:count].tolist() if count else []
            pick -= ways
    rest = iter(rng.permutation(chosen).tolist())
    return [next(rest) if card == UNKNOWN else card for card in stack.cards]


@functools.lru_cache(4096)
def _options(
    low: int, wanted: int, named: _Counts, spare: _Counts
) -> list[tuple[list[tuple[int, int]], int]]:
    """How many to take of rank `low` and of its partner, and the ways to do that and go on.

    The kings come last, as `low` 6.
    """
    ranks, options = (low, 11 - low) if low < 6 else (_KING,), []
    for counts in product(*(range(spare[rank] + 1) for rank in ranks)):
        taken = list(zip(ranks, counts, strict=True))
        if len({named[rank] + count for rank, count in taken}) == 1 and sum(counts) <= wanted:
            ways = _ways(low + 1, wanted - sum(counts), named, spare)
            for rank, count in taken:
                ways *= comb(spare[rank], count)
            options.append((taken, ways))
    return options


def _ways(low: int, wanted: int, named: _Counts, spare: _Counts) -> int:
    if low == 7:
        return int(wanted == 0)
    return sum(ways for _, ways in _options(low, wanted, named, spare))
