"""Training a user's own torch module, and opening its run."""

import json

import numpy as np
import pytest

pytest.importorskip("sb3_contrib")

import torch

from solitaire_agents import bench, make_agent
from solitaire_agents.cli import main
from solitaire_agents.learning import load_model, train
from solitaire_agents.network.archive import read_archive
from solitaire_agents.players import modules
from tests.support import make

ENV = "Golf-v0"
TINY = {"games": 8, "rollout_steps": 16, "batch_size": 64, "checkpoint_steps": 128}
TINY |= {"validation_deals": 8}
SOURCE = """
import pathlib, torch
pathlib.Path(__file__).with_suffix(".ran").touch()

class Mine(torch.nn.Module):
    def __init__(self, env):
        super().__init__()
        self.layer = torch.nn.Linear(env.observation_space.shape[0], env.action_space.n + 1)

    def forward(self, observations, masks):
        out = self.layer(observations.float())
        return out[:, 1:], out[:, 0]
"""


class Awkward(torch.nn.Module):
    """It has a counter, a buffer of -inf, dropout and no critic, and it reads the cards."""

    observation = "cards"

    def __init__(self, env):
        super().__init__()
        layers = torch.nn.LazyLinear(8), torch.nn.BatchNorm1d(8), torch.nn.Dropout(0.1)
        self.layers = torch.nn.Sequential(*layers, torch.nn.Linear(8, env.action_space.n))
        self.register_buffer("never", torch.tensor(-torch.inf))

    def forward(self, observations, masks):
        assert (observations.dtype, masks.dtype) == (torch.uint8, torch.bool)
        return torch.where(masks, self.layers(observations.float()), self.never), None

    def evaluate(self, states, actions):
        """As in many PPO scripts: for its owner's loss, and not the protocol's."""
        return self.layers(states.float()).gather(1, actions)


class WithoutForward(torch.nn.Linear):
    def evaluate(self, observations, masks):
        return np.zeros(masks.shape), None


class Thrifty(torch.nn.Module):
    """One number: how much it likes to draw. Its values count the masks that it is given."""

    def __init__(self, env):
        super().__init__()
        self.draw = torch.nn.Parameter(torch.tensor(0.5))

    def forward(self, observations, masks):
        assert not masks.all(1).any()
        logits = torch.cat([torch.zeros(masks.shape[1] - 1), self.draw[None]])
        return logits.expand(masks.shape), torch.zeros(len(masks))


def test_a_module_learns_and_always_gets_true_masks(tmp_path):
    limit = {"max_episode_steps": 9}  # SB3 asks for a cut-off game's value without its mask
    run = train(tmp_path, ENV, policy=Thrifty, options=limit, steps=1024, learning_rate=0.1, **TINY)
    assert read_archive(run / "latest.npz").arrays["actor.draw"] < 0
    assert run.history[-1]["validation_return"] > 0.1
    assert (run / "curve.png").exists()


@pytest.mark.filterwarnings("ignore:.*validated on")
def test_a_group_of_modules_resumes_and_plays_as_it_was_validated(tmp_path):
    group = train(tmp_path, ENV, policy=Awkward, seeds=[0, 1], steps=128, **TINY)
    train(tmp_path, resume=True, steps=256, policy=Awkward)
    assert [[row["steps"] for row in run.history] for run in group.runs] == [[128, 256]] * 2
    run = group.runs[1]
    best = read_archive(run / "best.npz").description
    result = bench(ENV, [run], list(range(2**31, 2**31 + 8))).agents[0]
    assert result.mean_scores["progress"] == pytest.approx(best["validation_return"])
    assert bench(ENV, [group], 2).agents[0].games == 4
    observation, info = make(ENV, observation="cards").reset(seed=0)
    mask = info["action_mask"] != 0
    chosen = load_model(run).predict(observation, action_masks=mask, deterministic=True)[0]
    assert chosen == run.agent.act(observation, mask)


