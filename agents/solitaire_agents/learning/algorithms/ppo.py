"""`--algo ppo`: MaskablePPO."""

import functools
from typing import Any

from solitaire_agents.learning.algorithms.sb3_base import Sb3Algorithm, Sb3Settings
from solitaire_agents.learning.imitation import Demonstrations
from solitaire_agents.learning.settings import Fraction, Positive, Weight
from solitaire_agents.players.modules import new_module


class PpoSettings(Sb3Settings, frozen=True, kw_only=True):
    gae_lambda: Fraction = 0.8
    entropy: Weight = 0.003
    clip_range: Positive = 0.2
    value_weight: Weight = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        # A last minibatch of one sample would turn the weights into NaN.
        if self.rollout % self.batch_size:
            raise ValueError(
                f"batch_size ({self.batch_size}) must divide games * rollout_steps ({self.rollout})"
            )


class Ppo(Sb3Algorithm):
    settings_class = PpoSettings

    @property
    def _settings(self) -> PpoSettings:
        assert isinstance(self.plan.settings, PpoSettings)
        return self.plan.settings

    def _new_model(self, shared: dict[str, Any]) -> Any:
        from sb3_contrib import MaskablePPO
        from stable_baselines3.common.logger import Logger

        from solitaire_agents.learning.sb3.buffer import ByteMaskBuffer
        from solitaire_agents.learning.sb3.policies import ADAM, POLICIES

        plan, settings = self.plan, self._settings
        network: dict[str, Any] = settings.shape
        if plan.module is not None:
            make = functools.partial(new_module, plan.module, plan.make_env())
            network = {"make_module": make, "masks_of": self._env._masks_of}
        model = MaskablePPO(
            POLICIES[settings.network],
            n_steps=settings.rollout_steps,
            n_epochs=settings.epochs,
            gae_lambda=settings.gae_lambda,
            ent_coef=settings.entropy,
            clip_range=settings.clip_range,
            vf_coef=settings.value_weight,
            rollout_buffer_class=ByteMaskBuffer,
            policy_kwargs=network | {"optimizer_kwargs": ADAM},
            **shared,
        )
        model.set_logger(Logger(None, []))
        return model

    def imitate(self, shown: Demonstrations, rate: float) -> float:
        """The actor copies the teacher's moves, and the critic learns its returns."""
        from solitaire_agents.learning.sb3.supervised import imitate

        scaled = shown._replace(returns=shown.returns * self._settings.reward_scale)
        with self.isolated():
            return imitate(
                {self.network: scaled}, self.optimiser, rate, self._settings.value_weight
            )
