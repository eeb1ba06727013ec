"""A batch as a Stable-Baselines3 `VecEnv`."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env.base_vec_env import (
    VecEnv,
    VecEnvIndices,
    VecEnvStepReturn,
    VecEnvWrapper,
)

from solitaire_agents.support.environments import full_id
from solitaire_envs import SolitaireVectorEnv
from solitaire_envs.arrays import Bools, Bytes
from solitaire_envs.batch.starts import STARTS
from solitaire_envs.support.checks import unknown_name
from solitaire_envs.vector_env import SETTABLE

_SHARED_METHODS = ("action_name", "action_id", "views")


class SolitaireVecEnv(VecEnv):
    """Takes `gym.make_vec`'s options. It reports episodes itself, so it needs no `VecMonitor`.

    A game's info is empty, unless the game has just ended or its action was illegal.
    """

    def __init__(self, env_id: str, num_envs: int = 1, **options: Any) -> None:
        if "autoreset_mode" in options:
            raise ValueError("autoreset_mode cannot be set: an SB3 VecEnv resets in the same step")
        vector = gym.make_vec(
            full_id(env_id), num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options
        )
        assert isinstance(vector, SolitaireVectorEnv)
        self._vector, self.game = vector, vector.game
        self.render_mode = vector.render_mode
        super().__init__(num_envs, vector.single_observation_space, vector.single_action_space)
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._actions: Any = None
        self._cut_off: dict[bytes, Bools] = {}
        self.metadata["render_fps"] = vector.metadata["render_fps"]
        self.games = self.wins = 0
        """How many games have ended, and how many of them were won."""

    def reset(self) -> Bytes:
        for name in {name for options in self._options for name in options} - {*STARTS}:
            raise ValueError(unknown_name("reset option", name, STARTS))
        named, positions, states = ([o.get(name) for o in self._options] for name in STARTS)
        batch = self._vector.batch
        observations, deals = batch.reset(self._seeds, named, positions=positions, states=states)
        self.reset_infos = [{"deal": deal} for deal in deals.tolist()]
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        if self.render_mode == "human":
            self.render()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        result = self._vector.batch.step(self._actions)
        self._cut_off = {}
        self._returns += result.rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for game in np.flatnonzero(result.illegal).tolist():
            infos[game]["illegal_action"] = True
        if result.reset is not None:
            deals = self._vector.batch.drawn_deals(result.reset).tolist()
            for game in np.flatnonzero(result.reset).tolist():
                infos[game] |= {
                    "deal": self.reset_infos[game].get("deal"),
                    "illegal_action": bool(result.illegal[game]),
                    "action_mask": result.final_masks[game].astype(np.int8),
                    "terminal_observation": result.final_observations[game].copy(),
                    "terminal_action_mask": result.final_masks[game].copy(),
                    "TimeLimit.truncated": bool(result.truncated[game] > result.terminated[game]),
                    "is_success": bool(result.success[game]),
                    "episode": {"r": float(self._returns[game]), "l": int(self._lengths[game])},
                }
                self.reset_infos[game] = {"deal": deals[game]}
                if result.truncated[game]:
                    seen = result.final_observations[game].tobytes()
                    self._cut_off[seen] = infos[game]["terminal_action_mask"]
            self._returns[result.reset] = self._lengths[result.reset] = 0
            self.games += int(np.count_nonzero(result.reset))
            self.wins += int(np.count_nonzero(result.success))
        if self.render_mode == "human":
            self.render()
        dones = result.terminated | result.truncated
        return result.observations, result.rewards.astype(np.float32), dones, infos

    def action_masks(self) -> Bools:
        return self._vector.action_masks()

    def _masks_of(self, observations: Bytes) -> Bools:
        """Of the latest observations, or of the last one of a game that was just cut off."""
        final = self._cut_off.get(observations.tobytes())
        return self.action_masks() if final is None else final

    def close(self) -> None:
        self._vector.close()

    def render(self, mode: str | None = None) -> Any:
        if self.render_mode in ("human", "ansi") and mode in (None, self.render_mode):
            frames = self._vector.render()
            return frames and "\n\n".join(frames)
        return super().render(mode)

    def get_images(self) -> Sequence[Any]:
        if self.render_mode != "rgb_array":
            raise ValueError("images need render_mode='rgb_array'")
        return list(self._vector.render() or ())

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name in ("action_space", "observation_space"):
            attr_name = f"single_{attr_name}"
        return [getattr(self._vector, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise ValueError("the games of a batch share their attributes: set them for all")
        if attr_name not in SETTABLE and hasattr(self._vector, attr_name):
            raise ValueError(unknown_name("attribute to set", attr_name, SETTABLE))
        if attr_name not in SETTABLE and attr_name in ("reward", *self.game.options):
            raise ValueError(f"{attr_name} is fixed when the environment is made")
        setattr(self._vector, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> Any:
        if method_name in ("action_masks", "get_state"):
            # An array, which has a row for each game, stacks much faster than a list.
            rows = getattr(self._vector, method_name)()
            return rows if indices is None else rows[list(self._get_indices(indices))]
        if method_name in ("render", "scores", "sample_state"):
            results = self._vector.call(method_name, *args, **kwargs)
            return [results[game] for game in self._get_indices(indices)]
        if method_name not in _SHARED_METHODS:
            known = ("action_masks", "get_state", "render", "scores", *_SHARED_METHODS)
            raise AttributeError(unknown_name("method", method_name, known))
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class ScaledRewards(VecEnvWrapper):
    """Brings a score's rewards near to 1, where a critic learns best."""

    def __init__(self, venv: VecEnv, scale: float) -> None:
        super().__init__(venv)
        self._scale = scale

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, rewards * np.float32(self._scale), dones, infos
