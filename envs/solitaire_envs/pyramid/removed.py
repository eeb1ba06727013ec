"""Choosing the unknown cards among those that have left, which must pair up."""

import functools
from itertools import product
from math import comb, prod

import numpy as np

from solitaire_envs.game.positions import UNKNOWN, Stack

_PARTNERS = (*((low, 11 - low) for low in range(6)), (12,))
_Group = tuple[tuple[int, int], ...]
"""For two ranks that make 13, or for the kings: how many are named, and how many are spare."""


def choose_removed(stack: Stack, spare: list[int], rng: np.random.Generator) -> list[int]:
    """Every set of spare cards that completes the pairs is equally likely."""
    by_rank, named = [list[int]() for _ in range(13)], [card // 4 for card in stack.cards]
    for card in rng.permutation(spare).tolist():
        by_rank[card // 4].append(card)
    groups = tuple(tuple((named.count(r), len(by_rank[r])) for r in ranks) for ranks in _PARTNERS)
    wanted, chosen = stack.cards.count(UNKNOWN), list[int]()
    if not _ways(groups, wanted):
        raise ValueError(
            f"cards leave as kings or as pairs that make 13, and {wanted} unknown cards cannot "
            "complete those that have left: check the sizes of the stock and the waste"
        )
    for done, ranks in enumerate(_PARTNERS):
        left = wanted - len(chosen)
        pick = int(rng.integers(_ways(groups[done:], left)))
        for counts, ways in _choices(groups[done]):
            pick -= ways * _ways(groups[done + 1 :], left - sum(counts))
            if pick < 0:
                chosen += [c for r, n in zip(ranks, counts, strict=True) for c in by_rank[r][:n]]
                break
    rest = iter(rng.permutation(chosen).tolist())
    return [next(rest) if card == UNKNOWN else card for card in stack.cards]


@functools.cache
def _choices(group: _Group) -> list[tuple[tuple[int, ...], int]]:
    """How many of each rank may be taken together, and in how many ways."""
    return [
        (counts, prod(comb(spare, n) for (_, spare), n in zip(group, counts, strict=True)))
        for counts in product(*(range(spare + 1) for _, spare in group))
        if len({named + n for (named, _), n in zip(group, counts, strict=True)}) == 1
    ]


@functools.lru_cache(1 << 15)
def _ways(groups: tuple[_Group, ...], wanted: int) -> int:
    """In how many ways `wanted` cards can be taken from these groups."""
    if not groups or wanted < 0:
        return int(wanted == 0)
    return sum(ways * _ways(groups[1:], wanted - sum(n)) for n, ways in _choices(groups[0]))
