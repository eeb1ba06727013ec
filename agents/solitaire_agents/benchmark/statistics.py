"""95% intervals and tests for win rates and scores."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

from solitaire_agents.support.estimates import Estimate as Estimate
from solitaire_agents.support.estimates import wilson as wilson
from solitaire_envs.arrays import Bools, Doubles


def paired_difference(both: int, first: int, second: int, neither: int) -> Estimate:
    """One win rate less another on the same deals, with Newcombe's interval (1998, method 10).

    `first` and `second` count the deals that only that agent won.
    """
    games = both + first + second + neither
    one, two = wilson(both + first, games), wilson(both + second, games)
    margins = (both + first) * (second + neither) * (both + second) * (first + neither)
    association: float = both * neither - first * second
    if association > 0:
        association = max(0.0, association - games / 2)
    phi = association / math.sqrt(margins) if margins else 0.0

    def combine(a: float, b: float) -> float:
        return math.sqrt(max(0.0, a * a - 2 * phi * a * b + b * b))

    difference = (first - second) / games
    return Estimate(
        difference,
        difference - combine(one.value - one.low, two.high - two.value),
        difference + combine(one.high - one.value, two.value - two.low),
    )


def mcnemar(first: int, second: int) -> float:
    """The exact two-sided p-value that two agents are equal, from the deals that only one won."""
    total = first + second
    base = math.lgamma(total + 1) - total * math.log(2)
    tail = math.fsum(
        math.exp(base - math.lgamma(wins + 1) - math.lgamma(total - wins + 1))
        for wins in range(min(first, second) + 1)
    )
    return min(1.0, 2 * tail)


def over_seeds(won: Bools) -> Estimate:
    """The mean win rate of runs that played the same deals; `won[run, deal]`.

    The interval covers both new seeds and new deals. Its two parts are joined as in Newcombe's:
    Student's for the runs' own rates, and Wilson's for what the deals do to all runs alike.
    """
    (runs, deals), rate = won.shape, float(won.mean())
    if runs == 1:
        return wilson(int(won.sum()), deals)
    spread, variance = rate * (1 - rate), _deal_variance(won)
    games = min(runs * deals, spread / max(variance, 1e-300)) if spread and deals > 1 else deals
    of_deals, of_seeds = wilson(rate * games, games), _seed_margin(won, 0.05)
    return Estimate(
        rate,
        max(0.0, rate - math.hypot(rate - of_deals.low, of_seeds)),
        min(1.0, rate + math.hypot(of_deals.high - rate, of_seeds)),
    )


def difference_over_seeds(one: Bools, two: Bools) -> tuple[Estimate, float]:
    """One mean win rate less another on the same deals, and the p-value that they are equal."""
    gaps, deals = one.mean(axis=0) - two.mean(axis=0), one.shape[1]
    value = float(gaps.mean())
    error = math.sqrt((float(gaps.var()) + 1 / deals) / deals)  # never 0, even if all deals agree

    def margin(level: float) -> float:
        of_deals = error * NormalDist().inv_cdf(1 - level / 2)
        return math.hypot(of_deals, _seed_margin(one, level), _seed_margin(two, level))

    p_value = _root(lambda level: margin(level) < abs(value), 1e-12, 1.0)
    return Estimate(value, max(-1.0, value - margin(0.05)), min(1.0, value + margin(0.05))), p_value


def sum_of_means(tables: Sequence[Doubles], least_error: float = 0.0) -> Estimate:
    """The sum of the means of tables `[run, deal]` on the same deals, such as one less another.

    Two of Student's intervals are joined: one over the deals, and one over each table's runs, with
    Welch's degrees of freedom. `least_error` is added in quadrature to the deals' standard error.
    A single deal says nothing of the spread, so its interval is infinite.
    """
    by_deal = np.sum([table.mean(axis=0) for table in tables], axis=0)
    value, deals = float(by_deal.mean()), len(by_deal)
    if deals == 1:
        return Estimate(value, -math.inf, math.inf)
    error = math.hypot(math.sqrt(by_deal.var(ddof=1) / deals), least_error)
    variance, freedom = seed_variance(tables)
    margin = math.hypot(student(deals - 1) * error, student(freedom) * math.sqrt(variance))
    return Estimate(value, value - margin, value + margin)


def seed_variance(tables: Sequence[Doubles]) -> tuple[float, int]:
    """What the choice of runs adds to a sum of means' variance, and its degrees of freedom."""
    parts = [(t.mean(axis=1).var(ddof=1) / len(t), len(t) - 1) for t in tables if len(t) > 1]
    total = float(sum(variance for variance, _ in parts))
    squares = sum((variance / total) ** 2 / freedom for variance, freedom in parts) if total else 1
    return total, max(1, int(1 / squares + 1e-9))


def student(freedom: int, level: float = 0.05) -> float:
    """The value that Student's |t| passes with the chance `level`."""
    if freedom > 500:  # the series' next term is below 1e-4
        z = NormalDist().inv_cdf(1 - level / 2)
        return z + (z**3 + z) / (4 * freedom)
    angle = _root(lambda angle: _student(angle, freedom) > 1 - level, 0.0, math.pi / 2)
    return math.sqrt(freedom) * math.tan(angle)


def _deal_variance(won: Bools) -> float:
    """The part of the mean's variance that is due to the deals, by a two-way analysis."""
    (runs, deals), by_deal, by_run = won.shape, won.mean(axis=0), won.mean(axis=1)
    rate, others = by_run.mean(), max(1, deals - 1)
    residue = (rate * (1 - rate) - by_deal.var() - by_run.var()) / ((runs - 1) * others)
    return max(0.0, float(by_deal.var() / others - residue))


def _seed_margin(won: Bools, level: float) -> float:
    runs = len(won)
    if runs == 1:
        return 0.0
    return student(runs - 1, level) * float(won.mean(axis=1).std()) / math.sqrt(runs - 1)


def _student(angle: float, freedom: int) -> float:
    """The chance that Student's |t| is below sqrt(freedom) * tan(angle)."""
    odd, total = freedom % 2, 0.0
    term = math.cos(angle) if odd else 1.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / math.pi * (angle + math.sin(angle) * total) if odd else math.sin(angle) * total


def _root(is_past: Callable[[float], bool], low: float, high: float) -> float:
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (low, middle) if is_past(middle) else (middle, high)
    return high
