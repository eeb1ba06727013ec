"""Moving a network's weights, and its optimiser's moments, to and from plain arrays."""

from contextlib import suppress
from typing import Any

import torch
from torch import Tensor, nn

from solitaire_agents.learning.algorithm import Arrays
from solitaire_agents.players.modules import load_arrays


def arrays_of(module: nn.Module, prefix: str = "") -> Arrays:
    return _arrays(module.state_dict(), prefix)


def moments_of(optimiser: torch.optim.Optimizer) -> Arrays:
    arrays: Arrays = {}
    for index, moments in optimiser.state_dict()["state"].items():
        arrays |= _arrays(moments, f"optimiser.{index}.")
    return arrays


def load_weights(network: Any, arrays: Arrays) -> None:
    """An actor, and a critic if it is of this network's kind. Else raises a ValueError."""
    load_arrays(network.actor, arrays, "actor.")
    with suppress(ValueError):
        load_arrays(network.critic, arrays, "critic.")


def load_moments(optimiser: torch.optim.Optimizer, arrays: Arrays) -> None:
    """The reverse of `moments_of`. Raises a ValueError if the arrays do not fit."""
    saved = optimiser.state_dict()
    for index, parameter in enumerate(optimiser.param_groups[0]["params"]):
        shapes = {"step": (), "exp_avg": parameter.shape, "exp_avg_sq": parameter.shape}
        names = {name: f"optimiser.{index}.{name}" for name in shapes}
        moments = {name: torch.tensor(arrays[key]) for name, key in names.items() if key in arrays}
        if moments:
            if {name: tensor.shape for name, tensor in moments.items()} != shapes:
                raise ValueError("the optimiser's arrays have the wrong shapes")
            saved["state"][index] = moments
    optimiser.load_state_dict(saved)


def _arrays(tensors: dict[str, Tensor], prefix: str) -> Arrays:
    """A weights file holds floats only, so a module's counters and flags become doubles."""
    arrays: Arrays = {}
    for name, tensor in tensors.items():
        kind = torch.float32 if tensor.dtype == torch.float32 else torch.float64
        arrays[prefix + name] = tensor.cpu().to(kind).numpy().copy()
    return arrays
