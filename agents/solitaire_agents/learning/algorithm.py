"""What the trainer asks of an algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from numpy.typing import NDArray

from solitaire_agents.learning.imitation import Demonstrations
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.settings import Settings
from solitaire_agents.learning.validation import validate
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.player import NetworkAgent
from solitaire_envs import Game

Arrays = dict[str, NDArray[Any]]


class Resources(NamedTuple):
    """Where a run does its work."""

    device: str = "auto"
    jobs: int = 1
    scheduler: str | None = None

    @property
    def has_workers(self) -> bool:
        return self.jobs > 1 or self.scheduler is not None


class Update(NamedTuple):
    steps: int
    """Moves played."""
    games: int
    """Games finished."""
    wins: int
    figures: Mapping[str, float] = {}
    """Losses and the like, for the logs."""


class Algorithm(ABC):
    """One way to learn. `algorithms.ALGORITHMS` lists them by their names for `--algo`."""

    settings_class: ClassVar[type[Settings]]
    uses_workers: ClassVar[bool] = False
    """Whether a single run can share its games out among `jobs` processes, or a Dask cluster."""
    uses_torch: bool = False
    """Only then does a run log to TensorBoard, whose writer is torch's."""

    def __init__(self, plan: Plan, resources: Resources) -> None:
        self.plan, self.game = plan, self.rules(plan.game)

    @classmethod
    def rules(cls, game: Game) -> Game:
        """The rules that it learns under, when it is asked to learn `game`."""
        return game

    @classmethod
    @abstractmethod
    def check(cls, plan: Plan, device: str) -> None:
        """Raise a ValueError if it cannot follow the plan. Nothing has been written yet."""

    @classmethod  # noqa: B027
    def check_start(cls, plan: Plan) -> None:
        """The same for what only a new run needs, and a resumed one may do without."""

    @abstractmethod
    def update(self, done: int, total: int, most: int) -> Update:
        """Play about `most` steps at most, and learn from them.

        `done` of the run's `total` steps are over. With the seed, `done` decides the deals.
        """

    def imitate(self, shown: Demonstrations, rate: float) -> float:
        """Learn a teacher's moves at this learning rate, and give the mean cross-entropy."""
        raise NotImplementedError  # the settings of such an algorithm refuse `imitate`

    @abstractmethod
    def weights(self) -> Arrays:
        """A copy of the network."""

    @abstractmethod
    def state(self) -> Arrays:
        """The network, and all else that a resumed run needs."""

    @abstractmethod
    def restore(self, arrays: Arrays, done: int) -> None:
        """Take up what `state` gave, or what fits of any `weights`. Else raise a ValueError."""

    def description(self) -> dict[str, Any]:
        """What it adds to, or changes in, the description of its weights files."""
        return {}

    def validate(self, weights: Archive) -> dict[str, float]:
        """The validation figures of the network as it is now, which `weights` holds."""
        return validate(NetworkAgent(weights, self.game), self.game, self.plan)

    def close(self) -> None:  # noqa: B027  (most have nothing to release)
        pass
