"""DQN with action masks.

The mask is appended to each observation, so SB3's replay buffer stores it. The Q-network gives
illegal actions a huge negative value, which masks the targets and greedy play alike.
"""

from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray
from stable_baselines3 import DQN
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import (
    VecEnv,
    VecEnvWrapper,
    is_vecenv_wrapped,
    unwrap_vec_normalize,
)
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn

from solitaire_agents.learning.sb3.networks import warn_of_unused
from solitaire_agents.learning.sb3.policies import NETWORKS
from solitaire_envs import Game
from solitaire_envs.support.checks import unknown_name


def _resized(box: Any, high: NDArray[Any]) -> gym.Space[Any]:
    resized = gym.spaces.Box(np.zeros_like(high), high, dtype=box.dtype)
    vars(resized)["game"] = getattr(box, "game", None)
    return resized


class _AppendMask(VecEnvWrapper):
    def __init__(self, venv: VecEnv) -> None:
        box: Any = venv.observation_space
        high = np.concatenate([box.high, np.ones(venv.action_space.n, box.dtype)])  # type: ignore[attr-defined]
        super().__init__(venv, _resized(box, high))
        self._normaliser = unwrap_vec_normalize(venv)
        if self._normaliser and self._normaliser.norm_obs:
            raise ValueError("MaskedDQN needs the game's own observations: set norm_obs=False")

    def _append(self, observations: Any) -> NDArray[Any]:
        joined = np.concatenate([observations, self.venv.env_method("action_masks")], axis=1)
        if self._normaliser:  # the replay buffer is filled from this
            self._normaliser.old_obs = joined
        return joined

    def reset(self) -> NDArray[Any]:
        return self._append(self.venv.reset())

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self.venv.step_wait()
        for game in np.flatnonzero(dones):
            info = infos[game]
            mask = info.get("terminal_action_mask", info.get("action_mask"))
            info["terminal_observation"] = np.concatenate([info["terminal_observation"], mask != 0])
        return self._append(observations), rewards, dones, infos


class _DuellingNetwork(BasePolicy):
    """Q is the critic's value, plus the actor's score less its mean over the legal actions."""

    def __init__(
        self, space: Any, action_space: Any, network: Any, width: Any, features: Any, layers: Any
    ) -> None:
        super().__init__(space, action_space)
        size = space.shape[0] - int(action_space.n)
        inner = _resized(space, space.high[:size])
        if network not in NETWORKS:
            raise ValueError(unknown_name("network", network, NETWORKS))
        more = layers if network == "cards" else features
        self.network = NETWORKS[network](inner, int(action_space.n), width, more)

    def forward(self, obs: Tensor) -> Tensor:
        inputs, legal = self.network.read(obs[:, : self.network.size], obs[:, self.network.size :])
        scores = self.network.logits(inputs, legal)
        mean = legal.sum(scores) / legal.sum(scores.new_ones(len(scores))).clamp_min(1)
        base = self.network.value(inputs).flatten() - mean
        return legal.dense(scores + base.index_select(0, legal.owners))

    def _predict(self, observation: Any, deterministic: bool = True) -> Tensor:
        size = self.network.size
        return self.network.greedy(observation[:, :size], observation[:, size:])


class MaskedQPolicy(DQNPolicy):
    """The policy for `MaskedDQN`. `network` is "structured", "cards" or "mlp"."""

    def __init__(
        self,
        *args: Any,
        network: str = "structured",
        width: int = 64,
        features: int | None = None,
        layers: int = 2,
        **kwargs: Any,
    ) -> None:
        self._shape = {"network": network, "width": width, "features": features, "layers": layers}
        warn_of_unused(kwargs, net_arch=[64, 64], activation_fn=nn.ReLU)
        super().__init__(*args, **kwargs)

    def make_q_net(self) -> Any:
        return _DuellingNetwork(self.observation_space, self.action_space, **self._shape).to(
            self.device
        )

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._shape


