"""rliable reads the suite's arrays, and finds the same figures in them."""

import numpy as np
import pytest

from solitaire_agents.benchmark import SuiteResult
from solitaire_agents.benchmark.suites.outputs import write_outputs
from solitaire_agents.benchmark.suites.scoring import agent_result

library, metrics = (pytest.importorskip(f"rliable.{name}") for name in ("library", "metrics"))


@pytest.mark.parametrize("seeds", [3, 20])
def test_rliable_agrees(tmp_path, seeds):
    """With many seeds and many deals, our two corrections fade, and the intervals meet."""
    rng = np.random.default_rng(0)
    rates = np.linspace(0.2, 0.6, 8)[:, None] + 0.06 * rng.standard_normal((8, seeds))
    ours = agent_result("mine", rng.random((8, seeds, 20_000)) < rates[..., None])
    write_outputs(tmp_path, SuiteResult(1, [ours], []))
    values, ends = library.get_interval_estimates(
        dict(np.load(tmp_path / "scores.npz")),
        lambda scores: np.array([metrics.aggregate_mean(scores), metrics.aggregate_iqm(scores)]),
        reps=2000,
    )
    assert values["mine"] == pytest.approx([ours.score.value, ours.iqm.value])
    widths = np.array([each.high - each.low for each in (ours.score, ours.iqm)])
    ratios = widths / (ends["mine"][1] - ends["mine"][0])
    assert ratios.min() > 0.9 and ratios.max() < (1.25 if seeds == 20 else 3), ratios
