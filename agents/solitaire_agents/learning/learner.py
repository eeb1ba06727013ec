"""What the trainer asks of an algorithm."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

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

    def update(self, share_done: float, number: int) -> Update:
        """Play, and learn from it. `number` counts updates, and with the seed decides the deals."""

    def weights(self) -> Arrays:
        """The network."""

    def state(self) -> Arrays:
        """The network, and all else that a resumed run needs."""

    def restore(self, arrays: Arrays) -> None:
        """Take up what `weights` or `state` gave."""
