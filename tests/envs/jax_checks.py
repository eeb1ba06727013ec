"""Run by test_jax.py in a process of its own, since JAX's threads do not survive a fork."""

import re
import runpy

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from solitaire_envs.jax import make


def test_jitted_steps_are_the_games_own():
    env = make("Golf-v0", wrap=True)
    start = jax.jit(jax.vmap(env.init))(jax.random.split(jax.random.key(0), 6))

    def move(state, key):
        actions = jax.random.categorical(key, jnp.log(state.legal_action_mask))
        state = jax.vmap(env.step)(state, actions)
        return state, (actions, state)

    last, (actions, seen) = jax.lax.scan(move, start, jax.random.split(jax.random.key(1), 52))
    states = env.to_states(start)
    assert len({state.tobytes() for state in states}) == 6
    for time, row in enumerate(np.asarray(actions)):
        step = env.game.step_states(states, row)
        states = step.states
        assert (np.asarray(seen.observation)[time] == step.observations).all()
        assert (np.asarray(seen.legal_action_mask)[time] == step.masks).all()
        assert (np.asarray(seen.terminated)[time] == step.terminated).all()
        np.testing.assert_allclose(np.asarray(seen.rewards)[time, :, 0], step.rewards, atol=1e-6)
    cards = jax.jit(lambda state: env.game.views(state.observation)["cards"])(last)
    assert (cards == env.game.views(step.observations)["cards"]).all()
    assert last.terminated.all()
    assert not last.truncated.any()
    assert (env.to_states(last) == states).all()


@pytest.mark.parametrize("path", ["cpu", "default"])  # an accelerator takes the second
def test_options_and_the_step_limit_hold_for_one_game_and_under_two_vmaps(path, monkeypatch):
    choose = jax.lax.platform_dependent
    monkeypatch.setattr(
        jax.lax, "platform_dependent", lambda *values, **paths: choose(*values, cpu=paths[path])
    )
    env = make("solitaire_envs:Solitaire/Golf-v0", deals=[7], max_episode_steps=2)
    state = env.init(jax.random.PRNGKey(0))
    assert (env.to_states(state) == env.game.deal_state(7)).all()
    refused = env.step(state, state.legal_action_mask.argmin())
    assert (refused.observation == state.observation).all()
    cut_off = env.step(refused, 52)
    assert (refused.truncated, cut_off.truncated, cut_off.terminated) == (False, True, False)
    both = jax.tree.map(lambda *fields: jnp.stack(fields), state, cut_off)
    each_action = jax.vmap(env.step, (None, 0))
    after = jax.vmap(each_action, (0, None))(both, jnp.full(3, 52))
    assert (env.to_states(after) == env.to_states(cut_off)).all()
    assert after.truncated.tolist() == [[False] * 3, [True] * 3]


def test_bad_input_is_refused():
    env = make("Golf-v0")
    state = env.from_states(env.game.deal_states(range(2)))
    with pytest.raises(ValueError, match=r"use jax\.vmap"):
        env.step(state, jnp.array([52, 52]))
    with pytest.raises(Exception, match="row 1: action 53 is out of range"):
        jax.block_until_ready(jax.vmap(env.step)(state, jnp.array([52, 53])))
    with pytest.raises(ValueError, match="did you mean 'Golf-v0'"):
        make("Golf")
    assert make("KlondikeVegas-v0")._reward == "vegas"


def test_the_tree_search_beats_random_play(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["", "--games", "24", "--simulations", "8"])
    runpy.run_path("examples/mctx_search.py", run_name="__main__")
    search, random = map(float, re.findall(r"mean reward ([\d.]+)", capsys.readouterr().out))
    assert search > random + 0.1
