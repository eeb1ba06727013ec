"""Stored games are reused only for the agent that played them."""

import argparse
import random
import subprocess
import sys
import time
from contextlib import nullcontext

import numpy as np
import pytest

from solitaire_agents import bench
from tests.agents.test_bench import games
from tests.support import run_python

ENV = "Golf-v0"


def legal(mask):
    return np.flatnonzero(mask)


def test_a_changed_value_is_noticed_and_an_irrelevant_one_is_not(tmp_path):
    settings = argparse.Namespace(choose=min, started=time.time())
    agents = {"mine": lambda observation, mask: settings.choose(legal(mask))}
    bench(ENV, agents, 100, tmp_path)
    settings.started += 1
    summary, before = bench(ENV, agents, 100, tmp_path), games(tmp_path)
    assert summary.reused == 100
    assert summary.reuse_checks["mine"].startswith("40 of 100 were played again,")
    settings.choose = max
    with pytest.raises(ValueError, match=r"mine has changed .* plays deal \d+ differently"):
        bench(ENV, agents, 120, tmp_path)
    assert games(tmp_path) == before


def test_an_edit_to_a_module_that_act_imports_is_looked_for_in_every_game(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def act(o, mask):\n    import late_rule\n    return late_rule.choose(o, mask)"
    )
    rule = "def choose(o, mask):\n    return mask.nonzero()[0][{}]"
    (tmp_path / "late_rule.py").write_text(rule.format("0"))
    agents, out = [f"mine={tmp_path / 'mine.py'}:act"], tmp_path / "out"
    bench(ENV, agents, 60, out)
    (tmp_path / "late_rule.py").write_text(rule.format("0 * 1"))
    assert "60 of 60" in bench(ENV, agents, 60, out).reuse_checks["mine"]
    assert "32 of 60" in bench(ENV, agents, 60, out).reuse_checks["mine"]
    (tmp_path / "late_rule.py").write_text(rule.format("-1"))
    with pytest.raises(ValueError, match="has changed"):
        bench(ENV, agents, 60, out)


def test_a_built_in_agent_with_other_options_is_another_agent(tmp_path):
    name = "KlondikeForwardDrawOne-v0"
    bench(name, {"h": "heuristic"}, 5, tmp_path)
    with pytest.raises(ValueError, match="has changed"):
        bench(name, {"h": "heuristic:without=turn_cards_first"}, 5, tmp_path)


class Flaky:
    def __init__(self, failures):
        self.failures, self.games = failures, 0

    def reset(self):
        self.games += 1
        if self.games <= self.failures:
            raise ConnectionError("no route")

    def act(self, observation, mask):
        return legal(mask)[0]


def test_a_mended_agents_failures_are_not_reused(tmp_path):
    assert bench(ENV, {"a": Flaky(99)}, 5, tmp_path).agents[0].failed == 5
    with pytest.raises(ValueError, match=r"has changed.*--retry-errors"):
        bench(ENV, {"a": Flaky(0)}, 5, tmp_path)
    assert bench(ENV, {"a": Flaky(0)}, 5, tmp_path, retry_errors=True).agents[0].failed == 0


def test_only_the_games_that_ended_in_an_error_are_retried(tmp_path):
    bench(ENV, {"a": Flaky(1)}, 6, tmp_path / "a")
    with pytest.warns(UserWarning, match="still count as losses"):
        assert bench(ENV, {"a": Flaky(0)}, 6, tmp_path / "a").agents[0].failed == 1
    assert bench(ENV, {"a": Flaky(0)}, 6, tmp_path / "a", retry_errors=True).reused == 5
    bench(ENV, {"a": Flaky(0)}, 6, tmp_path / "b")
    assert games(tmp_path / "a") == games(tmp_path / "b")
    with pytest.raises(ValueError, match="needs their --out"):
        bench(ENV, ["random"], 1, retry_errors=True)


