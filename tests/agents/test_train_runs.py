"""What a run promises, whatever its algorithm: its best checkpoint, its objective, its workers."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from solitaire_agents import bench, make_agent
from solitaire_agents.learning import members, train
from solitaire_agents.learning.algorithm import Algorithm
from solitaire_agents.learning.folder import read_plan
from solitaire_agents.network.archive import read_archive
from solitaire_agents.support import suites
from tests.support import make, run_python

TINY = {"algo": "reinforce", "games": 8, "checkpoint_steps": 1, "validation_deals": 4}
TINY_PPO = {"games": 8, "rollout_steps": 8, "batch_size": 32, "validation_deals": 2}
ENV, VEGAS = "KlondikeForwardDrawOne-v0", "KlondikeForwardVegas-v0"


def arrays(run, name="latest"):
    return read_archive(run / f"{name}.npz").arrays


def scripted_run(folder, monkeypatch, env_id, figures, **more):
    """A run whose checkpoints get these win rates and returns. Gives the weights of each."""
    seen = []

    def validate(algorithm, weights):
        seen.append(weights.arrays)
        names = "validation_win_rate", "validation_return"
        return dict(zip(names, figures[len(seen) - 1], strict=True))

    def stop(row):
        if len(seen) == len(figures):
            raise StopIteration

    monkeypatch.setattr(Algorithm, "validate", validate)
    with pytest.raises(StopIteration):
        train(folder, env_id, on_checkpoint=stop, **TINY | more)
    return seen


@pytest.mark.parametrize(("env_id", "best"), [(ENV, 0), (VEGAS, 1)])
def test_the_objective_picks_the_best_checkpoint(tmp_path, monkeypatch, env_id, best):
    seen = scripted_run(tmp_path, monkeypatch, env_id, [(0.5, 1.0), (0.2, 9.0), (0.1, 0.0)])
    np.testing.assert_equal(arrays(tmp_path, "best"), seen[best])


@pytest.mark.parametrize("failures", [1, 3])
def test_the_best_weights_outlast_writes_that_fail(tmp_path, monkeypatch, failures):
    replace, failed = os.replace, []

    def held_open(source, target):
        if str(target).endswith("best.npz") and len(failed) < failures:
            failed.append(target)
            raise PermissionError("in use")
        replace(source, target)

    monkeypatch.setattr(os, "replace", held_open)
    with pytest.warns(UserWarning, match="best.npz"):
        seen = scripted_run(tmp_path, monkeypatch, ENV, [(0.5, 1.0), (0.2, 0.0), (0.1, 0.0)])
    if failures == 3:
        scripted_run(tmp_path, monkeypatch, ENV, [(0.0, 0.0)], resume=True)
    np.testing.assert_equal(arrays(tmp_path, "best"), seen[0])


@pytest.mark.filterwarnings("ignore:.*validated on")
def test_reinforce_learns_vegas_and_reports_its_dollars(tmp_path):
    rows, settings = [], {"algo": "reinforce", "games": 32, "validation_deals": 200}
    run = train(tmp_path, VEGAS, steps=200_000, on_checkpoint=rows.append, **settings)
    assert rows == run.history
    trained, random = bench(VEGAS, [run, "random"], list(range(2**31, 2**31 + 200))).agents
    assert run.validation_score == pytest.approx(trained.mean_scores["vegas"])
    assert run.validation_score > random.mean_scores["vegas"] + 10
    with pytest.raises(ValueError, match="cannot count reward=standard"):
        train(tmp_path / "other", ENV, options={"reward": "standard"}, **settings)


def test_a_critic_that_learned_scaled_rewards_gives_dollars(tmp_path):
    torch = pytest.importorskip("torch")
    run = train(tmp_path, VEGAS, policy="mlp", steps=64, **TINY_PPO)
    observation, _ = make(VEGAS).reset(seed=0)
    weights, hidden = arrays(run, "best"), observation
    for layer in ("first", "hidden"):
        hidden = np.tanh(
            weights[f"critic.{layer}.weight"] @ hidden + weights[f"critic.{layer}.bias"]
        )
    scaled = (weights["critic.out.weight"] @ hidden + weights["critic.out.bias"])[0]
    loaded = run.model.policy.predict_values(torch.as_tensor(observation[None])).item()
    assert [run.agent.value(observation), loaded] == pytest.approx([50 * scaled] * 2, rel=1e-3)


def test_imitation_runs_alone_and_learning_can_follow(tmp_path):
    settings = TINY | {"checkpoint_steps": 10**6, "imitation_steps": 200}
    run = train(tmp_path, "Golf-v0", imitate="heuristic", steps=0, deals=10, **settings)
    assert [row["phase"] for row in run.history] == ["imitating"]
    assert read_plan(run).deals == list(range(10))
    train(tmp_path, resume=True, steps=100)
    assert [row["phase"] for row in run.history] == ["imitating", "learning"]
    with pytest.raises(ValueError, match="steps cannot be 0"):
        train(tmp_path / "other", steps=0)


def test_runs_in_threads_are_the_runs_that_they_are_alone(tmp_path):
    pytest.importorskip("sb3_contrib")

    def weights(name):
        settings = TINY_PPO | {"policy": "mlp", "steps": 256, "checkpoint_steps": 64}
        return arrays(train(tmp_path / name, "Golf-v0", **settings))

    before = np.random.get_state()[1].copy()
    alone = weights("alone")
    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_equal(list(pool.map(weights, "ab")), [alone, alone])
    assert (np.random.get_state()[1] == before).all()


def test_the_suite_carries_on_where_it_stopped(tmp_path):
    started = []

    def stop(row):
        started.append(row["env_id"])
        if len(started) == 3:
            raise KeyboardInterrupt

    settings = TINY | {"steps": 1, "validation_deals": 1, "options": {"max_episode_steps": 5}}
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path, suite=True, on_checkpoint=stop, **settings)
    runs = train(tmp_path, resume=True, on_checkpoint=stop).runs
    assert started == [f"Solitaire/{task}" for task in suites.TASKS]
    assert [(run.name, len(run.history)) for run in runs] == [(task, 1) for task in suites.TASKS]
    shutil.rmtree(runs[-1])
    with pytest.raises(ValueError, match="lacks some tasks"):
        train(tmp_path, resume=True)
    with pytest.raises(ValueError, match="no --env"):
        train(tmp_path / "other", ENV, suite=True)


@pytest.mark.heavy
def test_dask_workers_need_no_shared_folder_and_check_their_own_device(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(members, "_is_shared", lambda member: False)
    here = {"host": "127.0.0.1", "dashboard_address": None, "processes": False, "n_workers": 1}
    with distributed.LocalCluster(protocol="tcp", threads_per_worker=2, **here) as cluster:
        address, group = cluster.scheduler_address, tmp_path / "group"
        train(group, ENV, seeds=[0, 1], scheduler=address, steps=1, **TINY)
        runs = train(group, resume=True, scheduler=address, steps=4000).runs
        with pytest.raises(ValueError, match="not available here"):
            train(tmp_path / "gpu", ENV, seeds=[0], scheduler=address, device="abacus")
    assert (tmp_path / "gpu/group.json").exists()  # so it was the worker that refused
    train(tmp_path / "alone", ENV, seed=1, steps=1, **TINY)
    alone = train(tmp_path / "alone", resume=True, steps=4000)
    np.testing.assert_equal(arrays(runs[1]), arrays(alone))
    assert make_agent(runs[0], make(ENV)) and (runs[0] / "progress.csv").exists()


@pytest.mark.slow
def test_matplotlibs_settings_do_not_stop_the_curve(tmp_path, monkeypatch):
    (tmp_path / "matplotlibrc").write_text("text.usetex: True")
    monkeypatch.setenv("MATPLOTLIBRC", str(tmp_path))
    monkeypatch.setenv("MPLBACKEND", "no such backend")
    code = (
        "import sys, pathlib; from solitaire_agents.learning.logs import draw_curve;"
        "draw_curve(pathlib.Path(sys.argv[1]), 'a_b', 'win', [{'steps': 1, 'win_rate': 0.5}])"
    )
    run_python("-c", code, tmp_path)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_nor_does_a_picture_that_cannot_be_drawn_stop_a_run(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.warns(UserWarning, match="curve.png could not be drawn"):
        assert train(tmp_path, ENV, steps=1, **TINY).history