def test_a_live_network_can_be_imitated(tmp_path):
    class NeverDraws:
        def evaluate(self, observations, masks):
            return np.tile(-np.arange(masks.shape[1]), (len(masks), 1)), None

    copying = {"imitate": NeverDraws(), "imitation_steps": 128, "imitation_rate": 0.1}
    run = train(tmp_path, ENV, policy=Thrifty, steps=0, **copying, **TINY)
    assert read_archive(run / "latest.npz").arrays["actor.draw"] < 0.45


def test_a_module_plays_by_whichever_of_its_methods_fits():
    env = make(ENV, observation="cards")
    observation, info = env.reset(seed=0)
    for module in (Awkward(env), WithoutForward(3, 3)):
        assert info["action_mask"][make_agent(module, env).act(observation, info["action_mask"])]


def test_a_run_folder_imports_no_code_that_the_user_has_not_named(tmp_path, monkeypatch):
    run, file, trace = tmp_path / "run", tmp_path / "mine.py", tmp_path / "mine.ran"
    file.write_text(SOURCE)
    flags = [word for name, value in TINY.items() for word in ("--set", f"{name}={value}")]
    flags += ["--env", ENV, "--out", str(run), "--steps", "128", "--test-deals", "2"]
    with pytest.raises(SystemExit, match="0"):
        main(["train", "--policy", f"{file}:Mine", *flags])
    trace.unlink()
    file.write_text(SOURCE + "\n")  # so that an import would run it again
    monkeypatch.setattr(modules, "_trained_here", {})
    for opening in (
        lambda: make_agent(run, make(ENV)),
        lambda: make_agent("search", make(ENV), scorer=run),
        lambda: train(run, resume=True, steps=256),
        lambda: load_model(run),
    ):
        with pytest.raises(ValueError, match="unless you name it"):
            opening()
    assert not trace.exists()
    assert bench(ENV, [f"{run}:policy={file}:Mine"], 2).agents[0].mean_moves
    assert len(train(run, resume=True, steps=256, policy=f"{file}:Mine").history) == 2
    with pytest.raises(ValueError, match=r"does not fit the policy.*draw is missing"):
        make_agent(run, make(ENV), policy=Thrifty)


@pytest.mark.parametrize("key", ["env_id", "imitate"])
def test_nor_does_resuming_import_a_stored_game_or_teacher(tmp_path, monkeypatch, key):
    (tmp_path / "planted.py").write_text(SOURCE)
    monkeypatch.chdir(tmp_path)
    run = train("run", ENV, algo="reinforce", steps=10, games=8, validation_deals=2)
    config = json.loads((run / "config.json").read_text())
    if key == "env_id":
        config[key] = f"planted:{config[key]}"
    else:
        config["settings"][key] = "planted.py:Mine"
    (run / "config.json").write_text(json.dumps(config))
    for name in ("latest.npz", "progress.csv"):
        (run / name).unlink()
    with pytest.raises(ValueError, match="unless you name it"):
        train(run, resume=True)
    assert not (tmp_path / "planted.ran").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"policy": lambda env: np.zeros(3)}, "no torch.nn.Module"),
        ({"policy": torch.nn.Linear}, "cannot make policy"),
        ({"policy": lambda env: torch.nn.Linear(3, 3)}, "cannot play"),
        ({"policy": lambda env: WithoutForward(3, 3)}, "cannot play"),
        ({"policy": "mine.py"}, "mine.py:NAME"),
        ({"policy": "absent.py:Mine"}, "there is no file"),
        ({"policy": Thrifty, "algo": "reinforce"}, "structured network only"),
        ({"policy": Awkward, "options": {"observation": "full"}}, "reads observation=cards"),
    ],
)
def test_a_policy_that_cannot_train_writes_nothing(tmp_path, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        train(tmp_path / "run", ENV, **arguments)
    assert not (tmp_path / "run").exists()
