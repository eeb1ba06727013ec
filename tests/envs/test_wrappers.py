import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from solitaire_envs import with_mask
from tests.support import make, make_vec, pick_all

FORMS = {
    "rllib": ("observations", "action_mask", np.float32),
    "torchrl": ("observation", "action_mask", bool),
    "tianshou": ("obs", "mask", bool),
}


@pytest.mark.parametrize("style", FORMS)
def test_single(style):
    inner_key, mask_key, dtype = FORMS[style]
    env = with_mask(make("Klondike-v0"), style)
    assert set(env.observation_space) == {inner_key, mask_key}
    assert env.observation_space[mask_key] == gym.spaces.Box(0, 1, (157,), dtype)
    for observation in (env.reset(seed=0)[0], env.step(156)[0]):
        assert observation in env.observation_space
        assert observation[mask_key].dtype == dtype
    assert (observation[mask_key] == env.unwrapped.action_masks()).all()
    assert gym.make(env.spec).observation_space == env.observation_space


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_vector(mode):
    env = with_mask(
        make_vec("KlondikeForward-v0", 4, autoreset_mode=mode), "rllib", mask_key="legal"
    )
    observations, _ = env.reset(seed=0)
    rng, endings = np.random.default_rng(0), 0
    assert env.autoreset_mode is mode
    for _ in range(60):
        observations, _, ended, _, info = env.step(pick_all(observations["legal"], rng))
        endings += ended.sum()
        if ended.any() and mode is AutoresetMode.DISABLED:
            observations, _ = env.reset(options={"reset_mask": ended})
        if ended.any() and mode is AutoresetMode.SAME_STEP:
            assert info["final_obs"][ended.argmax()] in env.single_observation_space
        assert observations in env.observation_space
        assert (observations["legal"] == env.unwrapped.action_masks()).all()
    assert endings


def test_bad_forms():
    for style, changes in [
        ("ray", {}),
        ("rllib", {"key": "x"}),
        ("rllib", {"mask_key": "observations"}),
    ]:
        with pytest.raises(ValueError, match=r"unknown|share the key"):
            with_mask(make("Klondike-v0"), style, **changes)


def test_what_it_cannot_wrap_is_named():
    with pytest.raises(TypeError, match="is a Box"):
        with_mask(with_mask(make("Golf-v0"), "rllib"), "rllib")
    with pytest.raises(TypeError, match="before converting"):
        with_mask(gym.wrappers.vector.DictInfoToList(make_vec("Golf-v0", 2)), "rllib").reset()
    with pytest.raises(ValueError, match="int8 cannot hold values up to 255"):
        with_mask(make("Klondike-v0"), "rllib", observation_dtype=np.int8)


def test_only_the_live_games_step_under_it():
    env = with_mask(make_vec("Golf-v0", 2), "tianshou")
    before = env.reset(seed=0)[0]["obs"]
    after = env.step([52, 52], np.array([True, False]))[0]["obs"]
    assert (after != before).any(axis=1).tolist() == [True, False]
