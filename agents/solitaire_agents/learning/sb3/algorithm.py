"""PPO and DQN, as the trainer drives them."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.utils import set_random_seed

from solitaire_agents.learning.algorithm import Arrays, Update
from solitaire_agents.learning.folder import Plan
from solitaire_agents.learning.imitation import Lessons
from solitaire_agents.learning.sb3 import models
from solitaire_agents.learning.sb3.vec_env import SolitaireVecEnv

_LESSONS_A_STEP = 256
_STEPS_AN_UPDATE = 16_384
_FIGURES = (
    "learning_rate",
    "loss",
    "value_loss",
    "entropy_loss",
    "approx_kl",
    "explained_variance",
)


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).item()
    except Exception as error:  # torch has a different one for each way to lack a GPU
        cause = str(error).strip().partition("\n")[0][:200]
        raise ValueError(f"device {device!r} is not available here: {cause}") from None


class Sb3Learner:
    def __init__(self, plan: Plan, device: str) -> None:
        self._settings, self._left, self._dealt = plan.settings, 1.0, False
        self._env = SolitaireVecEnv(
            plan.env_id, plan.settings.games, **plan.options, deals=plan.deals
        )
        self.game = self._env.game
        self._threads = torch.get_num_threads()
        torch.set_num_threads(plan.settings.threads)
        self._model = models.build_model(plan.settings, self._env, device, lambda: self._left)

    def update(self, done: int, total: int, most: int) -> Update:
        settings, model, env = self._settings, self._model, self._env
        if not self._dealt:
            # A resumed run must not meet its first deals again.
            seed = int(np.random.default_rng([settings.seed, done]).integers(2**31))
            set_random_seed(seed)
            env.seed(seed)
            self._dealt = True
        steps = min(most, max(1, _STEPS_AN_UPDATE // settings.rollout) * settings.rollout)
        games, wins, self._left = env.games, env.wins, 1 - done / total
        model.learn(steps, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        logged = model.logger.name_to_value
        figures = {name: float(logged.get(f"train/{name}", np.nan)) for name in _FIGURES}
        finite = {name: value for name, value in figures.items() if np.isfinite(value)}
        return Update(steps, env.games - games, env.wins - wins, finite)

    def study(self, lessons: Lessons, rate: float) -> float:
        """The actor copies the teacher's moves, and the critic learns its returns."""
        policy: Any = self._model.policy
        for group in policy.optimizer.param_groups:
            group["lr"] = rate
        order, losses = np.random.permutation(len(lessons.actions)), []
        for rows in np.array_split(order, max(1, len(order) // _LESSONS_A_STEP)):
            observations, masks, actions, returns = (
                torch.as_tensor(array[rows], device=policy.device) for array in lessons[:4]
            )
            values, logs, _ = policy.evaluate_actions(observations, actions, masks)
            error = (values.flatten() - returns).square().mean()
            policy.optimizer.zero_grad()
            (self._settings.value_weight * error - logs.mean()).backward()
            policy.optimizer.step()
            losses.append(-logs.mean().item())
        return float(np.mean(losses))

    def weights(self) -> Arrays:
        return models.weights_of(self._model)

    def state(self) -> Arrays:
        return models.state_of(self._model)

    def restore(self, arrays: Arrays, done: int) -> None:
        if not any(name.startswith(("optimiser.", "target.")) for name in arrays):
            models.load_weights(self._model, arrays)
            return
        try:
            models.restore(self._model, arrays, done)
        except RuntimeError as error:
            raise ValueError(" ".join(str(error).split())[:300]) from None

    def close(self) -> None:
        torch.set_num_threads(self._threads)
        self._env.close()
