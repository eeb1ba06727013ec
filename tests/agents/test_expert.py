"""`train --algo expert`."""

import numpy as np
import pytest
import typer

from solitaire_agents import make_agent, solve
from solitaire_agents.games.spider import self_play
from solitaire_agents.games.spider.planner import Planner
from solitaire_agents.games.spider.value_learning import SpiderValues
from solitaire_agents.learning import judging, train
from solitaire_agents.network.archive import read_archive
from solitaire_agents.planning.value_model import Targets
from solitaire_envs.spider.actions import DEAL
from tests.support import make, play

FORWARD, SPIDER = "KlondikeForward-v0", "SpiderForwardOneSuit-v0"
SMALL = {"algo": "expert", "rollouts": 30, "games": 16, "validation_deals": 20}
VALUES_ALONE = {"algo": "expert", "init": "policy", "learn_policy": False, "games": 0}


def rows_of(folder, env_id, **settings):
    rows = []
    train(folder, env_id, on_checkpoint=rows.append, **settings)
    return rows


def games(env, **options):
    agent = make_agent("search", env, 0, **options)
    return [play(agent, env, deal)[1] for deal in range(3)]


@pytest.mark.heavy
def test_the_policy_and_its_critic_learn_from_the_search(tmp_path):
    settings = SMALL | {"steps": 8000, "checkpoint_steps": 4000, "width": 32, "epochs": 4}
    rows = rows_of(tmp_path, "FreeCellForward-v0", **settings, learning_rate=0.01, gamma=1.0)
    assert rows[-1]["validation_win_rate"] > 0.2  # random play wins 0.3%
    env = make("FreeCellForward-v0")
    agent = make_agent(tmp_path, env)
    assert abs(np.mean([agent.value(env.reset(seed=seed)[0]) for seed in range(20)]) - 2) < 0.5


@pytest.mark.parametrize(
    ("name", "setting"),
    [("Golf-v0", "positions"), ("Golf-v0", "batch_size"), ("KlondikeForwardVegas-v0", "shaping")],
)
def test_a_setting_that_the_games_search_lacks_gets_a_warning(tmp_path, name, setting):
    with pytest.warns(UserWarning, match=f"no use for .*{setting}"):
        train(tmp_path, name, **SMALL | {"steps": 1, setting: 50})


def test_practice_games_are_on_the_runs_deals(tmp_path):
    lost = next(deal for deal in range(2**32, 2**33) if solve(deal).verdict == "unwinnable")
    settings = VALUES_ALONE | {"rollouts": 0, "steps": 200, "validation_deals": 1}
    assert rows_of(tmp_path, FORWARD, deals=[lost], **settings)[-1]["win_rate"] == 0


def test_a_users_module_learns_and_guides_its_own_games(tmp_path):
    torch = pytest.importorskip("torch")
    batches = []

    class Linear(torch.nn.Module):
        def __init__(self, env):
            super().__init__()
            self.layer = torch.nn.Linear(env.observation_space.shape[0], env.action_space.n + 1)

        def forward(self, observations, masks):
            batches.extend([] if self.training else [len(masks)])
            out = self.layer(observations.float())
            return out[:, :-1], out[:, -1]

    settings = SMALL | {"games": 4, "steps": 400, "checkpoint_steps": 100, "epochs": 4}
    rows = rows_of(tmp_path, "Golf-v0", policy=Linear, evaluations=4000, **settings)
    assert len(rows) >= 3 and sum(batches) > 4 * 400
    assert games(make("Golf-v0"), scorer=tmp_path, evaluations=3000)


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("Golf-v0", {"practice": 10}, "no value network of its own"),
        ("Golf-v0", {"rollouts": 0}, "only learn its own moves"),
        (FORWARD, {"learn_policy": False}, "--init policy"),
        (FORWARD, {"init": "judge"}, "give it as value_init"),
        (FORWARD, {"value_init": "missing.npz"}, "no weights at"),
        (FORWARD, {"value_init": "shipped", "value_width": 32}, "need value_width=64"),
    ],
)
def test_a_mistake_is_found_before_anything_is_written(tmp_path, name, settings, cause):
    with pytest.raises(ValueError, match=cause):
        train(tmp_path / "run", name, algo="expert", **settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.heavy
def test_the_released_commands_write_value_files_that_the_search_takes(tmp_path):
    judging.main(tmp_path / "a.npz", FORWARD, 128)
    self_play.main(tmp_path / "b.npz", suits=1, games=4, positions=30)
    self_play.main(tmp_path / "b.npz", suits=1, games=4, positions=30, init=tmp_path / "b.npz")
    for name, file, effort in ((FORWARD, "a", {"rollouts": 100}), (SPIDER, "b", {"positions": 30})):
        env, path = make(name), tmp_path / f"{file}.npz"
        assert "--algo expert" in read_archive(path).description["command"]
        assert games(env, **effort, value_network=path) != games(env, **effort)
    for main, arguments, cause in [
        (judging.main, {"out": tmp_path / "a.npz", "env": FORWARD}, "must be a new file"),
        (judging.main, {"out": tmp_path / "c.npz", "env": "Golf-v0"}, "has no value network"),
        (self_play.main, {"out": tmp_path / "c.npz", "init": tmp_path / "a.npz"}, "for Klondike"),
        (self_play.main, {"out": tmp_path / "no" / "c.npz"}, "a folder that exists"),
    ]:
        with pytest.raises(typer.BadParameter, match=cause):
            main(**arguments)


def test_spiders_examples_are_the_ends_of_lines_as_its_tree_valued_them():
    env = make("SpiderForwardTwoSuits-v0")
    game, guidance = env.unwrapped.game, make_agent("search", env).guidance
    model, planner = (
        SpiderValues(guidance, 32, np.random.default_rng(0)),
        Planner(guidance.weights, 100),
    )
    model.load({"table": guidance.weights})
    state, actions, chances = game.deal_state(0), [], []
    for _ in range(25):
        value, line = planner.best_lines(state, game.observe(state)[1], 1)[0]
        chances.append(1 / (1 + np.exp(-value - 0.004 * np.sum(np.array(line) != DEAL))))
        actions += line
        for action in line:
            game.kernels.play(state, action)
    examples = model.examples(game.deal_state(0), np.array(actions), Targets(0.0, 0.0, np.inf, 100))
    assert examples.targets[::2] == pytest.approx(chances, abs=1e-4)
    assert examples.targets[1:-1:2] == pytest.approx(chances[1:], abs=1e-4)
