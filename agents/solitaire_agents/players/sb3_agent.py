"""A Stable-Baselines3 model as an agent: greedy, masked, and able to take a batch."""

import hashlib
import sys
import warnings
import zipfile
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from solitaire_agents.support.blame import blamed
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.support.extras import require_extra

_ADVICE = "give a function (observation, mask) that prepares its input"


def is_model(value: object) -> bool:
    """Whether `value` is an SB3 model or policy. Finding out does not import SB3."""
    if "stable_baselines3" not in sys.modules:
        return False
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.policies import BasePolicy

    return isinstance(value, BaseAlgorithm | BasePolicy)


def from_model(model: Any, game: Game) -> "ModelAgent":
    envs = getattr(model, "env", None)
    normaliser = model.get_vec_normalize_env() if envs is not None else None
    agent = ModelAgent(getattr(model, "policy", model), game, "the model", normaliser)
    trained = _game_of(envs)
    if trained is not None and trained != game:
        warnings.warn(f"the model learned {trained}, and is to play {game}", stacklevel=2)
    return agent


def _game_of(envs: Any) -> Game | None:
    """Games in other processes are left alone: they may have been closed."""
    if envs is None or hasattr(envs.unwrapped, "remotes") or not envs.has_attr("game"):
        return None
    game = envs.get_attr("game", 0)[0]
    return game if isinstance(game, Game) else None


def from_file(path: Path, game: Game) -> "ModelAgent":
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
    agent = ModelAgent(policy, game, str(path))
    last = saved.get("_last_obs")
    if isinstance(last, np.ndarray) and (last % 1).any():
        raise ValueError(
            f"{path} learned from rescaled observations, as under VecNormalize, and does not hold "
            f"the scale: give the live model, or {_ADVICE}"
        )
    return agent


class ModelAgent:
    """Takes the legal action with the highest logit, or the highest Q-value."""

    def __init__(self, policy: Any, game: Game, name: str, normaliser: Any = None) -> None:
        self._policy = policy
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
        observation, mask = game.observe(game.deal_state(0))
        with blamed(f"{name} cannot play {game}"):
            self.act(observation, mask)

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
        if hasattr(self._policy, "lstm_actor"):
            faults.append("it is recurrent, so it needs an agent class that keeps its state")
        return "; ".join(faults) or None

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(str(self._policy).encode())
        for tensor in self._policy.state_dict().values():
            digest.update(tensor.cpu().double().numpy().tobytes())
        probe = self._inputs(np.ones((1, self._size), np.uint8), np.ones((1, self._actions), bool))
        for part in probe.values() if isinstance(probe, dict) else [probe]:
            digest.update(part.tobytes())
        return digest.hexdigest()[:16]

    def reseed(self, seed: int | None) -> None:
        pass

    def reset(self) -> None:
        pass

    def act(self, observation: Bytes, mask: Bools) -> int:
        return int(self.act_batch(np.asarray(observation)[None], np.asarray(mask, bool)[None])[0])

    def act_batch(self, observations: Bytes, masks: Bools) -> Words:
        import torch

        policy = self._policy
        if policy.training:
            policy.set_training_mode(False)
        with torch.no_grad():
            inputs = policy.obs_to_tensor(self._inputs(observations, masks))[0]
            if hasattr(policy, "quantile_net"):
                scores = policy.quantile_net(inputs).mean(dim=1)
            elif hasattr(policy, "q_net"):
                scores = policy.q_net(inputs)
            elif hasattr(getattr(policy, "action_dist", None), "apply_masking"):
                scores = policy.get_distribution(inputs, masks).distribution.logits
            else:
                scores = policy.get_distribution(inputs).distribution.logits
        actions: Words = np.where(masks, scores.cpu().numpy(), -np.inf).argmax(axis=1)
        return actions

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
