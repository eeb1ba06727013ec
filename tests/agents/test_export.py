"""Recorded games as Minari datasets."""

import re
import signal
import subprocess
import sys

import numpy as np
import pytest

from solitaire_agents import bench, export
from solitaire_agents.benchmark import read_records
from solitaire_envs import FIRST_TRAINING_DEAL
from tests.support import ROOT

minari = pytest.importorskip("minari")
DEALS = list(range(FIRST_TRAINING_DEAL, FIRST_TRAINING_DEAL + 12))
NAME = "solitaire/policy-v0"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    bench("Golf-v0", ["policy"], DEALS, folder)
    return folder


@pytest.fixture(autouse=True)
def datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    return tmp_path / "datasets"


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_manuals_loader_gives_the_recorded_games(results):
    dataset = export(results, "policy", NAME)
    manual, names = (ROOT / "docs/benchmarking.md").read_text(), {}
    exec(re.search(r"```py\n(import minari.*?)```", manual, re.DOTALL)[1], names)
    rows = zip(*names["steps"].values(), strict=True)
    env, records = dataset.recover_environment(), read_records(results)[1]
    for record in sorted((r for r in records if r.agent), key=lambda record: record.deal):
        observation, info = env.reset(options={"deal": record.deal})
        for action in map(env.unwrapped.action_id, record.moves):
            before = observation, info["action_mask"], action
            observation, reward, terminated, truncated, info = env.step(action)
            expected = (*before, reward, observation, terminated, truncated)
            assert all(map(np.array_equal, next(rows), expected))
    assert next(rows, None) is None
    assert list(minari.list_local_datasets()) == [NAME]
    assert "requirements" not in dataset.storage.metadata
    with pytest.raises(ValueError, match="exists already"):
        export(results, "policy", NAME)


def test_benchmark_deals_get_a_warning_and_scores_have_a_scale(tmp_path):
    bench("Golf-v0", ["policy"], 100, tmp_path / "results")
    with pytest.warns(UserWarning, match="100 of these games are on benchmark deals"):
        dataset = export(tmp_path / "results", "policy", NAME)
    mean = np.mean([episode.rewards.sum() for episode in dataset])
    assert minari.get_normalized_score(dataset, mean) == pytest.approx(1)
    assert 0.1 < dataset.storage.metadata["ref_min_score"] < mean - 0.2


@pytest.mark.filterwarnings("ignore:.*asks for observation")
def test_the_scale_is_measured_under_any_observation_and_with_a_step_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("solitaire_agents.benchmark.datasets._REFERENCE_DEALS", 2)
    options = {"observation": "cards", "max_episode_steps": -1}
    bench("Klondike-v0", ["heuristic"], DEALS[:1], tmp_path / "results", options=options)
    dataset = export(tmp_path / "results", "heuristic", NAME)
    assert dataset.storage.metadata["ref_min_score"] < dataset.storage.metadata["ref_max_score"]


def export_in_a_process(results, first):
    code = f"from solitaire_agents.cli import main\n{first}\nmain()"
    command = [sys.executable, "-c", code, "export", results, "--dataset", NAME]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.slow
def test_a_full_disk_or_a_kill_leaves_no_dataset(results, datasets):
    pytest.importorskip("resource")
    kill = "import os, pathlib; pathlib.Path.rename = lambda *_: os.kill(os.getpid(), 9)"
    assert export_in_a_process(results, kill).returncode == -signal.SIGKILL
    assert minari.list_local_datasets() == {}
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"
    done = export_in_a_process(results, limit)
    assert done.returncode == 1
    assert re.fullmatch(r"error: .*cannot write .*policy-v0: File too large\n", done.stderr)
    assert not list(datasets.rglob("*.hdf5"))