def test_games_lost_to_illegal_moves_are_not_offered_a_retry(tmp_path):
    bench(ENV, {"a": lambda observation, mask: mask.argmin()}, 3, tmp_path)
    with pytest.raises(ValueError, match=r"has changed.* on deal \d; give it a new label"):
        bench(ENV, {"a": Flaky(0)}, 3, tmp_path, retry_errors=True)


def test_an_unseeded_agent_that_always_fails_has_not_changed(tmp_path):
    rng = random.Random(0)
    agents = {
        "a": lambda observation, mask: mask.argmax() if rng.random() < 0.05 else mask.argmin()
    }
    assert bench(ENV, agents, 8, tmp_path).agents[0].failed == 8
    with pytest.warns(UserWarning, match="cannot be checked"):
        assert bench(ENV, agents, 8, tmp_path).reused == 8


def test_a_stated_version_is_trusted(tmp_path):
    agent = Flaky(0)
    agent.version = "1"
    bench(ENV, {"a": agent}, 4, tmp_path)
    assert "version 1" in bench(ENV, {"a": agent}, 5, tmp_path).reuse_checks["a"]
    assert agent.games == 5
    agent.version = (1, 1)
    with pytest.raises(ValueError, match="another version"):
        bench(ENV, {"a": agent}, 5, tmp_path)


def test_an_agent_that_ignores_its_seed_carries_on_with_a_warning(tmp_path):
    rng = random.Random(0)
    agents = {"a": lambda observation, mask: rng.choice(legal(mask))}
    bench(ENV, agents, 5, tmp_path)
    with pytest.warns(UserWarning, match="cannot be checked"):
        assert bench(ENV, agents, 8, tmp_path).reused == 5
    with pytest.raises(ValueError, match="its source differs"):
        bench(ENV, {"a": lambda observation, mask: rng.choice(legal(mask)[:2])}, 8, tmp_path)


def test_an_edit_beside_an_agent_that_cannot_be_checked_is_mentioned(tmp_path):
    source = "import random\nrng = random.Random(0)\nact = lambda o, m: rng.choice(m.nonzero()[0])"
    (tmp_path / "mine.py").write_text(source)
    agents = [f"{tmp_path / 'mine.py'}:act"]
    for text in ("", "# edited"):
        (tmp_path / "helper.py").write_text(text)
        with pytest.warns(UserWarning, match="files or the release") if text else nullcontext():
            bench(ENV, agents, 4, tmp_path / "out")


def test_rounding_between_equal_moves_is_no_change(tmp_path):
    class Level:
        def evaluate(self, observations, masks):
            tilt = 1e-7 if len(masks) > 60 else -1e-7
            return 1 + tilt * np.arange(masks.shape[1]) * np.ones(masks.shape), None

    bench(ENV, {"a": Level()}, 200, tmp_path)
    assert "the same" in bench(ENV, {"a": Level()}, 200, tmp_path).reuse_checks["a"]


@pytest.mark.slow
def test_games_that_ran_out_of_time_are_played_again_when_there_is_more(tmp_path):
    def slow(observation, mask):
        time.sleep(0.01)
        return mask.nonzero()[0][-1]

    assert bench(ENV, {"a": slow}, 1, tmp_path, time_limit=0.05).agents[0].failed == 1
    summary = bench(ENV, {"a": slow}, 1, tmp_path)
    assert (summary.reused, summary.agents[0].failed) == (0, 0)


SCRIPT = """
import os
from solitaire_agents import bench

def act(observation, mask):
    if not os.path.exists("killed"):
        open("killed", "w").close()
        os._exit(9)
    return mask.argmax()

print("started", flush=True)
print(bench("Golf-v0", [act], 3, "out").agents[0].results)
"""


@pytest.mark.slow
def test_a_script_with_no_main_guard_carries_on_after_a_kill(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    assert subprocess.run([sys.executable, "script.py"], cwd=tmp_path).returncode == 9
    assert run_python("script.py", cwd=tmp_path).splitlines() == ["started", "{'lost': 3}"]
