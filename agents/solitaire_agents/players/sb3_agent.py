"""A Stable-Baselines3 model as a network."""

import sys
import warnings
import zipfile
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from solitaire_agents.support.blame import blamed
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes
from solitaire_envs.support.extras import require_extra

_ADVICE = "give a function (observation, mask) that prepares its input"
_RESTORE = "give the live model, as from load(file, env=VecNormalize.load(statistics, env))"


def is_model(value: object) -> bool:
    """Whether `value` is an SB3 model or policy. Finding out does not import SB3."""
    if "stable_baselines3" not in sys.modules:
        return False
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.policies import BasePolicy

    return isinstance(value, BaseAlgorithm | BasePolicy)


def from_model(model: Any, game: Game) -> "ModelNetwork":
    envs = getattr(model, "env", None)
    normaliser = model.get_vec_normalize_env() if envs is not None else None
    if normaliser is None or not normaliser.norm_obs:
        _check_unscaled("the model", vars(model), is_certain=normaliser is not None)
    elif model.num_timesteps and _has_seen_nothing(normaliser):
        raise ValueError(f"the model's VecNormalize is new, and holds no scale: {_RESTORE}")
    network = _network_of(getattr(model, "policy", model), game, "the model", normaliser)
    trained = _game_of(envs)
    if trained is not None and trained.with_observation("full") != game.with_observation("full"):
        warnings.warn(f"the model learned {trained}, and is to play {game}", stacklevel=2)
    return network


def _parts(value: Any) -> list[Any]:
    """Under Dict observations, SB3 keeps one of everything for each key."""
    return list(value.values()) if isinstance(value, dict) else [value]


def _has_seen_nothing(normaliser: Any) -> bool:
    return all(statistics.count < 1 for statistics in _parts(normaliser.obs_rms))


def _check_unscaled(name: str, saved: dict[str, Any], is_certain: bool = False) -> None:
    """SB3 saves a model without its `VecNormalize`, but with the last observations that it saw."""
    last = saved.get("_last_obs")
    if last is not None and any((part % 1).any() for part in _parts(last)):
        raise ValueError(
            f"{name} learned from rescaled observations, as under VecNormalize, and does not hold "
            f"the scale: {_RESTORE}, or {_ADVICE}"
        )
    if last is None and saved.get("_last_original_obs") is not None and not is_certain:
        warnings.warn(
            f"{name} learned under VecNormalize, and is to play without it. Unless that had "
            f"norm_obs=False, {_RESTORE}",
            stacklevel=3,
        )


def _game_of(envs: Any) -> Game | None:
    """Games in other processes are left alone: they may have been closed."""
    if envs is None or hasattr(envs.unwrapped, "remotes") or not envs.has_attr("game"):
        return None
    game = envs.get_attr("game", 0)[0]
    return game if isinstance(game, Game) else None


def from_file(path: Path, game: Game) -> "ModelNetwork":
    """Unpickles the file. The policy alone is rebuilt, so any algorithm's file will do."""
    require_extra("train")
    from stable_baselines3.common.save_util import load_from_zip_file

    path = path if path.is_file() or path.suffix == ".zip" else Path(f"{path}.zip")
    if not path.is_file():
        raise ValueError(f"there is no SB3 file {path}")
    if not zipfile.is_zipfile(path):
        raise ValueError(f"{path} is cut off, damaged or not an SB3 file: it is no zip archive")
    saved: Any
    with blamed(f"cannot load {path} as an SB3 model"):
        saved, parameters, _ = load_from_zip_file(path, device="cpu")
        if not saved or "policy_class" not in saved:
            raise ValueError("it names no policy that can be imported")
        spaces = saved["observation_space"], saved["action_space"]
        policy = saved["policy_class"](*spaces, lambda _: 0.0, **saved["policy_kwargs"])
        policy.load_state_dict(parameters["policy"])
    network = _network_of(policy, game, str(path))
    _check_unscaled(str(path), saved)
    return network


def _network_of(policy: Any, game: Game, name: str, normaliser: Any = None) -> "ModelNetwork":
    trained = getattr(policy.observation_space, "game", None)
    if isinstance(trained, Game) and game.card_view:
        game = game.with_observation(trained.observation)
    kind = RecurrentModelNetwork if hasattr(policy, "lstm_actor") else ModelNetwork
    return kind(policy, game, name, normaliser)


