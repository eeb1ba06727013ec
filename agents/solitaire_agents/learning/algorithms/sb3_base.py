"""What the algorithms that run a Stable-Baselines3 model share. Torch is imported on first use."""

from abc import abstractmethod
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from solitaire_agents.learning.algorithm import Arrays, Resources, Update
from solitaire_agents.learning.algorithms.torch_base import TorchAlgorithm
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.settings import Count, Positive, Settings

_MOST_ROLLOUT = 2**19
_STEPS_AN_UPDATE = 16_384
_FIGURES = (
    "learning_rate",
    "loss",
    "value_loss",
    "entropy_loss",
    "approx_kl",
    "explained_variance",
)


class Sb3Settings(Settings, frozen=True, kw_only=True):
    rollout_steps: Count = 32
    batch_size: Annotated[int, Meta(ge=2, le=2**20)] = 1024
    epochs: Count = 1
    max_grad_norm: Positive = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rollout > _MOST_ROLLOUT:
            raise ValueError(
                f"games * rollout_steps is {self.rollout:,}; {_MOST_ROLLOUT:,} is the most"
            )

    @property
    def rollout(self) -> int:
        return self.games * self.rollout_steps


class Sb3Algorithm(TorchAlgorithm):
    def __init__(self, plan: Plan, resources: Resources) -> None:
        from solitaire_agents.learning.sb3 import vec_env

        super().__init__(plan, resources)
        assert isinstance(plan.settings, Sb3Settings)
        settings, self._left, self._dealt = plan.settings, 1.0, False
        self._env = vec_env.SolitaireVecEnv(
            plan.env_id, settings.games, **plan.options, deals=plan.deals
        )
        shared = {
            "env": vec_env.ScaledRewards(self._env, settings.reward_scale),
            # SB3's own schedule starts again at each `learn`.
            "learning_rate": lambda _: settings.learning_rate * self._left,
            "batch_size": settings.batch_size,
            "gamma": settings.gamma,
            "max_grad_norm": settings.max_grad_norm,
            "seed": settings.seed,
            "device": resources.device,
        }
        with self.isolated():
            self.model = self._new_model(shared)
        self.network = getattr(self.model, "q_net", self.model.policy).network
        self.optimiser = self.model.policy.optimizer

    @abstractmethod
    def _new_model(self, shared: dict[str, Any]) -> Any:
        """Given the arguments that all of SB3's algorithms take."""

    def update(self, done: int, total: int, most: int) -> Update:
        from stable_baselines3.common.utils import set_random_seed

        settings, model, env = self.plan.settings, self.model, self._env
        steps = min(most, max(1, _STEPS_AN_UPDATE // settings.rollout) * settings.rollout)
        games, wins, self._left = env.games, env.wins, 1 - done / total
        with self.isolated():
            if not self._dealt:
                # A resumed run must not meet its first deals again.
                seed = int(np.random.default_rng([settings.seed, done]).integers(2**31))
                set_random_seed(seed)
                env.seed(seed)
                self._dealt = True
            model.learn(steps, reset_num_timesteps=False, log_interval=None)
        logged = model.logger.name_to_value
        figures = {name: float(logged.get(f"train/{name}", np.nan)) for name in _FIGURES}
        finite = {name: value for name, value in figures.items() if np.isfinite(value)}
        return Update(steps, env.games - games, env.wins - wins, finite)

    def restore(self, arrays: Arrays, done: int) -> None:
        super().restore(arrays, done)
        self.model.num_timesteps = done

    def close(self) -> None:
        self._env.close()
