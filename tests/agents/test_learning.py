"""The SB3 adapter, policies and algorithms, used as a library."""

import warnings

import gymnasium as gym
import numpy as np
import pytest

pytest.importorskip("sb3_contrib")

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor, VecNormalize

from solitaire_agents import bench, make_agent
from solitaire_agents.learning import (
    MaskedDQN,
    MaskedQPolicy,
    PlainPolicy,
    SolitaireVecEnv,
    StructuredPolicy,
    load_model,
)
from solitaire_agents.learning.sb3.arrays import arrays_of
from solitaire_agents.learning.sb3.embeddings import sum_rows
from solitaire_agents.learning.sb3.legal import Legal
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.player import NetworkAgent
from tests.support import GAMES, IDS, make, pick_all

SMALL = {"n_steps": 32, "batch_size": 32, "n_epochs": 1, "seed": 0}


@pytest.mark.parametrize("name", IDS)
def test_sb3s_checker_has_no_complaint(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(name).unwrapped)


@pytest.mark.parametrize("name", IDS)
def test_the_vec_env_plays_as_single_games_do(name):
    ours = SolitaireVecEnv(name, 4, max_episode_steps=50)
    theirs = DummyVecEnv([lambda: make(name, max_episode_steps=50)] * 4)
    for env in (ours, theirs):
        env.seed(5)
        env.set_options([{"deal": 3}, {}, {}, {}])
    assert (ours.reset() == theirs.reset()).all()
    rng = np.random.default_rng(0)
    for _ in range(110):
        masks = ours.env_method("action_masks")
        assert (masks == theirs.env_method("action_masks")).all()
        actions = pick_all(masks, rng)
        (*arrays, infos), (*expected, expected_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(arrays, expected)
        for game in np.flatnonzero(arrays[2]):
            for key in ("terminal_observation", "TimeLimit.truncated", "is_success"):
                np.testing.assert_equal(infos[game][key], expected_infos[game][key])
            assert ours.reset_infos[game]["deal"] == theirs.reset_infos[game]["deal"]


@pytest.mark.parametrize("where", ["here", pytest.param("subprocesses", marks=pytest.mark.heavy)])
def test_stock_maskable_ppo_trains_with_no_wrapper(where):
    name = "solitaire_envs:Solitaire/Klondike-v0"
    if where == "here":
        env = gym.make(name, strict=True)
    else:
        env = make_vec_env(name, 2, env_kwargs={"strict": True}, vec_env_cls=SubprocVecEnv)
    model = MaskablePPO("MlpPolicy", env, **SMALL)
    before = model.policy.action_net.weight.clone()
    model.learn(64)
    env.close()
    assert not torch.equal(before, model.policy.action_net.weight)


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("policy", [StructuredPolicy, PlainPolicy])
def test_policies_agree_with_sb3s_distribution_and_with_numpy(name, policy, tmp_path):
    env = SolitaireVecEnv(name, 8, strict=True)
    model = MaskablePPO(policy, env, learning_rate=0.01, **SMALL).learn(512)
    observations, masks = model._last_obs, env.action_masks()
    inputs = torch.as_tensor(observations)
    with torch.no_grad():
        actions, values, logs = model.policy(inputs, action_masks=masks)
        stock = model.policy.get_distribution(inputs, masks)
        _, again, entropy = model.policy.evaluate_actions(inputs, actions, torch.as_tensor(masks))
    assert torch.allclose(logs, stock.log_prob(actions), atol=1e-5) and torch.allclose(logs, again)
    assert torch.allclose(entropy, stock.entropy(), atol=1e-5)

    agent = NetworkAgent(
        Archive({"policy": policy.kind, "game": name}, arrays_of(model.policy.network)), env.game
    )
    for row, (observation, mask) in enumerate(zip(observations, masks, strict=True)):
        chances = agent.probabilities(observation, mask)
        assert chances == pytest.approx(stock.distribution.probs[row].numpy(), abs=1e-4)
        assert agent.value(observation) == pytest.approx(values[row].item(), abs=1e-4)

    model.save(tmp_path / "model")
    greedy = [
        each.predict(observations, action_masks=masks, deterministic=True)[0]
        for each in (model, MaskablePPO.load(tmp_path / "model"))
    ]
    assert (greedy[0] == greedy[1]).all()


@pytest.mark.parametrize("name", ["Klondike-v0", "Crossword-v0"])
def test_the_structured_policy_takes_any_point_of_the_space(name):
    env = make(name)
    model = MaskablePPO(StructuredPolicy, env, **SMALL)
    env.observation_space.seed(0)
    high = env.observation_space.high
    noise = np.stack([high, 0 * high, *(env.observation_space.sample() for _ in range(30))])
    _, values, logs = model.policy(torch.as_tensor(noise))
    assert values.isfinite().all() and logs.isfinite().all()


@pytest.mark.parametrize("width", [5, 64])
def test_sums_of_rows_and_their_gradients_are_torchs(width):
    rng, results = np.random.default_rng(0), []
    shared, own = rng.integers(20, size=(3, 2)), rng.integers(20, size=(7, 4))
    owners, start = torch.tensor([0, 0, 0, 2, 2, 2, 2]), rng.normal(size=(20, width))
    for dtype in (torch.float32, torch.float64):  # the second goes through embedding_bag
        table = torch.tensor(start, dtype=dtype, requires_grad=True)
        sums = sum_rows(table, shared, own, owners)
        sums.square().sum().backward()
        results.append(torch.cat([sums.detach(), table.grad]).numpy())
    assert results[0] == pytest.approx(results[1], abs=1e-4)


def test_sampling_follows_the_probabilities():
    torch.manual_seed(0)
    legal = Legal.of(np.arange(20_000).repeat(2), np.tile([1, 3], 20_000), (20_000, 4), "cpu")
    actions = legal.sample(torch.tensor([0.2, 0.8]).log().repeat(20_000))
    assert np.bincount(actions) / 20_000 == pytest.approx([0, 0.2, 0, 0.8], abs=0.01)


@pytest.mark.parametrize(
    "env",
    [
        lambda: make("Klondike-v0", strict=True, max_episode_steps=20),
        lambda: SolitaireVecEnv("Klondike-v0", 4, strict=True, max_episode_steps=20),
    ],
)
def test_dqn_masks_exploration_and_targets(env):
    model = MaskedDQN(MaskedQPolicy, env(), buffer_size=1000, learning_starts=50, seed=0).learn(200)
    following = model.replay_buffer.sample(100).next_observations
    assert ((model.q_net_target(following) > -1e7) == following[:, -157:].bool()).all()
    observation, info = make("Klondike-v0").reset(seed=0)
    assert info["action_mask"][model.predict(observation, action_masks=info["action_mask"])[0]]


@pytest.mark.parametrize(
    "env",
    [
        lambda: "Solitaire/Golf-v0",
        lambda: VecMonitor(SolitaireVecEnv("Golf-v0", 2, strict=True)),
        lambda: VecNormalize(
            VecMonitor(SolitaireVecEnv("Golf-v0", 2, strict=True)), norm_obs=False
        ),
    ],
)
def test_dqn_takes_environments_as_sb3s_does(env, tmp_path):
    model = MaskedDQN("MlpPolicy", env(), buffer_size=1000, learning_starts=20, seed=0).learn(150)
    assert model.ep_info_buffer
    model.save(tmp_path / "model")
    single = make("Golf-v0", strict=True)
    loaded = MaskedDQN.load(tmp_path / "model", env=single)
    loaded.set_env(make("Golf-v0", strict=True))
    assert evaluate_policy(loaded.learn(30), single, 2, warn=False)[0] > 0


def test_our_policies_object_to_what_they_cannot_honour():
    env = SolitaireVecEnv("Klondike-v0", 2)
    with pytest.raises(ValueError, match="norm_obs=False"):
        MaskablePPO(StructuredPolicy, VecNormalize(env), **SMALL).learn(64)
    with pytest.warns(UserWarning, match="net_arch has no effect.*width"):
        model = MaskablePPO(PlainPolicy, env, policy_kwargs={"net_arch": [8]}, **SMALL)
    with pytest.raises(RuntimeError, match="cannot be traced"):
        torch.jit.trace(model.policy, torch.as_tensor(env.reset()))


def test_set_attr_takes_effect_or_raises():
    env = SolitaireVecEnv("Golf-v0", 2, render_mode="ansi")
    env.set_attr("deals", [7])
    env.reset()
    assert [info["deal"] for info in env.reset_infos] == [7, 7]
    assert env.get_attr("action_space") == [env.action_space] * 2
    with pytest.raises((ValueError, AttributeError), match="wrap"):
        env.set_attr("wrap", True)


@pytest.mark.parametrize("algorithm", [MaskablePPO, PPO, DQN])
def test_bench_takes_a_model_live_or_saved_and_masks_it(algorithm, tmp_path):
    small = {"buffer_size": 100} if algorithm is DQN else SMALL
    model = algorithm("MlpPolicy", make("Golf-v0"), **small)
    model.save(tmp_path / "model.zip")
    agents = {"live": model, "saved": f"sb3:{tmp_path / 'model.zip'}", "both": [model, model]}
    live, saved, both = bench("Golf-v0", agents, 20).agents
    assert (live.illegal_moves, live.failure) == (0, None)
    assert live.mean_scores == saved.mean_scores == pytest.approx(both.mean_scores)
    with pytest.raises(ValueError, match=r"does not fit.*Discrete\(101\)"):
        bench("Pyramid-v0", agents, 1)


@pytest.mark.parametrize("name", ["KlondikeForward-v0", "Golf-v0", "FreeCellForward-v0"])
def test_a_shipped_network_loads_into_sb3_and_learns_on(name):
    env = SolitaireVecEnv(name, 8)
    model, agent = (
        load_model("policy", env, n_steps=16, batch_size=64),
        make_agent("policy", env.game),
    )
    observations, masks = env.reset(), env.action_masks()
    chances = model.policy.get_distribution(torch.as_tensor(observations), masks).distribution.probs
    expected = list(map(agent.probabilities, observations, masks))
    assert chances.detach().numpy() == pytest.approx(np.array(expected), abs=1e-3)
    assert model.learn(128).num_timesteps == 128


def test_vec_monitor_can_log_all_that_a_single_game_reports():
    keys = ("deal", "is_success", "illegal_action")
    envs = VecMonitor(SolitaireVecEnv("Golf-v0", 2, deals=[7], max_episode_steps=1), None, keys)
    envs.reset()
    infos = envs.step(envs.env_method("action_masks").argmax(axis=1))[3]
    assert [[info["episode"][key] for key in keys] for info in infos] == [[7, False, False]] * 2


@pytest.mark.parametrize("wrap", [lambda env: env, MaskedDQN.with_masks])
def test_dqn_is_evaluated_under_vec_normalize_as_sb3s_is(wrap):
    def normalised():
        return VecNormalize(VecMonitor(SolitaireVecEnv("Golf-v0", 2, strict=True)), norm_obs=False)

    callback = MaskableEvalCallback(wrap(normalised()), eval_freq=10, n_eval_episodes=2, verbose=0)
    MaskedDQN(MaskedQPolicy, normalised(), buffer_size=100, seed=0).learn(20, [callback])
    assert callback.last_mean_reward > 0