class ModelNetwork:
    """Its logits are the policy's, or else the Q-values."""

    def __init__(self, policy: Any, game: Game, name: str, normaliser: Any = None) -> None:
        self._policy, self.observation = policy, game.observation
        # A critic that learned rescaled rewards does not foretell the game's own.
        rescaled = normaliser and normaliser.norm_reward
        self._has_values = hasattr(policy, "predict_values") and not rescaled
        self._normaliser = normaliser if normaliser and normaliser.norm_obs else None
        self._size, self._actions = game.layout.size, len(game.action_names)
        misfit = self._misfit()
        if misfit:
            raise ValueError(f"{name} does not fit {game}: {misfit}")
        space = policy.observation_space
        is_raw = space.shape == (self._size,) and not self._normaliser
        if is_raw and (space.low.any() or (space.high < game.layout.high).any()):
            warnings.warn(
                f"{name} learned from observations with other bounds than this game's: "
                f"if a wrapper changed them, {_ADVICE}",
                stacklevel=2,
            )

    def _misfit(self) -> str | None:
        seen, chosen = self._policy.observation_space, self._policy.action_space
        faults = []
        if isinstance(seen, gym.spaces.Dict):
            shapes = {key: part.shape for key, part in seen.items()}
            if not {(self._size,)} <= set(shapes.values()) <= {(self._size,), (self._actions,)}:
                faults.append(f"its observations have the shapes {shapes}, not ({self._size},)")
        elif seen.shape not in ((self._size,), (self._size + self._actions,)):
            faults.append(f"its observations have shape {seen.shape}, not ({self._size},)")
        if not isinstance(chosen, gym.spaces.Discrete) or chosen.n != self._actions:
            faults.append(f"its actions are {chosen}, not Discrete({self._actions})")
        return "; ".join(faults) or None

    def evaluate(self, observations: Bytes, masks: Bools) -> tuple[Any, Any]:
        inputs = self._tensors(observations, masks)
        values = self._policy.predict_values(inputs) if self._has_values else None
        return self._logits(inputs, masks), values

    def _evaluate_logits(self, observations: Bytes, masks: Bools) -> tuple[Any, None]:
        """Greedy play has no use for the critic, which is half of the work."""
        return self._logits(self._tensors(observations, masks), masks), None

    def _tensors(self, observations: Bytes, masks: Bools) -> Any:
        if self._policy.training:
            self._policy.set_training_mode(False)
        return self._policy.obs_to_tensor(self._inputs(observations, masks))[0]

    def _logits(self, inputs: Any, masks: Bools) -> Any:
        policy = self._policy
        if hasattr(policy, "quantile_net"):
            return policy.quantile_net(inputs).mean(dim=1)
        if hasattr(policy, "q_net"):
            return policy.q_net(inputs)
        if hasattr(getattr(policy, "action_dist", None), "apply_masking"):
            return policy.get_distribution(inputs, masks).distribution.logits
        return policy.get_distribution(inputs).distribution.logits

    def _inputs(self, observations: Bytes, masks: Bools) -> Any:
        """As the model saw them: alone, under `with_mask`, or with the mask at their end."""
        space, inputs = self._policy.observation_space, None
        if isinstance(space, gym.spaces.Dict):
            inputs = {
                key: (observations if part.shape == (self._size,) else masks).astype(part.dtype)
                for key, part in space.items()
            }
        elif space.shape != (self._size,):
            inputs = np.concatenate([observations, masks], axis=1)  # type: ignore[assignment]
        prepared = observations if inputs is None else inputs
        return self._normaliser.normalize_obs(prepared) if self._normaliser else prepared


class RecurrentModelNetwork(ModelNetwork):
    """A `RecurrentPPO` model, with its LSTM's state in one game."""

    _state: Any = None

    def reset(self) -> None:
        self._state = None

    def evaluate(self, observations: Bytes, masks: Bools) -> tuple[Any, None]:
        return self._evaluate_logits(observations, masks)

    def _logits(self, inputs: Any, masks: Bools) -> Any:
        import torch

        policy = self._policy
        blank = torch.zeros(policy.lstm_hidden_state_shape, device=policy.device)
        starts = torch.zeros(1, device=policy.device)
        chances, self._state = policy.get_distribution(
            inputs, self._state or (blank, blank), starts
        )
        return chances.distribution.logits
