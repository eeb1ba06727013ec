"""The compiled learner, and groups of seeds."""

import subprocess

import numpy as np
import pytest

from solitaire_agents import bench, compare
from solitaire_agents.learning import train
from solitaire_agents.learning.algorithms.reinforce import gradient
from solitaire_agents.learning.algorithms.reinforce.weights import Weights
from solitaire_agents.learning.presets import settings_for
from solitaire_agents.network import lanes, scoring
from solitaire_agents.network.archive import read_archive
from solitaire_agents.network.encoder import features_for
from solitaire_envs.compiled import kernel
from tests.support import CLI, GAMES, game_of, make, run_python, wait_for

TINY = {"algo": "reinforce", "games": 16, "checkpoint_steps": 5000, "validation_deals": 10}
ENV = "KlondikeForwardDrawOne-v0"


def arrays(folder):
    return read_archive(folder / "latest.npz").arrays


@kernel
def _score(network, position, move, sums, backward):
    scoring.share(network, position, len(position))
    if backward:
        gradient.add_move(network, move, len(move), 1.0, sums)
        gradient.add_position(network, position, len(position), sums)
    return scoring.forward(network, move, len(move))


@pytest.mark.parametrize("width", [32, 40])
def test_the_gradients_match_finite_differences(width):
    rng, features = np.random.default_rng(0), features_for(game_of("Golf-v0"))
    weights = Weights(features, width, True, rng)
    weights.table[:] = rng.normal(0, 0.3, weights.table.shape)
    weights.refresh()
    found = np.zeros_like(weights.table)
    sums = gradient.Gradients(found[: weights.split], found[weights.split :], weights.transposed)
    actor, critic = weights.actor(), weights.critic()
    position, move = np.array([1, 20, 60]), np.array([200, 300, 300])
    _score(actor, position, move, sums, True)
    gradient.add_value(critic, position, 3, 1.0, sums)

    def output_at(place, value):
        weights.table[place] = value
        return _score(actor, position, move, sums, False) + gradient.value_of(critic, position, 3)

    errors = []
    for row in np.flatnonzero(found.any(axis=1)):
        for place in ((row, unit) for unit in (0, 5, 31)):
            before = weights.table[place]
            slope = (output_at(place, before + 0.002) - output_at(place, before - 0.002)) / 0.004
            weights.table[place] = before
            errors.append(abs(slope - found[place]))
    assert len(errors) > 60
    assert np.quantile(errors, 0.98) < 0.01  # a step may cross a ReLU's corner


@kernel
def _all_lane_operations(table):
    mixed = lanes.add_scaled(lanes.load(table, 0), lanes.load(table, 1), 0.5)
    lanes.store(table, 2, lanes.gate(mixed, lanes.load(table, 1)))
    return lanes.dot(mixed, lanes.load(table, 2))


def test_compiled_lanes_match_the_plain_ones():
    compiled = np.random.default_rng(0).normal(size=(3, lanes.WIDTH)).astype(np.float32)
    plain = compiled.copy()
    expected = _all_lane_operations.py_func(plain)
    assert _all_lane_operations(compiled) == pytest.approx(expected, 1e-5)
    assert compiled == pytest.approx(plain)


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_it_learns_every_game(tmp_path, name):
    options = game_of(name).forward_rules.options
    options |= {"suits": 1} if "suits" in options else {}
    settings = TINY | {"steps": 300_000, "checkpoint_steps": 300_000}
    run = train(tmp_path, name, options=options, **settings)
    trained, random = bench(name, [run, "random"], 100, options=options).agents
    gains = [each.mean_scores["progress"] + each.win_rate.value for each in (trained, random)]
    assert gains[0] > gains[1] + 0.03


def test_a_new_crossword_network_keeps_its_reserve(tmp_path):
    settings = TINY | {"steps": 1, "learning_rate": 1e-9, "validation_deals": 1}
    agent, env = train(tmp_path, "Crossword-v0", **settings).agent, make("Crossword-v0")
    observation, mask = env.reset(seed=0)[0], env.unwrapped.action_masks()
    odds = np.exp(agent.evaluate(observation[None], mask[None])[0][0]) * mask
    assert odds[49:98].sum() < odds[:49].sum() / 4 and mask[49:98].sum() > 4 * mask[:49].sum()


@pytest.mark.parametrize(("tries", "name"), [(1, "entropy"), (1, "gamma"), (6, "gae_lambda")])
def test_a_setting_that_needs_a_critic_or_rivals_is_objected_to(tries, name):
    with pytest.warns(UserWarning, match=f"no use for the setting {name}"):
        settings_for(game_of(ENV), {"algo": "reinforce", "tries": tries, name: 0.5})


def test_threads_and_a_pause_change_nothing(tmp_path):
    train(tmp_path / "a", ENV, steps=20_000, **TINY)
    train(tmp_path / "b", ENV, steps=20_000, threads=2, **TINY)

    def stop(status):
        if status.steps > 12_000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "c", ENV, steps=20_000, on_progress=stop, **TINY)
    train(tmp_path / "c", resume=True)
    for other in "bc":
        np.testing.assert_equal(arrays(tmp_path / "a"), arrays(tmp_path / other))


def test_it_starts_from_a_network_for_other_rules_and_from_the_searchs_moves(tmp_path):
    settings = TINY | {"steps": 100, "validation_deals": 200, "learning_rate": 1e-5}
    run = train(tmp_path / "a", "KlondikeForward-v0", init=f"policy@{ENV}", **settings)
    assert run.validation_win_rate > 0.1
    teacher = {"imitate": "search:rollouts=0", "imitation_steps": 15_000, "checkpoint_steps": 10**6}
    assert train(tmp_path / "b", ENV, **settings | teacher).validation_win_rate > 0.3


@pytest.mark.slow
def test_it_needs_no_torch(tmp_path):
    code = (
        "import sys; from solitaire_agents.learning import train;"
        f"train(sys.argv[1], steps=100, **{TINY}); print('torch' in sys.modules)"
    )
    assert run_python("-c", code, tmp_path).strip() == "False"


@pytest.mark.heavy
def test_a_killed_group_carries_on_and_is_one_result(tmp_path):
    group, settings = tmp_path / "group", TINY | {"steps": 400_000, "checkpoint_steps": 20_000}
    flags = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    with subprocess.Popen(
        [*CLI, "train", "--out", group, "--seeds", "0,1,2", "--jobs", "2", *flags]
    ) as process:
        wait_for(lambda: any(group.glob("*/latest.npz")))
        process.kill()
    runs = train(group, resume=True).runs
    alone = train(tmp_path / "alone", seed=2, **settings)
    np.testing.assert_equal(arrays(runs[2]), arrays(alone))
    result = bench(ENV, {"mine": group}, 50, tmp_path / "out").agents[0]
    assert (list(result.seeds), result.games) == (["0", "1", "2"], 150)
    assert result.win_rate.value == pytest.approx(np.mean([s.value for s in result.seeds.values()]))
    assert "3 seeds" in compare([tmp_path / "out", group], figure=tmp_path / "curves.svg")
