"""A run's logs. The checkpoint holds the history, and these files are rewritten from it."""

from pathlib import Path
from typing import Any

from solitaire_agents.support.csv_files import write_csv
from solitaire_agents.support.plotting import drawing, optional_picture
from solitaire_envs.support.files import atomic_writer

Row = dict[str, Any]
_WIN_RATES = {"validation_win_rate": "validation, greedy", "win_rate": "training"}
_SCORES = {"validation_score": "validation, greedy"}


def write_progress(folder: Path, history: list[Row]) -> None:
    names = dict.fromkeys((name for row in history for name in row), "")
    write_csv(folder / "progress.csv", (names | row for row in history))


def draw_curve(folder: Path, title: str, reward: str, history: list[Row]) -> None:
    """The win rates and, above them, the score if that is the objective."""
    path, steps = folder / "curve.png", [row["steps"] / 1e6 for row in history]
    panels = {"games won (%)": (_WIN_RATES, 100)}
    if "validation_score" in history[-1]:
        panels = {f"mean {reward} score": (_SCORES, 1)} | panels
    with optional_picture(path), drawing() as figure_class:
        figure = figure_class(figsize=(7, 1.5 + 2.5 * len(panels)), layout="constrained")
        column = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
        for axes, (measure, (curves, scale)) in zip(column, panels.items(), strict=True):
            for name, label in curves.items():
                values = [scale * row.get(name, float("nan")) for row in history]
                axes.plot(steps, values, ".-", label=label)
            axes.set_ylabel(measure)
            axes.grid(alpha=0.3)
            axes.legend()
        column[0].set_title(title)
        column[-1].set(xlabel="million steps", ylim=(0, None))
        with atomic_writer(path) as file:
            figure.savefig(file, format="png")


class TensorBoard:
    """Its writer is torch's, so only the algorithms that use torch keep this log."""

    def __init__(self, folder: Path, first_step: int) -> None:
        from torch.utils.tensorboard import SummaryWriter

        # TensorBoard hides what a killed run logged after its last checkpoint.
        self._writer = SummaryWriter(str(folder / "tensorboard"), purge_step=first_step + 1)

    def add(self, row: Row) -> None:
        for name, value in row.items():
            if isinstance(value, float):
                self._writer.add_scalar(name, value, row["steps"])
        self._writer.flush()

    def close(self) -> None:
        self._writer.close()
