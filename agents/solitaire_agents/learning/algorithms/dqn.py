"""`--algo dqn`: SB3's DQN with masks, a duelling network and returns over several steps."""

from typing import Annotated, Any

from msgspec import Meta

from solitaire_agents.learning.algorithm import Arrays
from solitaire_agents.learning.algorithms.sb3_base import Sb3Algorithm, Sb3Settings
from solitaire_agents.learning.settings import Count, Fraction

_RETURN_STEPS = 4
_EXPLORING = 0.1  # the share of a run over which exploration falls from 1
_WARM_UP = 10_000  # steps in the replay buffer before it learns
_TARGET = "target."


class DqnSettings(Sb3Settings, frozen=True, kw_only=True):
    replay_size: Annotated[int, Meta(ge=1000, le=500_000)] = 100_000
    target_interval: Count = 8192
    exploration: Fraction = 0.03

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.imitate:
            raise ValueError("imitate works with algo ppo or reinforce")
        if self.network == "module":
            raise ValueError("algo dqn trains our own networks only: a module needs algo ppo")


class Dqn(Sb3Algorithm):
    settings_class = DqnSettings

    def _new_model(self, shared: dict[str, Any]) -> Any:
        from stable_baselines3.common.logger import Logger

        from solitaire_agents.learning.sb3.dqn import MaskedDQN, MaskedQPolicy
        from solitaire_agents.learning.sb3.policies import ADAM

        settings = self.plan.settings
        assert isinstance(settings, DqnSettings)
        network = {"network": settings.network, **settings.shape, "optimizer_kwargs": ADAM}
        model = MaskedDQN(
            MaskedQPolicy,
            buffer_size=max(settings.replay_size, 2 * _RETURN_STEPS * settings.games),
            learning_starts=_WARM_UP,
            train_freq=settings.rollout_steps,
            gradient_steps=settings.epochs,
            n_steps=_RETURN_STEPS,
            target_update_interval=max(settings.target_interval, settings.games),
            policy_kwargs=network,
            **shared,
        )
        least = settings.exploration
        model.exploration_schedule = lambda _: max(least, 1 - (1 - self._left) / _EXPLORING)
        model.set_logger(Logger(None, []))
        return model

    def state(self) -> Arrays:
        from solitaire_agents.learning.sb3.arrays import arrays_of

        return super().state() | arrays_of(self.model.q_net_target, _TARGET)

    def restore(self, arrays: Arrays, done: int) -> None:
        from solitaire_agents.learning.sb3.arrays import arrays_of
        from solitaire_agents.players.modules import load_arrays

        super().restore(arrays, done)
        target = arrays_of(self.model.q_net, _TARGET) | arrays  # new weights come without one
        load_arrays(self.model.q_net_target, target, _TARGET)
        self.model.learning_starts = done + _WARM_UP  # the replay buffer is not saved
