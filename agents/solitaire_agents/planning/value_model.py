"""What a learner needs of a value network: examples from games, and a gradient."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solitaire_envs.arrays import Floats, Words


class Examples(NamedTuple):
    rows: NDArray[np.int32]
    """For each position: its count of embedding rows, and then those."""
    targets: Floats
    """From 0 to 1."""


class Targets(NamedTuple):
    """How a game's result becomes targets, by TD(lambda)."""

    trace: float
    """The lambda."""
    shaping: float
    """What a unit of progress is worth in a lost game."""
    sure: float
    """The logit above which a practice game may count as won, where a tree search plays it."""
    positions: int
    """The size of that search's trees."""


class ValueModel(ABC):
    """A value network in training."""

    version: int
    """Of its features."""
    table: Floats
    """All its weights, which the learner changes in place."""

    @abstractmethod
    def __init__(self, guidance: Any, width: int, rng: np.random.Generator) -> None:
        """With new weights, for the search that has this `Guidance`."""

    @abstractmethod
    def arrays(self) -> dict[str, Floats]:
        """The weights as a file holds them."""

    @abstractmethod
    def load(self, arrays: dict[str, Floats]) -> None: ...

    @abstractmethod
    def examples(self, start: Words, actions: Words, targets: Targets) -> Examples:
        """From a game that has been played."""

    @abstractmethod
    def practise(self, starts: Words, seed: int, targets: Targets) -> tuple[Examples, int]:
        """Play a rollout from each state, which is far quicker than the search. Counts the wins."""

    @abstractmethod
    def add_gradient(self, examples: Examples, chosen: Words, gradient: Floats) -> float:
        """Add that of the chosen examples' log-likelihood, and give their summed squared error."""


def joined(parts: Sequence[Examples]) -> Examples:
    count, width = sum(len(part.targets) for part in parts), max(p.rows.shape[1] for p in parts)
    rows, at = np.zeros((count, width), np.int32), 0
    for part in parts:
        rows[at : at + len(part.rows), : part.rows.shape[1]] = part.rows
        at += len(part.rows)
    return Examples(rows, np.concatenate([part.targets for part in parts]))
