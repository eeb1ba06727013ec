import numpy as np
import pytest

from solitaire_agents.benchmark.published import references
from solitaire_agents.benchmark.statistics import (
    difference_over_seeds,
    mcnemar,
    over_seeds,
    paired_difference,
    wilson,
)
from solitaire_envs import make_game


def test_wilson():
    assert wilson(7148, 15024)[1:] == pytest.approx(
        (0.4678, 0.4838), abs=5e-5
    )  # as lonelybot prints
    assert wilson(0, 20) == pytest.approx((0, 0, 0.1611), abs=5e-5)
    assert wilson(20, 20) == pytest.approx((1, 0.8389, 1), abs=5e-5)


def test_mcnemar():
    assert mcnemar(1, 9) == pytest.approx(2 * 11 / 1024)
    assert mcnemar(0, 0) == mcnemar(7, 7) == 1
    assert mcnemar(50_000, 50_620) == pytest.approx(0.051, abs=0.001)


@pytest.mark.parametrize("shares", [(0.4, 0.1, 0.05, 0.45), (0.02, 0.5, 0.01, 0.47)])
def test_paired_intervals_cover_the_truth_95_times_in_100(shares):
    tables = np.random.default_rng(0).multinomial(300, shares, 3000).tolist()
    intervals = [paired_difference(*table) for table in tables]
    assert (
        0.935 < np.mean([low <= shares[1] - shares[2] <= high for _, low, high in intervals]) < 0.97
    )


@pytest.mark.parametrize(
    ("runs", "deals", "spread"), [(3, 1000, 0.0), (3, 1000, 0.5), (5, 100, 0.2), (10, 300, 0.1)]
)
def test_intervals_over_seeds_cover_the_truth(runs, deals, spread):
    """A run wins a deal if its skill and luck exceed the deal's difficulty, so the truth is 50%."""
    rng, covered, agreed = np.random.default_rng(0), [], []
    for _ in range(400):
        luck = rng.normal(0, 0.5, (2, runs, deals)) + rng.normal(0, spread, (2, runs, 1))
        one, two = luck > rng.normal(0, 1, deals)
        covered.append(over_seeds(one).low <= 0.5 <= over_seeds(one).high)
        if len(covered) <= 150:
            gap = difference_over_seeds(one, two)[0]
            agreed.append(gap.low <= 0 <= gap.high)
    assert 0.93 <= np.mean(covered) <= 0.995
    assert np.mean(agreed) >= 0.93


def test_published_figures_need_matching_rules():
    def labels(**options):
        return [known.label for known in references(make_game("Solitaire/Klondike-v0", **options))]

    assert labels() == ["ceiling", "lonelybot", "MCTS", "Ensemble-UCT"]
    assert labels(thoughtful=True) == ["ceiling"]
    assert labels(passes=3) == []