class _PlainQPolicy(MaskedQPolicy):
    def __init__(self, *args: Any, network: str = "mlp", **kwargs: Any) -> None:
        super().__init__(*args, network=network, **kwargs)


class MaskedDQN(DQN):
    """Use as `MaskedDQN(MaskedQPolicy, env)`, with one game or a `VecEnv`."""

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {"MlpPolicy": _PlainQPolicy}

    def __init__(self, policy: Any, env: Any, **kwargs: Any) -> None:
        loading = not kwargs.get("_init_setup_model", True)
        if isinstance(policy, type) and not issubclass(policy, MaskedQPolicy) and not loading:
            raise ValueError(f"{policy.__name__} ignores masks: use MaskedQPolicy or 'MlpPolicy'")
        super().__init__(policy, env, **kwargs)

    @staticmethod
    def _wrap_env(env: Any, verbose: int = 0, monitor_wrapper: bool = True) -> VecEnv:
        envs = DQN._wrap_env(env, verbose, monitor_wrapper)
        return envs if is_vecenv_wrapped(envs, _AppendMask) else _AppendMask(envs)

    @staticmethod
    def with_masks(env: Any) -> VecEnv:
        """`env` as the algorithm sees it."""
        return MaskedDQN._wrap_env(env)

    def _init_callback(self, callback: Any, progress_bar: bool = False) -> Any:
        """SB3 wants a callback's environment to be wrapped just as the model's own is."""
        waiting = [callback]
        for each in waiting:
            if isinstance(each, EvalCallback):
                each.eval_env = self.with_masks(each.eval_env)
            inner = each if isinstance(each, list) else getattr(each, "callbacks", [])
            waiting += [*inner, *filter(None, [getattr(each, "callback", None)])]
        return super()._init_callback(callback, progress_bar)

    def _sample_action(
        self, learning_starts: int, action_noise: Any = None, n_envs: int = 1
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        rate = 1.0 if self.num_timesteps < learning_starts else self.exploration_rate
        actions = self._explore(self._last_obs, rate)
        return actions, actions

    def predict(  # type: ignore[override]
        self,
        observation: NDArray[Any],
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: NDArray[Any] | None = None,
    ) -> tuple[NDArray[Any], Any]:
        """As MaskablePPO's: pass the environment's observation and its `action_masks`."""
        size = gym.spaces.flatdim(self.observation_space) - gym.spaces.flatdim(self.action_space)
        if action_masks is None and observation.shape[-1] == size:
            action_masks = self._masks_of(observation)
        if action_masks is not None:
            masks = np.asarray(action_masks) != 0
            observation = np.concatenate([observation[..., :size], masks], axis=-1)
        actions = self._explore(
            np.atleast_2d(observation), 0 if deterministic else self.exploration_rate
        )
        return actions.reshape(observation.shape[:-1]), state

    def _masks_of(self, observations: NDArray[Any]) -> NDArray[Any]:
        """For SB3's own `evaluate_policy`, which passes none. They know nothing of repetitions."""
        game = getattr(self.observation_space, "game", None)
        if not isinstance(game, Game):
            raise ValueError("MaskedDQN.predict needs action_masks")
        states = game.sample_states(np.atleast_2d(observations), 0)
        return np.reshape(
            [game.observe(state)[1] for state in states], (*observations.shape[:-1], -1)
        )

    def _explore(self, observations: Any, rate: float) -> NDArray[Any]:
        """Each game takes, with chance `rate`, a uniform legal action instead of the greedy one."""
        actions, _ = self.policy.predict(observations, deterministic=True)
        wander = np.flatnonzero(np.random.random(len(actions)) < rate)
        masks = observations[wander, -int(self.action_space.n) :]  # type: ignore[attr-defined]
        actions[wander] = (masks + np.random.random(masks.shape)).argmax(axis=1)
        return actions
