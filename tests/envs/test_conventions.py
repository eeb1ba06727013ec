"""What other libraries, and programs that change an environment as it runs, rely on."""

import copy
import pickle
import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

from solitaire_envs import Batch, SolitaireEnv, SolitaireVectorEnv, deal_text, make_game, with_mask
from tests.support import GAMES, game_of, make, make_vec, pick_all


def test_an_unknown_option_is_also_the_type_error_that_torchrl_probes_for():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as caught:
        make("Klondike-v0", frameskip=1)
    assert isinstance(caught.value, ValueError)


def test_reset_and_step_have_the_same_info():
    env = make("Klondike-v0")
    first, second = env.reset(seed=0)[1], env.step(156)[4]
    assert {k: type(v) for k, v in first.items()} == {k: type(v) for k, v in second.items()}


def test_copies_made_before_a_reset_get_different_deals():
    for env in (make("Golf-v0"), make_vec("Golf-v0", 1)):
        assert len({int(np.sum(copy.deepcopy(env).reset()[1]["deal"])) for _ in range(3)}) == 3


def test_a_pool_of_numbers_and_texts_works_under_sync():
    deals = [3, deal_text(4)]
    envs = make_vec("Golf-v0", 16, deals=deals, vectorization_mode="sync")
    assert set(envs.reset(seed=0)[1]["deal"]) == set(deals)


def test_a_pool_of_texts_works_under_numpy_to_torch():
    pytest.importorskip("torch")
    pytest.importorskip("numpy", "2.1")  # as the wrapper demands
    env = gym.wrappers.NumpyToTorch(make("Golf-v0", deals=[deal_text(4)]))
    assert env.reset()[1]["deal"] == deal_text(4)
    envs = gym.wrappers.vector.NumpyToTorch(make_vec("Golf-v0", 2, deals=[deal_text(4)]))
    assert list(envs.reset()[1]["deal"]) == [deal_text(4)] * 2


@pytest.mark.parametrize("deals", [range(3, 5), np.array([3, 4]), [np.int64(3), 4]], ids=repr)
def test_a_spec_rebuilds_its_environment_from_json(deals):
    env = with_mask(make("Golf-v0", deals=deals), "tianshou")
    twin = gym.make(EnvSpec.from_json(env.spec.to_json()))
    np.testing.assert_equal(twin.reset(seed=1), env.reset(seed=1))


def test_call_and_get_attr_are_those_of_sync():
    ours, sync = make_vec("Golf-v0", 3), make_vec("Golf-v0", 3, vectorization_mode="sync")
    ours.reset(seed=0), sync.reset(seed=0)
    np.testing.assert_equal(ours.call("action_masks"), sync.call("action_masks"))
    assert ours.get_attr("action_space") == sync.get_attr("action_space")


def test_a_curriculum_changes_the_deals_and_then_the_states():
    envs, rng = make_vec("Golf-v0", 4, max_episode_steps=1), np.random.default_rng(0)
    envs.reset(seed=0)
    for name, value, deal in [("deals", [7], 7), ("start_states", [envs.game.deal_state(9)], 9)]:
        setattr(envs.unwrapped, name, value)
        for _ in range(2):
            envs.step(pick_all(envs.action_masks(), rng))
        assert (envs.get_state() == envs.game.deal_state(deal)).all()


@pytest.mark.parametrize("name", GAMES)
def test_only_the_live_games_step(name):
    batch, live = Batch(game_of(name), 4), np.array([True, False, True, False])
    batch.reset(seed=0)
    before = batch.get_state()
    batch.step(batch.action_masks().argmax(axis=1), live)
    assert ((batch.get_state() != before).any(axis=1) == live).all()


def test_a_pickled_snapshot_restores():
    batch = Batch(game_of("Klondike-v0"), 2, deals=[1, 2])
    batch.reset(seed=0)
    saved, before = pickle.dumps(batch.snapshot()), batch.get_state()
    batch.step([156, 156])
    batch.restore(pickle.loads(saved))
    assert (batch.get_state() == before).all()


def test_threads_that_share_a_batch_take_turns():
    batch = Batch(game_of("KlondikeForward-v0"), 512)
    batch.reset(seed=0)

    def work(seed):
        rng = np.random.default_rng(seed)
        for _ in range(100):
            batch.step(pick_all(batch.action_masks(), rng))

    threads = [threading.Thread(target=work, args=(seed,)) for seed in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all(batch.game.check_state(state) is not None for state in batch.get_state())


def test_running_out_the_limit_on_illegal_actions_warns_once():
    env = make("Klondike-v0", max_episode_steps=30)
    illegal = int(env.reset(options={"deal": 0})[1]["action_mask"].argmin())
    with pytest.warns(UserWarning, match="mask") as caught:
        for _ in range(2):
            for _ in range(30):
                env.step(illegal)
            env.reset(options={"deal": 0})
    assert len(caught) == 1


def test_views_of_a_tensor_keep_its_gradients():
    torch = pytest.importorskip("torch")
    env = make("Klondike-v0").unwrapped
    observations = torch.tensor(env.reset(seed=0)[0][None], dtype=torch.float32, requires_grad=True)
    env.views(observations)["face_down"].sum().backward()
    assert observations.grad.sum() == 7


def test_a_game_is_named_as_gym_make_and_bench_name_it():
    golf = game_of("Golf-v0")
    assert make_game("Golf-v0") == make_game("solitaire_envs:Solitaire/Golf-v0") == golf
    for wrong in (["Golf-v0"], make("Golf-v0"), type(golf), None, "os:getcwd"):
        with pytest.raises(TypeError, match="Game"):
            make_game(wrong)
    for kind in (SolitaireEnv, SolitaireVectorEnv):
        assert kind("KlondikeVegas-v0").reward_name == "vegas"
        assert kind("KlondikeVegas-v0", reward="progress").reward_name == "progress"


def test_tensors_serve_as_actions_deals_and_states():
    torch = pytest.importorskip("torch")
    env, envs = make("Golf-v0", deals=torch.tensor([4])), make_vec("Golf-v0", 2)
    assert env.reset()[1]["deal"] == 4
    assert not env.step(torch.tensor(52))[4]["illegal_action"]
    with pytest.raises(TypeError, match="must be an integer"):
        env.step(torch.tensor(True))
    assert envs.reset(options={"deal": torch.tensor([5, 6])})[1]["deal"].tolist() == [5, 6]
    states = torch.tensor(envs.game.deal_states([1, 2]))
    envs.reset(options={"state": states})
    assert (envs.get_state() == states.numpy()).all()
    with pytest.raises(ValueError, match="row 0: a state needs int64, and this one is int32"):
        envs.set_state(states.int())
