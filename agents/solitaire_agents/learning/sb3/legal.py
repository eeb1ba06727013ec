"""Distributions over the legal actions alone: a handful a position, out of hundreds."""

from typing import NamedTuple

import torch
from torch import Tensor

from solitaire_envs.arrays import Words

ILLEGAL = -1e8  # as in sb3-contrib


class Legal(NamedTuple):
    """The legal actions of a batch, packed: action `actions[i]` is legal in row `owners[i]`."""

    owners: Tensor
    actions: Tensor
    shape: tuple[int, int]

    @classmethod
    def of(
        cls, owners: Words, actions: Words, shape: tuple[int, int], device: torch.device
    ) -> "Legal":
        return cls(torch.from_numpy(owners).to(device), torch.from_numpy(actions).to(device), shape)

    def sum(self, values: Tensor) -> Tensor:
        """Each row's sum."""
        return values.new_zeros(self.shape[0]).index_add(0, self.owners, values)

    def max(self, values: Tensor) -> Tensor:
        """Each row's largest value."""
        rows = values.new_zeros(self.shape[0])
        return rows.scatter_reduce(0, self.owners, values, "amax", include_self=False)

    def argmax(self, values: Tensor) -> Tensor:
        """Each row's first action with the largest value."""
        best = torch.where(values == self.max(values)[self.owners], -self.actions, -self.shape[1])
        return -self.max(best)

    def pick(self, values: Tensor, actions: Tensor) -> Tensor:
        """Each row's value for the given action."""
        return self.sum(values * (self.actions == actions.flatten()[self.owners]))

    def log_softmax(self, logits: Tensor) -> Tensor:
        shifted = logits - self.max(logits.detach())[self.owners]
        return shifted - self.sum(shifted.exp()).log().index_select(0, self.owners)

    def sample(self, log_probabilities: Tensor) -> Tensor:
        gumbel = -(-torch.rand_like(log_probabilities).clamp_min(1e-20).log()).log()
        return self.argmax(log_probabilities + gumbel)

    def dense(self, values: Tensor) -> Tensor:
        """A value for every action, with ILLEGAL for the others."""
        return values.new_full(self.shape, ILLEGAL).index_put((self.owners, self.actions), values)
