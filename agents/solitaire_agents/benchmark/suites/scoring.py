"""The suite's figures, worked out from the benchmarks of its tasks."""

import dataclasses
import math
from contextlib import closing
from itertools import combinations
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np

from solitaire_agents.benchmark import records, statistics
from solitaire_agents.benchmark.outcomes import Outcomes, outcomes_of
from solitaire_agents.benchmark.statistics import Estimate, over_seeds, sum_of_means
from solitaire_agents.benchmark.store import RecordStore
from solitaire_agents.benchmark.summary import plain
from solitaire_agents.support.environments import Variant
from solitaire_agents.support.stored import Format
from solitaire_agents.support.suites import TASKS, task_folder
from solitaire_envs.arrays import Bools, Doubles
from solitaire_envs.registry import rules_among

FORMAT = Format("solitaire-rl/suite", 1, "suite result")
SUITE_VERSION = 1
_DRAWS = 4000
_ZERO = np.array([task["random"] for task in TASKS.values()])
_SPAN = np.array([task["best"] for task in TASKS.values()]) - _ZERO


@dataclasses.dataclass(frozen=True)
class SuiteAgent:
    agent: str
    deals: int
    score: Estimate
    """The mean of its tasks' scores."""
    iqm: Estimate
    """The interquartile mean: the mean of the middle half of `runs`' numbers."""
    tasks: dict[str, Estimate]
    """By id: 0 at `random`'s win rate, and 1 at the best fair agent's in release 0.2.0."""
    win_rates: dict[str, Estimate]
    runs: list[list[float]]
    """A row of task scores for each seed."""
    failed: int


@dataclasses.dataclass(frozen=True)
class SuitePair:
    first: str
    second: str
    deals: int
    difference: Estimate
    """The first's score less the second's, on the same deals."""


@dataclasses.dataclass(frozen=True)
class SuiteResult:
    suite_version: int
    agents: list[SuiteAgent]
    pairs: list[SuitePair]
    reused: int = dataclasses.field(default=0, compare=False)
    reuse_checks: dict[str, str] = dataclasses.field(default_factory=dict, compare=False)
    unplayed: dict[str, str] = dataclasses.field(default_factory=dict, compare=False)
    """For each chat agent that had to stop, the cause. There are then no scores yet."""

    def arrays(self) -> dict[str, Doubles]:
        """By label, the scores as an array of shape (seeds, tasks), which is what rliable takes."""
        return {result.agent: np.array(result.runs) for result in self.agents}

    def as_json(self) -> dict[str, Any]:
        fields = plain(self)
        del fields["reused"], fields["reuse_checks"], fields["unplayed"]
        return FORMAT.stamp(fields)


def read_suite(
    folder: Path, labels: list[str] | None = None, deals: int | None = None
) -> SuiteResult:
    """Of `labels` on the first `deals`; by default, of everyone who has played every task."""
    played: dict[str, list[Outcomes]] = {}
    for task in TASKS:
        path = records.games_file(task_folder(folder, task))
        with closing(RecordStore(path, replay=False)) as store:
            _check_task(store.header, task, path)
            lineup = records.lineup_of(store.header)
            for label in filter(lineup.__contains__, labels or lineup):
                outcomes = outcomes_of(store, records.runs_of(lineup, label), deals)
                played.setdefault(label, []).append(outcomes)
    won = {}
    for label, tasks in played.items():
        count, seeds = min(task.deals for task in tasks), {len(task.won) for task in tasks}
        if count and len(tasks) == len(TASKS) and len(seeds) == 1:
            won[label] = np.array([task.won[:, :count] for task in tasks])
    failed = {a: sum(t.results[k] for t in played[a] for k in records.FAILURES) for a in won}
    return SuiteResult(
        SUITE_VERSION,
        [agent_result(label, won[label], failed[label]) for label in won],
        [_pair_result(a, b, won[a], won[b]) for a, b in combinations(won, 2)],
    )


def _check_task(header: dict[str, Any], task: str, path: Path) -> None:
    stored, wanted = records.variant_of(header), Variant.named(task)
    is_plain = stored.options == rules_among(stored.options) and records.is_numbered(header)
    if stored.env_id != wanted.env_id or stored.game != wanted.game or not is_plain:
        raise ValueError(f"{path} is not the suite's task: {task} as it is, on deals 0, 1, 2, …")


def _scores(won: Bools) -> Doubles:
    """`won[task, run, deal]` on the scale of the scores."""
    return np.asarray((won - _ZERO[:, None, None]) / _SPAN[:, None, None])


def _mean_of_tasks(*parts: Doubles) -> Estimate:
    """One game's worth is added to each task's error, so that winning none or all is not exact."""
    one_game = math.hypot(*(1 / _SPAN)) / len(TASKS) / parts[0].shape[2]
    return sum_of_means([table / len(TASKS) for part in parts for table in part], one_game)


def agent_result(label: str, won: Bools, failed: int = 0) -> SuiteAgent:
    """From `won[task, run, deal]`."""
    rates, scores = dict(zip(TASKS, map(over_seeds, won), strict=True)), _scores(won)
    tasks = {
        task: Estimate(*((np.array(rate) - zero) / span).tolist())
        for (task, rate), zero, span in zip(rates.items(), _ZERO, _SPAN, strict=True)
    }
    runs, deals = scores.mean(axis=2).T.tolist(), won.shape[2]
    return SuiteAgent(
        label, deals, _mean_of_tasks(scores), _iqm(scores), tasks, rates, runs, failed
    )


def _pair_result(first: str, second: str, one: Bools, two: Bools) -> SuitePair:
    deals = min(one.shape[2], two.shape[2])
    difference = _mean_of_tasks(_scores(one[..., :deals]), -_scores(two[..., :deals]))
    return SuitePair(first, second, deals, difference)


def _middle_mean(values: Doubles) -> Doubles:
    """Over the last axis, without its lowest and its highest quarter."""
    count = values.shape[-1]
    middle: Doubles = np.sort(values)[..., count // 4 : count - count // 4].mean(axis=-1)
    return middle


def _iqm(scores: Doubles) -> Estimate:
    """The interval is from simulated repeats of the experiment, with new seeds and new deals."""
    (tasks, runs, deals), means = scores.shape, scores.mean(axis=2)
    value, rng = float(_middle_mean(means.ravel())), np.random.default_rng(0)
    if deals == 1:
        return Estimate(value, -math.inf, math.inf)
    # New deals move all the means together, as far as their results go together on these deals.
    one_game = np.repeat(1 / _SPAN, runs) / deals
    covariance = np.cov(scores.reshape(-1, deals)) / deals + np.diag(one_game**2)
    shifts = rng.standard_normal((_DRAWS, tasks * runs)) @ np.linalg.cholesky(covariance).T
    # Resampling a few runs understates their spread, so the draws are widened to Student's.
    freedom = statistics.seed_variance(list(scores))[1]
    widening = statistics.student(freedom) / NormalDist().inv_cdf(0.975)
    widening *= math.sqrt(runs / max(1, runs - 1))
    picks = rng.integers(runs, size=(_DRAWS, tasks, runs)) + runs * np.arange(tasks)[:, None]
    resampled = _middle_mean(means.ravel()[picks.reshape(_DRAWS, -1)])
    draws = _middle_mean(means.ravel() + shifts) + widening * (resampled - resampled.mean())
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return Estimate(value, min(low, value), max(high, value))
