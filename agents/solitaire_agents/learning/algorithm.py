"""What the trainer asks of an algorithm."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from solitaire_agents.learning.imitation import Lessons
from solitaire_envs import Game

Arrays = dict[str, NDArray[Any]]


class Update(NamedTuple):
    steps: int
    """Moves played."""
    games: int
    """Games finished."""
    wins: int
    figures: Mapping[str, float] = {}
    """Losses and the like, for the logs."""


class Learner(Protocol):
    game: Game
    """The rules that it learns under."""

    def update(self, done: int, total: int, most: int) -> Update:
        """Play about `most` steps at most, and learn from them. With the seed, `done` decides
        the deals."""

    def study(self, lessons: Lessons, rate: float) -> float:
        """Copy a teacher's moves, and give the mean cross-entropy."""

    def weights(self) -> Arrays:
        """The network."""

    def state(self) -> Arrays:
        """The network, and all else that a resumed run needs."""

    def restore(self, arrays: Arrays, done: int) -> None:
        """Take up what `state` gave, or what fits of any `weights`. Else raise a ValueError."""

    def close(self) -> None: ...
