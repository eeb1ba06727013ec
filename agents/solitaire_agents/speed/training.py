"""Our training loop and the stock one, under the same settings, for `solitaire-rl speed`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import Logger

from solitaire_agents.learning.sb3.models import Model, build_model
from solitaire_agents.learning.sb3.vec_env import SolitaireVecEnv
from solitaire_agents.learning.settings import settings_for
from solitaire_envs import make_game


@contextmanager
def learners(env_id: str) -> Iterator[dict[str, Callable[[], int]]]:
    """Functions that each collect one rollout and learn from it, on one thread."""
    plain = settings_for(make_game(env_id), {"policy": "mlp"})
    models: dict[str, Model] = {
        "stock": MaskablePPO(
            "MlpPolicy",
            make_vec_env(env_id, plain.games),
            n_steps=plain.rollout_steps,
            batch_size=plain.batch_size,
            n_epochs=plain.epochs,
            learning_rate=plain.learning_rate,
            gamma=plain.gamma,
            gae_lambda=plain.gae_lambda,
            ent_coef=plain.entropy,
            policy_kwargs={"net_arch": [plain.width] * 2},
            device="cpu",
        )
    }
    models["stock"].set_logger(Logger(None, []))
    for settings in (plain, settings_for(make_game(env_id), {})):
        env = SolitaireVecEnv(env_id, settings.games)
        models[settings.policy] = build_model(settings, env, "cpu", lambda: 1.0)

    def learner(model: Model) -> Callable[[], int]:
        def learn() -> int:
            model.learn(plain.rollout, reset_num_timesteps=False)
            return plain.rollout

        return learn

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield {name: learner(model) for name, model in models.items()}
    finally:
        torch.set_num_threads(threads)
