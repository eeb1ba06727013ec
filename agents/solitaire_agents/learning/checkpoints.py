"""A run's history, its latest checkpoint and its best one.

`latest.npz` holds all three, so `best.npz` can always be written again from it.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

from solitaire_agents.learning.folder import LATEST
from solitaire_agents.learning.logs import Row
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.validation import merit
from solitaire_agents.network.archive import Archive, read_archive, write_archive
from solitaire_agents.network.catalog import BEST
from solitaire_agents.support.folders import warn_if_unwritable

_MOST_ROWS = 2000
_BEST = "best."
# A run may be lengthened, and the files that it started from may move.
_MAY_CHANGE = ("steps", "init")


class Checkpoints:
    def __init__(self, folder: Path, plan: Plan) -> None:
        self._folder, self._plan, self.latest = folder, plan, folder / LATEST
        self.history: list[Row] = []
        self.best: Archive | None = None
        self._is_best_written = False

    def save(self, row: Row, state: Archive, weights: Archive) -> None:
        """`state` is all that resuming needs, and `weights` is the network that `row` describes."""
        self._consider(row, weights)
        assert self.best
        self.history.append(row)
        if len(self.history) > _MOST_ROWS:  # thinned, so that memory stays flat
            best = self._row_of(self.best)
            self.history = [r for i, r in enumerate(self.history) if i % 2 == 0 or r is best]
        description = state.description | {"history": self.history, "best": self.best.description}
        arrays = state.arrays | {_BEST + name: array for name, array in self.best.arrays.items()}
        write_archive(self.latest, Archive(description, arrays))

    def write_best(self) -> None:
        """If this fails, the next checkpoint or `--resume` tries again."""
        if self.best and not self._is_best_written:
            with warn_if_unwritable(self._folder / BEST):
                write_archive(self._folder / BEST, self.best, compress=True)
                self._is_best_written = True

    def load(self, expected: dict[str, Any]) -> Archive | None:
        """The state that was last saved, if any. Its description must agree with `expected`."""
        if not self.latest.exists():
            if (self._folder / "progress.csv").exists():
                raise ValueError(f"{self.latest} is missing, so the run cannot be resumed")
            return None
        description, arrays = read_archive(self.latest)
        if description.get("run_id") != self._plan.run_id or not description.get("history"):
            raise ValueError(f"{self.latest} is not this run's checkpoint")
        rules = [key for key in ("env_id", "options", "reward") if key in description]
        then = description["settings"] | {key: description[key] for key in rules}
        for name, value in (expected | expected["settings"]).items():
            if name not in _MAY_CHANGE and then.get(name, value) != value:
                raise ValueError(
                    f"config.json has been edited: {name} is {value!r} there, "
                    f"and {then[name]!r} in {self.latest}"
                )
        self.history = list(description["history"])
        best = [name for name in arrays if name.startswith(_BEST)]
        if "best" in description:
            weights = {name.removeprefix(_BEST): arrays.pop(name) for name in best}
            self.best = Archive(description["best"], weights)
        return Archive(description, arrays)

    def recover_best(self, weights: Archive) -> None:
        """For a checkpoint without the best weights: they are in `best.npz`, or else its own."""
        with suppress(ValueError):
            found = read_archive(self._folder / BEST)
            self._is_best_written = self._row_of(found) is not None
            self.best = found if self._is_best_written else None
        if self.best is None or self._row_of(self.best) is not self.history[-1]:
            self._consider(self.history[-1], weights)

    def _consider(self, row: Row, weights: Archive) -> None:
        best, reward = self.best and self._row_of(self.best), self._plan.reward
        # A warm start's checkpoints stop competing once the algorithm itself has any.
        if not best or best["phase"] != row["phase"] or merit(row, reward) >= merit(best, reward):
            figures = {name: row[name] for name in row if name.startswith("validation_")}
            self.best = Archive(weights.description | figures, weights.arrays)
            self._is_best_written = False

    def _row_of(self, weights: Archive) -> Row | None:
        steps = weights.description["steps"] + weights.description.get("imitation_steps", 0)
        return next((row for row in self.history if row["steps"] == steps), None)
