"""Our networks as SB3 models, to go on training."""

import os
import warnings
from pathlib import Path
from typing import Any

from sb3_contrib import MaskablePPO

from solitaire_agents.learning.sb3.buffer import ByteMaskBuffer
from solitaire_agents.learning.sb3.models import load_weights
from solitaire_agents.learning.sb3.policies import PlainPolicy, StructuredPolicy
from solitaire_agents.learning.sb3.vec_env import SolitaireVecEnv
from solitaire_agents.learning.settings import settings_for
from solitaire_agents.learning.starting import shape_of, starting_archive
from solitaire_agents.network.archive import read_archive
from solitaire_agents.network.catalog import rules_for, weights_file
from solitaire_agents.support.environments import game_of

_ROLLOUT = 4096


def load_model(source: str | os.PathLike[str], env: Any = None, **options: Any) -> MaskablePPO:
    """A shipped network, such as "policy", or a run's, in a new MaskablePPO on `env`.

    A run needs no `env`. `options` go to MaskablePPO. A network without a critic gets a new one.
    """
    if env is None:
        if not Path(source).exists():
            raise ValueError(f"{source} is not a run folder; a shipped network needs an env too")
        trained = read_archive(weights_file(Path(source))).description
        env = SolitaireVecEnv(trained["env_id"], 64, **trained["options"])
    game = game_of(env)
    archive = starting_archive(source, game)
    if rules_for(archive, game) != game:
        warnings.warn(
            f"{source} learned forward moves, and will play these table moves badly until it is "
            "trained on them",
            stacklevel=2,
        )
    shape = shape_of(archive)
    preset, games = settings_for(game, shape), getattr(env, "num_envs", 1)
    steps = max(preset.rollout_steps, _ROLLOUT // games) // 4 * 4
    defaults: dict[str, Any] = {
        "n_steps": steps,
        "batch_size": steps * games // 4,
        "n_epochs": preset.epochs,
        "gamma": preset.gamma,
        "gae_lambda": preset.gae_lambda,
        "rollout_buffer_class": ByteMaskBuffer,
    }
    policy = StructuredPolicy if shape.pop("policy") == "structured" else PlainPolicy
    options["policy_kwargs"] = shape | options.get("policy_kwargs", {})
    model = MaskablePPO(policy, env, **defaults | options)
    load_weights(model, archive.weights())
    return model
