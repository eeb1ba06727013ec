"""Building an SB3 algorithm from settings, and moving its state to and from plain arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv

from solitaire_agents.learning.algorithm import Arrays
from solitaire_agents.learning.sb3.buffer import ByteMaskBuffer
from solitaire_agents.learning.sb3.dqn import MaskedDQN, MaskedQPolicy
from solitaire_agents.learning.sb3.networks import Network
from solitaire_agents.learning.sb3.policies import PlainPolicy, StructuredPolicy
from solitaire_agents.learning.settings import Settings

Model = MaskablePPO | MaskedDQN

_RETURN_STEPS = 4  # DQN's n-step returns
_EXPLORING = 0.1  # the share of a DQN run over which exploration falls from 1
_WARM_UP = 10_000  # steps in DQN's replay buffer before it learns
_CAN_FUSE = torch.__version__ >= "2.4"  # on a CPU


def build_model(settings: Settings, env: VecEnv, device: str, left: Callable[[], float]) -> Model:
    """`left` gives the share of the whole run still to go; SB3's own is relative to one `learn`."""
    shared: dict[str, Any] = {
        "learning_rate": lambda _: settings.learning_rate * left(),
        "batch_size": settings.batch_size,
        "gamma": settings.gamma,
        "max_grad_norm": settings.max_grad_norm,
        "seed": settings.seed,
        "device": device,
    }
    network = {"width": settings.width, "features": settings.features}
    options = network | {"optimizer_kwargs": {"eps": 1e-5, "fused": _CAN_FUSE}}
    model: Model
    if settings.algo == "ppo":
        model = MaskablePPO(
            StructuredPolicy if settings.policy == "structured" else PlainPolicy,
            env,
            n_steps=settings.rollout_steps,
            n_epochs=settings.epochs,
            gae_lambda=settings.gae_lambda,
            ent_coef=settings.entropy,
            clip_range=settings.clip_range,
            vf_coef=settings.value_weight,
            rollout_buffer_class=ByteMaskBuffer,
            policy_kwargs=options,
            **shared,
        )
    else:
        model = MaskedDQN(
            MaskedQPolicy,
            env,
            buffer_size=max(settings.replay_size, 2 * _RETURN_STEPS * settings.games),
            learning_starts=_WARM_UP,
            train_freq=settings.rollout_steps,
            gradient_steps=settings.epochs,
            n_steps=_RETURN_STEPS,
            target_update_interval=max(settings.target_interval, settings.games),
            policy_kwargs=options | {"network": settings.policy},
            **shared,
        )
        model.exploration_schedule = lambda _: max(
            settings.exploration, 1 - (1 - left()) / _EXPLORING
        )
    model.set_logger(Logger(None, []))
    return model


def network_of(model: Model) -> Network:
    holder: Any = model.q_net if isinstance(model, MaskedDQN) else model.policy
    network: Network = holder.network
    return network


def weights_of(model: Model) -> Arrays:
    return _arrays(network_of(model).state_dict())


def state_of(model: Model) -> Arrays:
    """The weights, the optimiser's moments, and DQN's target network."""
    arrays = weights_of(model)
    for index, moments in model.policy.optimizer.state_dict()["state"].items():
        arrays |= _arrays(moments, f"optimiser.{index}.")
    if isinstance(model, MaskedDQN):
        arrays |= _arrays(model.q_net_target.state_dict(), "target.")
    return arrays


def load_weights(model: Model, arrays: Arrays) -> None:
    """An actor, and a critic if it is of this network's kind. Else raises a ValueError."""
    network = network_of(model)
    for name, part in (("actor.", network.actor), ("critic.", network.critic)):
        tensors = _tensors(arrays, name)
        if {k: t.shape for k, t in tensors.items()} == {
            k: t.shape for k, t in part.state_dict().items()
        }:
            part.load_state_dict(tensors)
        elif name == "actor.":
            raise ValueError("its arrays are those of another network")
    if isinstance(model, MaskedDQN):
        model.q_net_target.load_state_dict(model.q_net.state_dict())


def restore(model: Model, arrays: Arrays, steps: int) -> None:
    """The reverse of `state_of`. Raises a KeyError or RuntimeError if the arrays do not fit."""
    network, optimiser = network_of(model), model.policy.optimizer
    network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
    saved = optimiser.state_dict()
    for index, parameter in enumerate(network.parameters()):
        moments = _tensors(arrays, f"optimiser.{index}.")
        shapes = {"step": (), "exp_avg": parameter.shape, "exp_avg_sq": parameter.shape}
        if moments:
            if {name: tensor.shape for name, tensor in moments.items()} != shapes:
                raise RuntimeError("the optimiser's arrays have the wrong shapes")
            saved["state"][index] = moments
    optimiser.load_state_dict(saved)
    model.num_timesteps = steps
    if isinstance(model, MaskedDQN):
        model.q_net_target.load_state_dict(_tensors(arrays, "target."))
        model.learning_starts = steps + _WARM_UP  # the replay buffer is not saved


def _arrays(tensors: dict[str, torch.Tensor], prefix: str = "") -> Arrays:
    return {prefix + name: np.array(tensor.cpu().numpy()) for name, tensor in tensors.items()}


def _tensors(arrays: Arrays, prefix: str) -> dict[str, torch.Tensor]:
    return {
        name.removeprefix(prefix): torch.tensor(array)
        for name, array in arrays.items()
        if name.startswith(prefix)
    }
