"""A share with its 95% interval."""

import math
from statistics import NormalDist
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def wilson(wins: float, games: float) -> Estimate:
    """A share, with Wilson's score interval."""
    centre = (wins + _Z**2 / 2) / (games + _Z**2)
    radius = _Z * math.sqrt(wins * (games - wins) / games + _Z**2 / 4) / (games + _Z**2)
    return Estimate(
        wins / games, centre - radius if wins else 0.0, centre + radius if wins < games else 1.0
    )
