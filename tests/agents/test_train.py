import csv
import json
import os
import shutil
import subprocess

import numpy as np
import pytest

pytest.importorskip("sb3_contrib")

from solitaire_agents import bench
from solitaire_agents.benchmark import read_records
from solitaire_agents.learning import train
from solitaire_agents.learning.algorithms.sb3_base import Sb3Algorithm
from solitaire_agents.network.archive import read_archive
from tests.support import CLI, GAMES, wait_for

TINY = {
    "games": 16,
    "rollout_steps": 16,
    "batch_size": 64,
    "checkpoint_steps": 256,
    "validation_deals": 4,
    "width": 8,
}


def history(folder):
    return list(csv.DictReader((folder / "progress.csv").read_text("utf-8-sig").splitlines()))


def weights(folder):
    arrays = read_archive(folder / "latest.npz").arrays
    return {name: array for name, array in arrays.items() if not name.startswith("best.")}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algo", "steps"), [("ppo", 150_000), pytest.param("dqn", 100_000, marks=pytest.mark.heavy)]
)
def test_it_learns_klondike(tmp_path, algo, steps):
    settings = {"games": 128, "batch_size": 512} if algo == "ppo" else {}
    train(tmp_path, algo=algo, steps=steps, validation_deals=50, **settings)
    trained, random = bench("KlondikeForwardDrawOne-v0", [tmp_path, "random"], 200).agents
    assert trained.win_rate.low > random.win_rate.high + 0.1
    assert {"config.json", "best.npz", "latest.npz", "curve.png", "progress.csv"} < {
        p.name for p in tmp_path.iterdir()
    }
    assert next((tmp_path / "tensorboard").iterdir()).stat().st_size > 200


@pytest.mark.slow
def test_imitation_copies_the_teacher(tmp_path):
    train(
        tmp_path,
        "CrosswordHard-v0",
        imitate="optimal",
        imitation_steps=30_000,
        steps=256,
        learning_rate=1e-6,
        **TINY | {"width": 32, "checkpoint_steps": 30_000},
    )
    assert [row["phase"] for row in history(tmp_path)] == ["imitating", "learning"]
    assert "--imitate optimal" in read_archive(tmp_path / "best.npz").description["command"]
    assert bench("CrosswordHard-v0", [tmp_path], 20).agents[0].wins >= 15


