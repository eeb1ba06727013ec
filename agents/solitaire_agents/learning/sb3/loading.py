"""Our networks as SB3 models, to go on training."""

import functools
import os
import warnings
from pathlib import Path
from typing import Any

from sb3_contrib import MaskablePPO

from solitaire_agents.learning.algorithms.ppo import PpoSettings
from solitaire_agents.learning.folder import check_imported
from solitaire_agents.learning.presets import settings_for
from solitaire_agents.learning.sb3.arrays import load_weights
from solitaire_agents.learning.sb3.buffer import ByteMaskBuffer
from solitaire_agents.learning.sb3.policies import POLICIES
from solitaire_agents.learning.sb3.vec_env import SolitaireVecEnv
from solitaire_agents.learning.starting import shape_of, starting_archive
from solitaire_agents.network.archive import read_archive
from solitaire_agents.network.catalog import rules_for, weights_file
from solitaire_agents.players.modules import name_of, new_module, policy_for
from solitaire_agents.support.environments import game_of, reward_of
from solitaire_envs import SolitaireEnv

_ROLLOUT = 4096


def load_model(
    source: str | os.PathLike[str], env: Any = None, *, policy: Any = None, **options: Any
) -> MaskablePPO:
    """A shipped network, such as "policy", or a run's, in a new MaskablePPO on `env`.

    A run needs no `env`. `options` go to MaskablePPO. A network without a critic gets a new one.
    `policy` is the class of a run that trained a user's module.
    """
    if env is None:
        if not Path(source).exists():
            raise ValueError(f"{source} is not a run folder; a shipped network needs an env too")
        trained = read_archive(weights_file(Path(source))).description
        check_imported(trained["env_id"], source)
        reward = {"reward": trained["reward"]} if "reward" in trained else {}
        env = SolitaireVecEnv(trained["env_id"], 64, **trained["options"], **reward)
    game = game_of(env)
    archive = starting_archive(source, game, reward_of(env))
    if rules_for(archive, game).with_observation(game.observation) != game:
        warnings.warn(
            f"{source} learned forward moves, and will play these table moves badly until it is "
            "trained on them",
            stacklevel=2,
        )
    shape = shape_of(archive)
    network = {name: value for name, value in shape.items() if name != "policy"}
    if shape["policy"] == "module":
        policy = policy_for(archive, source, policy)
        shape["policy"] = name_of(policy)
        network = {"make_module": functools.partial(new_module, policy, SolitaireEnv(game))}
    elif policy is not None:
        raise ValueError(f"{source} holds one of our own networks, so it takes no policy")
    preset, games = settings_for(game, {}, shape=shape), getattr(env, "num_envs", 1)
    assert isinstance(preset, PpoSettings)
    steps = max(preset.rollout_steps, _ROLLOUT // games) // 4 * 4
    defaults: dict[str, Any] = {
        "n_steps": steps,
        "batch_size": steps * games // 4,
        "n_epochs": preset.epochs,
        "gamma": preset.gamma,
        "gae_lambda": preset.gae_lambda,
        "rollout_buffer_class": ByteMaskBuffer,
    }
    options["policy_kwargs"] = network | options.get("policy_kwargs", {})
    model = MaskablePPO(POLICIES[preset.network], env, **defaults | options)
    load_weights(model.policy.network, archive.weights())
    return model
