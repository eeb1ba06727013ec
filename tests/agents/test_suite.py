"""The suite's score, and checking a folder of results."""

import dataclasses
import json
import re
import shutil

import numpy as np
import pytest

from solitaire_agents import bench, compare, suite, verify
from solitaire_agents.benchmark import read_records
from solitaire_agents.benchmark.suites.scoring import agent_result
from solitaire_agents.benchmark.tables import description
from solitaire_agents.cli import main
from solitaire_agents.support.suites import TASKS
from tests.agents.custom_agents import Seeded, first_legal
from tests.support import ROOT

ROWS = re.findall(r"`(\S+)` \| ([\d.]+)% \| ([\d.]+)%", (ROOT / "docs/suite.md").read_text())
ZERO, ONE = np.array([row[1:] for row in ROWS], float).T / 100


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """It is stopped in its third task, and then carries on."""

    def stop(done, total):
        if done > total / 4:
            raise KeyboardInterrupt

    folder, agents = tmp_path_factory.mktemp("suite"), ["file=heuristic"]
    with pytest.raises(KeyboardInterrupt):
        suite(agents, 4, folder, on_progress=stop)
    return folder, suite(agents, 4, folder)


@pytest.mark.slow
def test_the_score_is_the_mean_of_the_documented_scales(played):
    folder, result = played
    assert [row[0] for row in ROWS] == list(TASKS) == list(result.agents[0].tasks)
    rates = [np.mean([r.result == "won" for r in read_records(folder / t)[1]]) for t in TASKS]
    scores, (agent,) = (rates - ZERO) / (ONE - ZERO), result.agents
    assert [task.value for task in agent.tasks.values()] == pytest.approx(scores)
    assert agent.score.value == pytest.approx(scores.mean()) and agent.score.value > 0.1
    assert agent.iqm.value == pytest.approx(np.sort(scores)[2:6].mean())
    assert np.load(folder / "scores.npz")["file"] == pytest.approx(scores[None])
    assert (folder / "suite.png").read_bytes().startswith(b"\x89PNG")
    assert result.reused == 9
    assert compare(folder).count("-v0") == 8


@pytest.mark.slow
def test_a_claimed_score_is_checked_against_the_games(played, tmp_path, capsys):
    folder = shutil.copytree(played[0], tmp_path / "copy")
    with pytest.raises(SystemExit) as ending:
        main(["verify", str(folder)])
    assert not ending.value.code and "all 32 games replay" in capsys.readouterr().out
    scores = np.load(played[0] / "scores.npz")["file"]
    np.savez(folder / "scores.npz", another=scores)
    with pytest.raises(ValueError, match=r"scores.npz is of \['another'\]"):
        verify(folder)
    claim = json.loads((folder / "suite.json").read_text())
    claim["agents"][0]["score"]["value"] += 0.01
    (folder / "suite.json").write_text(json.dumps(claim))
    with pytest.raises(ValueError, match=r"agents\[file\]\.score\.value is"):
        verify(folder)
    shutil.rmtree(folder / "Golf-v0")
    bench("Golf-v0", {"file": "heuristic"}, 4, folder / "Golf-v0", options={"wrap": True})
    with pytest.raises(ValueError, match="not the suite's task"):
        verify(folder)


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ({"Golf-v0": "random"}, "Crossword-v0 has no agent"),
        (dict.fromkeys(TASKS, "random") | {"Golf-v0": [Seeded] * 2}, "as many seeds"),
        ("optimal", "in KlondikeForward-v0: unknown"),
    ],
)
def test_an_agent_that_cannot_play_every_task_is_refused_at_once(tmp_path, agent, cause):
    with pytest.raises(ValueError, match=cause):
        suite({"mine": agent}, 2, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_trained_suites_folder_stands_for_its_run_of_each_task(tmp_path):
    run = ROOT / "tests/released/0.1.0/ppo-run"
    task = json.loads((run / "config.json").read_text())["env_id"].removeprefix("Solitaire/")
    shutil.copytree(run, tmp_path / task)
    whole, alone = bench(task, {"whole": tmp_path, "alone": run}, 3).agents
    assert whole.mean_moves == alone.mean_moves
    with pytest.raises(ValueError, match="has no run for"):
        suite([tmp_path], 3)
    with pytest.raises(ValueError, match="not a folder of results"):
        verify(tmp_path)
    with pytest.raises(ValueError, match="has a run for each task"):
        bench(task, [f"search:scorer={tmp_path}"], 1)


def simulate(seeds, spread, trials):
    """For the score and the IQM: how often the interval covers the truth, and its usual width over
    the width that is needed. Runs differ in skill, and a deal is about as hard for all of them."""
    rng, means = np.random.default_rng(seeds), np.linspace(0.3, 0.65, 8)[:, None]

    def scale(rates):
        return (rates - ZERO[:, None]) / (ONE - ZERO)[:, None]

    many = np.sort(scale(means + spread * rng.standard_normal((8, 20_000))), axis=None)
    truths, results = (scale(means).mean(), many[40_000:120_000].mean()), []
    for _ in range(trials):
        rates = means + spread * rng.standard_normal((8, seeds))
        shared, own = rng.random((8, 1, 200)), rng.random((8, seeds, 200))
        won = np.where(rng.random(own.shape) < 0.7, shared, own) < rates[..., None]
        result = agent_result("a", won)
        results.append([result.score, result.iqm])
    values, lows, highs = np.moveaxis(results, 2, 0)
    needed = 2 * np.quantile(abs(values - truths), 0.95, axis=0)
    return ((lows < truths) & (truths < highs)).mean(0), np.median(highs - lows, axis=0) / needed


@pytest.mark.slow
@pytest.mark.parametrize(("seeds", "spread"), [(1, 0), (3, 0.08)])
def test_the_intervals_cover_the_truth(seeds, spread):
    coverage, width = simulate(seeds, spread, 100)
    assert coverage.min() >= 0.88  # 95%, less three standard errors of so few trials
    assert width.max() < 1.7


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_released_benchmarks_verify(release):
    assert verify(ROOT / "tests/released" / release / "finished-bench").games


@pytest.mark.parametrize(
    ("name", "pattern", "new", "cause"),
    [
        ("summary.json", '"wins": 0', '"wins": 1', r"agents\[a\]\.wins is 1, and the games give 0"),
        ("summary.csv", "Golf-v0,3,0", "Golf-v0,3,2", "wins is '2'"),
        ("games.jsonl", r'.*"number":1,.*\n', "", "does not agree"),
        ("games.jsonl", '"lost"', '"won"', "line 2"),
        ("games.jsonl", '"options": {', '"options": {"max_episode_steps": 5, ', "step limit"),
    ],
)
def test_an_edited_benchmark_does_not_verify(tmp_path, name, pattern, new, cause):
    summary = bench("Golf-v0", {"a": first_legal}, 3, tmp_path)
    assert verify(tmp_path) == (3, summary)
    text = (tmp_path / name).read_text("utf-8")
    (tmp_path / name).write_text(re.sub(pattern, new, text, count=1), "utf-8")
    with pytest.raises(ValueError, match=cause):
        verify(tmp_path)


def test_a_game_without_options_is_described_without_brackets():
    summary = dataclasses.replace(bench("Golf-v0", ["random"], 2), options={})
    assert description(summary).startswith("Solitaire/Golf-v0, deals")
