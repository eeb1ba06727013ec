"""The weights that the compiled learner changes: the move network's table, then its critic's."""

import numpy as np

from solitaire_agents.engine.features import Features
from solitaire_agents.learning.algorithm import Arrays
from solitaire_agents.learning.algorithms.reinforce.gradient import CRITIC_ROWS
from solitaire_agents.network.lanes import WIDTH
from solitaire_agents.network.scoring import PackedNetwork, new_network
from solitaire_agents.network.table import (
    FIRST_OUT,
    SECOND_LAYER,
    actor_arrays,
    actor_rows,
    aligned,
    blocks_for,
)


class Weights:
    def __init__(
        self, features: Features, width: int, with_critic: bool, rng: np.random.Generator
    ) -> None:
        self._features, self._width, self._blocks = features, width, blocks_for(width)
        padded = WIDTH * self._blocks
        actor = features.rows + SECOND_LAYER + padded
        critic = (features.position_rows + CRITIC_ROWS) * with_critic
        self.table = aligned(np.zeros((actor + critic, padded), np.float32))
        self.split = actor * self._blocks
        """Where the critic's part of `table` starts."""
        self._actor, self._critic = np.split(self.table.reshape(-1, padded), [actor])
        self.transposed = aligned(np.zeros((padded, padded), np.float32))
        # Embeddings start at zero, so that a feature never met counts for nothing.
        named = self._actor[features.rows : features.rows + SECOND_LAYER + width, :width]
        named[:], named[0] = rng.normal(0, width**-0.5, named.shape), 0.1
        if features.rare_rows:  # one unit starts out lowering their logits by 4
            self._actor[features.rare_rows, 0], named[FIRST_OUT, 0] = 2.0, -2.0
        if with_critic:
            self._critic[:-CRITIC_ROWS, :width] = rng.normal(
                0, 0.02, (features.position_rows, width)
            )
            self._critic[-3:-1, :width] = np.full(width, 0.1), rng.normal(0, 1 / width, width)
        self.refresh()

    def actor(self) -> PackedNetwork:
        """With activations of its own, for one thread."""
        return new_network(self.table[: self.split], self._features.rows, self._blocks)

    def critic(self) -> PackedNetwork:
        blocks = self._blocks if len(self._critic) else 0
        return new_network(self.table[self.split :], self._features.position_rows, blocks)

    def refresh(self) -> None:
        second = self._actor[self._features.rows + SECOND_LAYER :]
        self.transposed[:] = second.T.reshape(-1, WIDTH)

    def _critic_views(self) -> Arrays:
        critic = self._critic[:, : self._width]
        if not len(critic):
            return {}
        return {
            "critic.embedding": critic[:-CRITIC_ROWS],
            "critic.hidden.bias": critic[-3],
            "critic.out.weight": critic[-2:-1],
            "critic.out.bias": critic[-1, :1],
        }

    def arrays(self) -> Arrays:
        critic = {name: view.copy() for name, view in self._critic_views().items()}
        return actor_arrays(self._actor, self._width) | critic

    def load(self, arrays: Arrays) -> None:
        """A critic of another kind is left out."""
        own = self.arrays()
        if any(
            name not in arrays or arrays[name].shape != own[name].shape
            for name in own
            if name.startswith("actor.")
        ):
            raise ValueError("its arrays are those of another network")
        self._actor[:] = actor_rows(arrays)
        if "critic.embedding" in arrays and "critic.item.weight" not in arrays:
            for name, view in self._critic_views().items():
                view[:] = arrays[name]
        self.refresh()
