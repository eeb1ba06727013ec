"""What `train` gives back."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from solitaire_agents.agent import Agent
from solitaire_agents.learning.folder import LATEST, read_plan
from solitaire_agents.network.archive import read_archive
from solitaire_agents.network.catalog import weights_file
from solitaire_agents.players.catalog import make_agent
from solitaire_agents.support import groups

if TYPE_CHECKING:
    from sb3_contrib import MaskablePPO

    _Path = Path
else:
    _Path = type(Path())


class Run(_Path):
    """A run's folder, or a group's. It is a `Path`, and reads the rest from there."""

    @property
    def runs(self) -> list["Run"]:
        """A group's runs, in the order of their seeds; or else just this one."""
        if not groups.is_group(self):
            return [self]
        return [Run(groups.member(self, seed)) for seed in groups.read_seeds(self)]

    @property
    def history(self) -> list[dict[str, Any]]:
        """The figures at each checkpoint, as in `progress.csv`."""
        weights_file(self)
        return list(read_archive(self / LATEST).description["history"])

    @property
    def validation_win_rate(self) -> float:
        """Of the best checkpoint, on the deals that chose it. `bench` gives a figure to report."""
        return float(read_archive(weights_file(self)).description["validation_win_rate"])

    @property
    def agent(self) -> Agent:
        """The best checkpoint's player, which needs no torch."""
        return make_agent(self, read_plan(self).game)

    @property
    def model(self) -> "MaskablePPO":
        """The best checkpoint as a new SB3 model."""
        from solitaire_agents.learning.sb3.loading import load_model  # it imports torch

        return load_model(self)
