"""A run's logs. The checkpoint holds the history, and these files are rewritten from it."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from solitaire_agents.support.csv_files import write_csv
from solitaire_agents.support.folders import expendable
from solitaire_envs.support.files import atomic_writer

Row = dict[str, Any]
_CURVES = {"validation_win_rate": "validation, greedy", "win_rate": "training"}


def write_progress(folder: Path, history: list[Row]) -> None:
    names = dict.fromkeys((name for row in history for name in row), "")
    write_csv(folder / "progress.csv", (names | row for row in history))


def draw_curve(folder: Path, title: str, history: list[Row]) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    steps = [row["steps"] / 1e6 for row in history]
    for name, label in _CURVES.items():
        axes.plot(steps, [row.get(name, float("nan")) for row in history], ".-", label=label)
    axes.set(xlabel="million steps", ylabel="games won", ylim=(0, None))
    axes.set_title(title, parse_math=False)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend()
    with expendable(folder / "curve.png"), atomic_writer(folder / "curve.png") as file:
        figure.savefig(file, format="png")


class Board:
    """TensorBoard's log. Its writer is torch's, so only the SB3 learners keep one."""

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