def test_the_same_seed_gives_the_same_run(tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        train(tmp_path / name, "Crossword-v0", policy="mlp", steps=512, seed=seed, **TINY)
    a, b, c = (weights(tmp_path / name)["actor.out.weight"] for name in "abc")
    assert (a == b).all() and (a != c).any()


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_resuming_restores_the_optimiser_and_meets_fresh_deals(tmp_path, monkeypatch, algo):
    monkeypatch.setattr("solitaire_agents.learning.algorithms.dqn._WARM_UP", 64)
    train(tmp_path, algo=algo, steps=512, **TINY)
    saved, seen = weights(tmp_path), {}
    update = Sb3Algorithm.update

    def spy(learner, *arguments):
        seen.setdefault("state", learner.state())
        result = update(learner, *arguments)
        seen.setdefault("deals", [info["deal"] for info in learner._env.reset_infos])
        return result

    monkeypatch.setattr(Sb3Algorithm, "update", spy)
    train(tmp_path, resume=True, steps=1024)
    np.testing.assert_equal(seen["state"], saved)
    assert weights(tmp_path)["optimiser.0.step"] > saved["optimiser.0.step"] > 0
    assert [int(row["steps"]) for row in history(tmp_path)] == [256, 512, 768, 1024]
    assert (
        0
        < float(history(tmp_path)[-1]["learning_rate"])
        <= float(history(tmp_path)[0]["learning_rate"]) / 2
    )
    resumed = seen.pop("deals")
    train(tmp_path / "new", algo=algo, steps=256, **TINY)
    assert not set(resumed) & set(seen["deals"])


@pytest.mark.slow
def test_a_killed_run_carries_on(tmp_path):
    flags = [word for name, value in TINY.items() for word in ("--set", f"{name}={value}")]
    with subprocess.Popen([*CLI, "train", "--out", tmp_path, "--steps", "2560", *flags]) as process:
        wait_for((tmp_path / "latest.npz").exists)
        with pytest.raises(ValueError, match="another process"):
            train(tmp_path, resume=True)
        process.kill()
    assert read_archive(tmp_path / "latest.npz").description["steps"] < 2560
    train(tmp_path, resume=True)
    assert [int(row["steps"]) for row in history(tmp_path)] == list(range(256, 2561, 256))


def test_existing_runs_and_bad_checkpoints_are_refused(tmp_path):
    run, other = tmp_path / "run", tmp_path / "other"
    for folder in (run, other):
        train(folder, steps=256, deals=[5, 6], **TINY)
    good = (run / "latest.npz").read_bytes()
    for call, cause in [
        (lambda: train(run, steps=256), "not empty"),
        (lambda: train(run, resume=True, seed=4), "seed is 0, not 4"),
        (lambda: train(run, "Crossword-v0", resume=True), "its environment is"),
        (lambda: train(run, resume=True, deals=[5]), "its deals are others"),
        (lambda: train(tmp_path / "none", resume=True), "no run to resume"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    assert (run / "latest.npz").read_bytes() == good
    shutil.copy(other / "latest.npz", run)
    with pytest.raises(ValueError, match="not this run's"):
        train(run, resume=True)
    (run / "latest.npz").write_bytes(good[: len(good) // 2])
    with pytest.raises(ValueError, match="cut off"):
        train(run, resume=True)


def test_flags_override_a_file_and_a_file_the_preset(tmp_path):
    (tmp_path / "my.toml").write_text("gamma = 0.5\nsteps = 9999\n", "utf-8-sig")
    train(tmp_path / "run", "Crossword-v0", config=tmp_path / "my.toml", steps=256, **TINY)
    settings = json.loads((tmp_path / "run/config.json").read_text())["settings"]
    assert (settings["gamma"], settings["steps"], settings["entropy"]) == (0.5, 256, 0.001)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"learning_rat": 0.1}, "did you mean 'learning_rate'"),
        ({"batch_size": 1000}, "must divide"),
        ({"gamma": 2}, "gamma cannot be 2"),
        ({"steps": "many"}, "steps cannot be 'many'"),
        ({"algo": "sac"}, "unknown algo"),
        ({"imitate": "nobody"}, "unknown Klondike agent"),
        ({"options": {"draw": 2}}, "draw must be"),
        ({"device": "abacus"}, "not available here"),
        ({"gamma": float("nan")}, "gamma cannot be nan"),
        ({"seeds": [0, 0]}, "each once"),
        ({"init": "nobody"}, "neither a shipped network"),
    ],
)
def test_bad_settings_write_nothing(tmp_path, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        train(tmp_path / "run", **arguments)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
@pytest.mark.parametrize("name", GAMES)
def test_every_game_trains_and_its_weights_guide_the_search(tmp_path, name, algo):
    run = train(tmp_path, name, algo=algo, steps=256, options={"max_episode_steps": 60}, **TINY)
    assert [row["steps"] for row in run.history] == [256]
    assert run.model.policy.width == 8
    if algo == "dqn" and name in ("Spider-v0", "FreeCell-v0"):
        assert not bench(name, [run], 1, options={"max_episode_steps": 30}).agents[0].failure
        return  # their searches are slow, and take both algorithms' weights alike
    search = "search:rollouts=24" + ",positions=200" * (name == "Spider-v0")
    agents = {"alone": run, "guided": f"{search},scorer={run}", "usual": search}
    summary = bench(name, agents, 2, tmp_path / "results", options={"max_episode_steps": 30})
    assert all(result.mean_moves and not result.failure for result in summary.agents)
    moves = {(r.agent, r.deal): r.moves for r in read_records(tmp_path / "results")[1]}
    if name != "FreeCell-v0":  # where nothing is hidden, the solver settles the game
        assert any(moves["guided", deal] != moves["usual", deal] for deal in range(2))


def test_a_derived_file_that_cannot_be_replaced_is_a_warning(tmp_path, monkeypatch):
    replace = os.replace

    def held_open(source, target):
        if str(target).endswith("progress.csv"):
            raise PermissionError("in use")
        replace(source, target)

    monkeypatch.setattr(os, "replace", held_open)
    with pytest.warns(UserWarning, match="progress.csv"):
        assert len(train(tmp_path, steps=512, **TINY).history) == 2


def test_an_edited_config_is_refused(tmp_path):
    train(tmp_path, steps=256, **TINY)
    config = json.loads((tmp_path / "config.json").read_text())
    config["settings"]["gamma"] = 0.3
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(ValueError, match="has been edited: gamma"):
        train(tmp_path, resume=True, steps=512)
