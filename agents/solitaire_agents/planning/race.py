"""Finding the best of some lines by successive halving."""

import math
from collections.abc import Callable

import numpy as np

from solitaire_agents.kit import SearchSettings
from solitaire_agents.planning.batched import OutOfEvaluationsError
from solitaire_envs.arrays import Doubles, Words

FIRST_SAMPLES = 12
_MOST_SAMPLES = 256  # between looks at Ctrl-C


def race(
    play: Callable[[Words, int, int], Doubles],
    costs: Doubles,
    handicaps: Doubles,
    budget: int,
    settings: SearchSettings,
    *,
    is_settled: bool,
    is_score: bool,
) -> tuple[int, Doubles]:
    """The winner, and how far each line was behind the leader when it dropped out.

    `play(lines, first, samples)` gives results by sample and line, and may do so `budget` times in
    all. A line's cost counts against it less and less as its samples grow, and its handicap stays.
    If `is_settled`, every sample would go the same way. If `is_score`, the results are rescaled so
    that the first ones span 1, as wins and losses do.
    """
    alive, results, left = np.arange(len(costs)), np.empty((0, len(costs))), budget
    behind, unit = settings.prior * (costs - costs[0]).clip(0), 1.0
    while len(alive) > 1 and left >= len(alive) and not (is_settled and len(results)):
        samples = min(max(FIRST_SAMPLES, len(results) // 2), _MOST_SAMPLES, left // len(alive))
        try:
            fresh = play(alive, len(results), 1 if is_settled else samples)
        except OutOfEvaluationsError:
            break
        if is_score and not len(results):
            unit = float(np.ptp(fresh)) or 1.0
        results, left = np.concatenate([results, fresh / unit]), left - fresh.size
        taken = len(results)
        prior = settings.prior * costs[alive] * math.sqrt(100 / taken)
        merit = results.mean(axis=0) - prior - handicaps[alive]
        order = np.argsort(-merit, kind="stable")
        alive, results, merit = alive[order], results[:, order], merit[order]
        behind[alive] = merit[0] - merit
        # A line also drops out as soon as it can hardly beat the leader.
        error = np.sqrt(((results - results[:, :1]).var(axis=0) + 1 / taken) / taken)
        hopeful = merit + 2 * error > merit[0] + settings.negligible
        hopeful[0] = True
        hopeful[max(2, round(len(costs) ** (left / budget) * 1.3)) :] = False
        alive, results = alive[hopeful], results[:, hopeful]
    return int(alive[0]), behind
