"""The games for JAX, under Pgx's names. They step on the host, in one call for a whole batch."""

# ruff: noqa: E402
from solitaire_envs.support.extras import require_extra

require_extra("jax")

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Self

import gymnasium as gym
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback

from solitaire_envs.arrays import Words
from solitaire_envs.deals.shuffling import FIRST_TRAINING_DEAL
from solitaire_envs.env import SolitaireEnv
from solitaire_envs.game import LOST, PLAYING, STATUS, WON
from solitaire_envs.registry import env_ids, registered_id
from solitaire_envs.support.checks import unknown_name, whole_number

__all__ = ["Env", "State", "make"]

_MOST_STEPS = 2**31 - 1


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class State:
    """One game. Under `vmap`, each field has a leading axis."""

    observation: jax.Array
    legal_action_mask: jax.Array
    rewards: jax.Array
    """Of the last step, with shape (1,): one for each player."""
    terminated: jax.Array
    won: jax.Array
    _words: jax.Array
    """The game's own state. Each word is two `uint32`, since JAX has no 64 bits by default."""
    truncated: jax.Array
    current_player: jax.Array
    _step_count: jax.Array

    def replace(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)


class _Results(NamedTuple):
    """The fields of a `State` that come from the host."""

    observations: Any
    masks: Any
    rewards: Any
    terminated: Any
    won: Any
    words: Any


def make(env_id: str, **options: Any) -> "Env":
    """An id, with or without `Solitaire/`, and the options that `gym.make` takes."""
    name = registered_id(env_id)
    if name is None:
        known = (known.removeprefix("Solitaire/") for known in env_ids())
        raise ValueError(unknown_name("environment id", env_id, known))
    if options.get("render_mode") is not None:
        raise ValueError("JAX games do not render: draw env.game.scene(env.to_states(state))")
    made: Any = gym.make(name, **options)
    return Env(name, made.unwrapped, made.spec.max_episode_steps or _MOST_STEPS)


class Env:
    """What `make` gives. `init` and `step` take one game, and work under jit, vmap and scan."""

    num_players = 1

    def __init__(self, env_id: str, env: SolitaireEnv, step_limit: int) -> None:
        self.id, self.game = env_id, env.game
        self.num_actions = len(self.game.action_names)
        self.observation_shape = (self.game.layout.size,)
        self._reward, self._strict = env.reward_name, env.strict
        self._openings = self.game.deal_states(env.deals) if env.deals else None
        self._step_limit = whole_number("max_episode_steps", step_limit, 1, _MOST_STEPS)
        results = _Results(
            jax.ShapeDtypeStruct(self.observation_shape, jnp.uint8),
            jax.ShapeDtypeStruct((self.num_actions,), jnp.bool_),
            jax.ShapeDtypeStruct((1,), jnp.float32),
            jax.ShapeDtypeStruct((), jnp.bool_),
            jax.ShapeDtypeStruct((), jnp.bool_),
            jax.ShapeDtypeStruct((2 * len(self.game.blank_state()),), jnp.uint32),
        )
        self._deal, self._step = (
            _on_host(self._deal_rows, results),
            _on_host(self._step_rows, results),
        )

    def init(self, key: jax.Array) -> State:
        """A training deal that `key` chooses, or one of the option `deals`."""
        return _new_state(self._deal(jax.random.bits(key, (2,), jnp.uint32)))

    def step(self, state: State, action: Any, key: jax.Array | None = None) -> State:
        """Make a move. A game that has ended stays as it is. No game needs `key`."""
        action = jnp.asarray(action)
        if not jnp.issubdtype(action.dtype, jnp.integer):
            raise TypeError(f"an action must be an integer, not {action.dtype}")
        if action.ndim or state.terminated.ndim:
            raise ValueError("step takes one game and one action: use jax.vmap for a batch")
        ended = state.terminated | state.truncated
        steps = state._step_count + (~ended).astype(jnp.int32)
        results = self._step(state._words, action, ended)
        truncated = state.truncated | (steps >= self._step_limit)
        return State(*results, truncated, state.current_player, steps)

    def observe(self, state: State, player_id: Any = None) -> jax.Array:
        return state.observation

    def from_states(self, states: Any) -> State:
        """A batch of games from NumPy states, such as `game.deal_states(deals)`. Not under jit."""
        return _new_state(jax.device_put(self._describe(self.game.check_states(states))))

    def to_states(self, state: State) -> Words:
        """The NumPy state of one game, or those of a batch. Not under jit."""
        return np.array(state._words, order="C").view(np.int64)

    def _describe(self, states: Words) -> _Results:
        rewards, status = np.zeros((len(states), 1), np.float32), states[:, STATUS]
        seen = self.game.observe_states(states)
        return _Results(*seen, rewards, status != PLAYING, status == WON, states.view(np.uint32))

    def _deal_rows(self, out: _Results, bits: Any) -> None:
        drawn = np.ascontiguousarray(bits).view(np.uint64)[:, 0]
        if self._openings is None:
            numbers = FIRST_TRAINING_DEAL + drawn % (2**53 - FIRST_TRAINING_DEAL)
            states = self.game.deal_states(numbers)
        else:
            states = self._openings[drawn % len(self._openings)]
        for array, rows in zip(out, self._describe(states), strict=True):
            array[:] = rows

    def _step_rows(self, out: _Results, words: Any, actions: Any, ended: Any) -> None:
        before = np.ascontiguousarray(words).view(np.int64)
        states = self.game.check_states(before)
        cut_off = ended & (states[:, STATUS] == PLAYING)
        states[cut_off, STATUS] = LOST  # so that it stands still
        step = self.game._step_in_place(
            states, actions * ~ended, self._reward, self._strict, out.observations, out.masks
        )
        out.rewards[:, 0], out.words[:] = step.rewards, states.view(np.uint32)
        out.terminated[:], out.won[:] = step.terminated, step.won
        if cut_off.any():
            for array, rows in zip(out, self._describe(before[cut_off]), strict=True):
                array[cut_off] = rows


def _new_state(results: _Results) -> State:
    zeros = jnp.zeros(results.won.shape, jnp.int32)
    return State(*results, zeros.astype(jnp.bool_), zeros, zeros)


def _on_host(fill: Callable[..., None], results: _Results) -> Callable[..., _Results]:
    """A JAX function of one game. `fill` gets a row for each game, under any number of `vmap`s."""

    def into(context: Any, out: Any, *values: Any) -> None:
        axes = len(values[0].shape) - 1
        out, values = jax.tree.map(
            lambda a: np.asarray(a).reshape(-1, *a.shape[axes:]), (out, values)
        )
        fill(out, *values)

    def afresh(*values: Any) -> Any:
        out = jax.tree.map(lambda r: np.empty(values[0].shape[:-1] + r.shape, r.dtype), results)
        into(None, out, *values)
        return out

    # On a CPU the kernels write straight into JAX's buffers, which is over twice as fast.
    branches = {
        "cpu": buffer_callback(into, results, vmap_method="broadcast_all"),
        "default": partial(jax.pure_callback, afresh, results, vmap_method="broadcast_all"),
    }
    return jax.jit(lambda *values: jax.lax.platform_dependent(*values, **branches))
