"""Deals as `info["deal"]` gives them where they may be texts.

Each equals the plain value. Their types keep Gymnasium's wrappers from treating them as numbers.
"""

import functools
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from solitaire_envs.deals.decks import Deal

NO_DEAL = -1
"""Stands for the deal of a game that began at a position or a state."""


class DealText(str):
    __slots__ = ()


class DealNumber(int):
    """`SyncVectorEnv` gives an `int` an array of integers, in which a later text has no place."""

    __slots__ = ()


class DealArray(np.ndarray[Any, Any]):
    pass


def labelled(deal: Deal, among_texts: bool) -> Deal:
    if not among_texts and not isinstance(deal, str):
        return deal
    _exempt_from_conversion()
    return DealText(deal) if isinstance(deal, str) else DealNumber(deal)


def deal_array(deals: Sequence[Deal]) -> NDArray[Any]:
    if not any(isinstance(deal, str) for deal in deals):
        return np.array(deals, np.int64)
    _exempt_from_conversion()
    return np.array(deals, object).view(DealArray)


@functools.cache
def _exempt_from_conversion() -> None:
    """`NumpyToTorch` and its kin would try to make tensors of them."""
    with suppress(ImportError, gym.error.DependencyNotInstalled):
        from gymnasium.wrappers.array_conversion import array_conversion

        for kind in (DealText, DealNumber, DealArray):
            array_conversion.register(kind, lambda value, xp, device=None: value)
