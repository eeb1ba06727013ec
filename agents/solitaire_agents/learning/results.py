"""What `train` gives back."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from solitaire_agents.agent import Agent
from solitaire_agents.learning.folder import LATEST, read_plan
from solitaire_agents.network.archive import read_archive
from solitaire_agents.network.catalog import weights_file
from solitaire_agents.players.catalog import make_agent
from solitaire_agents.support import groups, suites

if TYPE_CHECKING:
    from sb3_contrib import MaskablePPO

    _Path = Path
else:
    _Path = type(Path())


class Run(_Path):
    """The folder that `train` wrote. It is a `Path`, and reads the rest from there."""

    @property
    def runs(self) -> list["Run"]:
        """A group's runs by seed, or the suite's by task and seed. Else just this one."""
        if suites.is_suite(self):
            tasks = (Run(suites.task_folder(self, task)) for task in suites.TASKS)
            return [run for task in tasks for run in task.runs]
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
    def validation_score(self) -> float | None:
        """The same for the mean of the score that the run played for. None if it played to win."""
        score: float | None = read_archive(weights_file(self)).description.get("validation_score")
        return score

    @property
    def agent(self) -> Agent:
        """The best checkpoint's player. Only a user's module needs torch."""
        return make_agent(self, read_plan(self).make_env())

    @property
    def model(self) -> "MaskablePPO":
        """The best checkpoint as a new SB3 model."""
        from solitaire_agents.learning.sb3.loading import load_model  # it imports torch

        return load_model(self)
