"""Our training loop and the stock one, under the same settings, for `solitaire-rl speed`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import Logger

from solitaire_agents.learning.algorithm import Resources
from solitaire_agents.learning.algorithms.ppo import Ppo, PpoSettings
from solitaire_agents.learning.arguments import plan_for
from solitaire_agents.learning.settings import NETWORKS


@contextmanager
def learners(env_id: str) -> Iterator[dict[str, Callable[[], int]]]:
    """Functions that each collect one rollout and learn from it, on one thread."""
    plain = plan_for(env_id, policy="mlp").settings
    assert isinstance(plain, PpoSettings)
    models: dict[str, MaskablePPO] = {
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
    for policy in NETWORKS:
        models[policy] = Ppo(plan_for(env_id, policy=policy), Resources("cpu")).model

    def learner(model: MaskablePPO) -> Callable[[], int]:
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
