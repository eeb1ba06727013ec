"""Fitting a network in torch to a teacher's moves and returns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from solitaire_agents.learning.imitation import Demonstrations
from solitaire_agents.learning.sb3.networks import ActorCritic
from solitaire_envs.arrays import Words


def imitate(
    shown: Mapping[ActorCritic, Demonstrations],
    optimiser: torch.optim.Optimizer,
    rate: float,
    value_weight: float,
    batch_size: int = 256,
) -> float:
    """One pass over the moves, in a random order. Gives the mean cross-entropy.

    Networks that share their weights, each for its own game, take turns by minibatch.
    """
    optimiser.param_groups[0]["lr"] = rate
    minibatches, losses = [], []
    for network, moves in shown.items():
        network.train()
        order = np.random.permutation(len(moves.actions))
        parts = np.array_split(order, max(1, len(order) // batch_size))
        minibatches += [(turn, network, rows) for turn, rows in enumerate(parts)]
    for _, network, rows in sorted(minibatches, key=lambda minibatch: minibatch[0]):
        cross_entropy, error = losses_of(network, shown[network], rows)
        optimiser.zero_grad()
        (value_weight * error + cross_entropy).backward()
        optimiser.step()
        losses.append(cross_entropy.item())
    return float(np.mean(losses))


def losses_of(network: ActorCritic, shown: Demonstrations, rows: Words) -> tuple[Tensor, Tensor]:
    """The actor's cross-entropy, and the critic's mean squared error."""
    device = next(network.parameters()).device

    def tensor(array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array[rows], device=device)

    inputs, legal = network.read(tensor(shown.observations), shown.masks[rows])
    logs = legal.log_softmax(network.logits(inputs, legal))
    if shown.chances is None:
        likelihood = legal.pick(logs, tensor(shown.actions))
    else:
        likelihood = legal.sum(logs * tensor(shown.chances)[legal.owners, legal.actions])
    error = network.value(inputs).flatten() - tensor(shown.returns)
    return -likelihood.mean(), error.square().mean()
