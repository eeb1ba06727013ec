"""Putting the mask into a Dict observation, which is how most trainers other than SB3 want it."""

from typing import Any, NamedTuple, overload

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space
from numpy.typing import DTypeLike

from solitaire_envs.support.checks import unknown_name

_INNERMOST = "with_mask needs NumPy arrays and a dict of infos: apply it before converting them"


class _Form(NamedTuple):
    observation_key: str
    mask_key: str
    observation_dtype: DTypeLike
    mask_dtype: DTypeLike

    def space(self, observations: Any, actions: Any) -> gym.spaces.Dict:
        kind: Any = self.observation_dtype
        low, high = observations.low.astype(kind), observations.high.astype(kind)
        mask_kind: Any = self.mask_dtype
        return gym.spaces.Dict(
            {
                self.observation_key: gym.spaces.Box(low, high, dtype=kind),
                self.mask_key: gym.spaces.Box(0, 1, (int(actions.n),), mask_kind),
            }
        )

    def pack(self, observation: Any, mask: Any) -> dict[str, Any]:
        if not isinstance(observation, np.ndarray):
            raise TypeError(_INNERMOST)
        return {
            self.observation_key: observation.astype(self.observation_dtype, copy=False),
            self.mask_key: mask.astype(self.mask_dtype),
        }


_FORMS = {
    "rllib": _Form("observations", "action_mask", np.float32, np.float32),
    "torchrl": _Form("observation", "action_mask", np.float32, np.bool_),
    "tianshou": _Form("obs", "mask", np.float32, np.bool_),
}


@overload
def with_mask(
    env: VectorEnv[Any, Any, Any], style: str, **changes: Any
) -> VectorEnv[Any, Any, Any]: ...
@overload
def with_mask(env: gym.Env[Any, Any], style: str, **changes: Any) -> gym.Env[Any, Any]: ...
def with_mask(env: Any, style: str, **changes: Any) -> Any:
    """Wrap a single or vector environment for "rllib", "torchrl" or "tianshou".

    `observation_key`, `mask_key`, `observation_dtype` and `mask_dtype` change the style's choices.
    """
    if style not in _FORMS:
        raise ValueError(unknown_name("style", style, _FORMS))
    for name in changes.keys() - _Form._fields:
        raise ValueError(unknown_name("with_mask option", name, _Form._fields))
    form = _FORMS[style]._replace(**changes)
    if form.observation_key == form.mask_key:
        raise ValueError(f"the observation and the mask cannot share the key {form.mask_key!r}")
    space = "single_observation_space" if isinstance(env, VectorEnv) else "observation_space"
    inner, kind = getattr(env, space, None), np.dtype(form.observation_dtype)
    if not isinstance(inner, gym.spaces.Box):
        raise TypeError(f"with_mask wraps an environment whose observation is a Box: {env!r:.80}")
    if kind.kind == "i" and inner.high.max() > np.iinfo(kind.name).max:
        raise ValueError(f"observation_dtype {kind} cannot hold values up to {inner.high.max()}")
    return _Vector(env, form) if isinstance(env, VectorEnv) else _Single(env, form=form._asdict())


class _Single(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    def __init__(self, env: gym.Env[Any, Any], form: dict[str, Any]) -> None:
        names = {key: np.dtype(form[key]).name for key in ("observation_dtype", "mask_dtype")}
        gym.utils.RecordConstructorArgs.__init__(self, form=form | names)  # JSON has no dtypes
        super().__init__(env)
        self._form = _Form(**form)
        self.observation_space = self._form.space(env.observation_space, env.action_space)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._form.pack(observation, info["action_mask"]), info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return (
            self._form.pack(observation, info["action_mask"]),
            reward,
            terminated,
            truncated,
            info,
        )


class _Vector(VectorWrapper):
    def __init__(self, env: Any, form: _Form) -> None:
        super().__init__(env)
        self._form = form
        self.single_observation_space = form.space(
            env.single_observation_space, env.single_action_space
        )
        self.observation_space = batch_space(self.single_observation_space, env.num_envs)
        self.autoreset_mode = env.metadata["autoreset_mode"]  # TorchRL reads this attribute

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        observations, info = self.env.reset(seed=seed, options=options)
        if not isinstance(info, dict) or not isinstance(observations, np.ndarray):
            raise TypeError(_INNERMOST)
        # Gymnasium's own vector environments leave out the masks of games that were not reset.
        fresh = info["_action_mask"][:, None]
        self._masks = np.where(fresh, info["action_mask"], getattr(self, "_masks", 0))
        return self._form.pack(observations, self._masks), info

    def step(self, actions: Any, live: Any = None) -> Any:
        arguments = (actions,) if live is None else (actions, live)
        observations, rewards, terminated, truncated, info = self.env.step(*arguments)
        for game in np.flatnonzero(info.get("_final_obs", ())):
            mask = info["final_info"]["action_mask"][game]
            info["final_obs"][game] = self._form.pack(info["final_obs"][game], mask)
        self._masks = info["action_mask"]
        return self._form.pack(observations, self._masks), rewards, terminated, truncated, info
