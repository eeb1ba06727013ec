"""The random player."""

import numpy as np

from solitaire_agents.agent import legal_actions
from solitaire_envs.arrays import Bools, Bytes


class RandomAgent:
    """Uniform over the mask."""

    def __init__(self, seed: int | None = None) -> None:
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    def reset(self) -> None:
        pass

    def act(self, observation: Bytes, mask: Bools) -> int:
        legal = legal_actions(mask)
        return int(legal[int(self._rng.random() * len(legal))])
