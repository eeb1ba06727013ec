"""What every id promises."""

import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from solitaire_envs import deal_text
from tests.support import IDS, make, pick, random_game

every_id = pytest.mark.parametrize("name", IDS)


@every_id
def test_gymnasiums_checker_has_no_complaint(name):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(name).unwrapped)


@every_id
def test_observations_and_masks(name):
    env = make(name)
    for observation, info in random_game(env, 1):
        mask = env.unwrapped.action_masks()
        assert observation in env.observation_space
        assert (mask.dtype, info["action_mask"].dtype) == (bool, np.int8)
        assert mask.any()
        assert (mask == info["action_mask"]).all()
        info["action_mask"][:] = mask  # the arrays are the caller's own
        mask[:] = False


@every_id
def test_move_text_round_trips(name):
    env = make(name).unwrapped
    for action in range(env.action_space.n):
        assert env.action_id(env.action_name(action)) == action
        assert env.action_id(f" {env.action_name(action).swapcase()} ") == action
    with pytest.raises(ValueError, match="not a move"):
        env.action_id("7H>9Z")


@every_id
def test_an_illegal_action_changes_nothing(name):
    env, strict = make(name), make(name, strict=True)
    observation, info = env.reset(seed=0)
    strict.reset(seed=0)
    for action in np.flatnonzero(info["action_mask"] == 0):
        after, reward, terminated, _, result = env.step(action)
        assert (after == observation).all()
        assert (reward, terminated, result["illegal_action"]) == (0, False, True)
        with pytest.raises(ValueError, match=r"illegal action .*: \w"):
            strict.step(action)
    assert (strict.unwrapped.get_state() == env.unwrapped.get_state()).all()


@pytest.mark.parametrize(
    "action", [-1, 157, 2**70, np.int64(-1), 1.0, True, "draw", None, np.array([1])]
)
def test_a_bad_action_raises(action):
    env = make("Klondike-v0")
    env.reset(seed=0)
    before = env.unwrapped.get_state()
    with pytest.raises((TypeError, ValueError), match=r"out of range|must be an integer"):
        env.step(action)
    assert (env.unwrapped.get_state() == before).all()


@pytest.mark.parametrize("action", [np.array(156), np.uint8(156), np.int32(156)])
def test_numpy_integers_are_actions(action):
    env = make("Klondike-v0")
    env.reset(seed=0)
    assert not env.step(action)[4]["illegal_action"]


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("Klondike-v0", {"draw": 2}, "draw must be 1 or 3"),
        ("Klondike-v0", {"draw": True}, "draw must be 1 or 3"),
        ("Klondike-v0", {"passes": 0}, "passes"),
        ("Klondike-v0", {"pases": 3}, "did you mean 'passes'"),
        ("Klondike-v0", {"moves": "fast"}, "unknown moves"),
        ("Klondike-v0", {"thoughtful": "false"}, "True or False"),
        ("Klondike-v0", {"deals": []}, "empty"),
        ("Crossword-v0", {"reward": "vegas"}, "unknown reward"),
        ("Golf-v0", {"wrap": True, "queens_on_kings": False}, "choose one"),
        ("FreeCell-v0", {"cells": 5}, "cells"),
        ("Spider-v0", {"suits": 3}, "suits must be 1, 2 or 4"),
        ("CrosswordShuffled-v0", {"spaced_faces": True}, "no reserve to space"),
    ],
)
def test_bad_options_name_their_cause(name, options, cause):
    with pytest.raises(ValueError, match=cause):
        make(name, **options)
    with pytest.raises(ValueError, match=cause):
        gym.make_vec(f"Solitaire/{name}", 2, **options)


def test_a_refused_reset_leaves_the_game_and_its_stream():
    env, twin = make("Klondike-v0"), make("Klondike-v0")
    env.reset(seed=1), twin.reset(seed=1)
    doubled = deal_text(0).replace("7D", "7H")
    for options, cause in [
        ({"deal": doubled}, "7H appears twice, 7D is missing"),
        ({"deal": -1}, "deal numbers run"),
        ({"deal": 1.0}, "whole number"),
        ({"dael": 1}, "unknown reset option"),
    ]:
        with pytest.raises(ValueError, match=cause):
            env.reset(seed=2, options=options)
    assert (env.unwrapped.get_state() == twin.unwrapped.get_state()).all()
    assert env.reset()[1]["deal"] == twin.reset()[1]["deal"] >= 2**32


def test_steps_need_a_game_in_play():
    env = make("Crossword-v0")
    with pytest.raises(gym.error.ResetNeeded, match="call reset before step"):
        env.step(0)
    list(random_game(env, 0))
    with pytest.raises(gym.error.ResetNeeded, match="has ended"):
        env.step(98)


def test_the_step_limit_truncates():
    env = make("Klondike-v0")
    env.reset(options={"deal": 0})
    steps = [env.step(156) for _ in range(1000)]
    assert [step[3] for step in steps] == [False] * 999 + [True]
    assert steps[-1][4]["is_success"] is False
    assert sum(step[1] for step in steps) == 0


def test_resets_keep_to_a_list_of_deals():
    deals = [3, 4, deal_text(5)]
    env = make("Klondike-v0", deals=deals)
    env.reset(seed=0)
    assert {env.reset()[1]["deal"] for _ in range(40)} == set(deals)


@every_id
@pytest.mark.parametrize(
    "duplicate",
    [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env)), lambda env: env.copy()],
)
def test_copies_play_on_alike_and_apart(name, duplicate):
    env, rng = make(name).unwrapped, np.random.default_rng(0)
    env.reset(seed=3)
    env.step(pick(env.action_masks(), rng))
    twin, before = duplicate(env), env.get_state()
    action = pick(env.action_masks(), rng)
    theirs = twin.step(action)
    assert (env.get_state() == before).all()
    np.testing.assert_equal(env.step(action), theirs)
    np.testing.assert_equal(env.reset(), twin.reset())
