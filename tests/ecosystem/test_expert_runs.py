"""Longer runs of `train --algo expert`."""

import multiprocessing
import os
import shutil
import signal

import numpy as np
import pytest
from distributed import LocalCluster

from solitaire_agents import bench, make_agent
from solitaire_agents.learning import train
from solitaire_agents.network.archive import read_archive
from solitaire_agents.planning.lines import padded
from tests.agents.test_expert import FORWARD, SMALL, SPIDER, VALUES_ALONE, rows_of
from tests.support import make


@pytest.mark.parametrize(
    ("name", "options", "settings"),
    [
        (FORWARD, {}, {"steps": 4000, "practice": 1000}),
        (FORWARD, {"passes": 3, "reward": "vegas"}, {"steps": 2000, "practice": 500}),
    ],
    ids=["wins", "dollars"],
)
def test_a_new_value_network_learns_how_rollouts_end(tmp_path, name, options, settings):
    settings |= {"value_init": "new", "rollouts": 0, "batch_size": 128, "value_rate": 0.003}
    train(tmp_path, name, options=options, validation_deals=1, **VALUES_ALONE | settings)
    env, results = make(name, **options), []
    agent = make_agent("search", env, 0, value_network=tmp_path)
    for deal in range(20):
        observation, info = env.reset(options={"deal": deal})
        root = agent._root(observation, agent._read(observation), info["action_mask"] > 0)
        terms = agent._terms(root, deal, 0)
        ends = [terms._replace(horizon=horizon) for horizon in (2, 0)]
        results.append([agent._play_out(root, padded([()]), t, 0, 60).mean() for t in ends])
    assert np.corrcoef(np.transpose(results))[0, 1] > 0.4


def test_a_new_value_network_learns_to_win_spider(tmp_path):
    settings = {"value_init": "new", "practice": 10, "positions": 50, "batch_size": 64}
    settings |= {"steps": 200, "checkpoint_steps": 100, "validation_deals": 1, "value_rate": 0.003}
    train(tmp_path, SPIDER, **VALUES_ALONE | settings)
    searcher = f"search:positions=50,value_network={tmp_path / 'latest.npz'}"
    assert bench(SPIDER, [searcher], 20).agents[0].wins >= 5


def test_a_run_is_the_same_if_resumed_or_shared_among_workers_that_die(tmp_path):
    settings = SMALL | {"steps": 1000, "checkpoint_steps": 500, "practice": 32, "width": 32}
    settings |= {"rollouts": 8, "value_width": 32}

    def copy_the_first(row):
        if not (tmp_path / "resumed").exists():
            shutil.copytree(tmp_path / "whole", tmp_path / "resumed")

    def kill_a_worker_once(row):
        if not killed:
            killed.append(multiprocessing.active_children()[0])
            killed[0].kill()

    killed = []
    train(tmp_path / "whole", FORWARD, on_checkpoint=copy_the_first, **settings)
    train(tmp_path / "resumed", resume=True)
    train(tmp_path / "shared", FORWARD, jobs=2, on_checkpoint=kill_a_worker_once, **settings)
    runs = [read_archive(tmp_path / name / "latest.npz") for name in ("whole", "resumed", "shared")]
    assert len({run.digest() for run in runs}) == 1
    assert killed and "value.actor.embedding" in runs[0].arrays


def test_a_run_is_the_same_on_a_cluster_that_loses_a_worker(tmp_path):
    settings = SMALL | {"steps": 1000, "checkpoint_steps": 300, "rollouts": 8}
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": quiet}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        pids = [next(iter(cluster.workers.values())).pid]

        def kill_a_worker_once(row):
            if pids:
                os.kill(pids.pop(), signal.SIGKILL)

        shared = {"scheduler": cluster.scheduler_address, "on_checkpoint": kill_a_worker_once}
        run = train(tmp_path / "shared", "Golf-v0", **shared, **settings)
    alone = train(tmp_path / "alone", "Golf-v0", **settings)
    assert len({read_archive(each / "latest.npz").digest() for each in (run, alone)}) == 1
    assert len(run.history) > 1 and not pids


def test_the_card_network_learns_from_a_search_that_it_guides(tmp_path):
    pytest.importorskip("torch")
    settings = SMALL | {"games": 2, "steps": 1, "validation_deals": 1, "evaluations": 2000}
    assert rows_of(tmp_path, "Golf-v0", policy="cards", **settings)[-1]["imitation_loss"] > 0
