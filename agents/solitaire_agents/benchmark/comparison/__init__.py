"""Joining result folders into one table and one figure."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path

from solitaire_agents.benchmark.comparison.cells import (
    Cell,
    NothingToCompareError,
    cells_of,
    result_folders,
)
from solitaire_agents.benchmark.comparison.figures import draw
from solitaire_agents.benchmark.comparison.formats import FORMATS
from solitaire_agents.benchmark.comparison.grid import grid_of
from solitaire_envs.support.checks import unknown_name

Folder = str | os.PathLike[str]


def compare(
    results: Folder | Iterable[Folder],
    format: str = "markdown",
    figure: Folder | None = None,
    *,
    metric: str | None = None,
) -> str:
    """A table of games by agents, as "markdown", "latex" or "csv".

    `results` are the folders of benchmarks, suites, runs or groups. `metric` is "win" or a score,
    and by default each game's objective. `figure` is a PDF, SVG or PNG file to draw: bars for
    benchmarks, and learning curves for runs.
    """
    folders = list(map(Path, [results] if isinstance(results, str | os.PathLike) else results))
    if format not in FORMATS:
        raise ValueError(unknown_name("format", format, FORMATS))
    if not folders:
        raise ValueError("give one or more result folders")
    if figure is not None and Path(figure).suffix.lower() not in (".pdf", ".svg", ".png"):
        raise ValueError(f"a figure is a .pdf, .svg or .png file, unlike {figure}")
    cells = _gather(folders, metric)
    text = FORMATS[format](grid_of(cells))
    if figure is not None:
        draw(Path(figure), cells)
    return text


def _gather(folders: list[Path], metric: str | None) -> list[Cell]:
    """A folder with no result is passed over, unless they all are."""
    cells, reasons = list[Cell](), []
    for folder, name in (each for given in folders for each in result_folders(given)):
        try:
            cells += cells_of(folder, name, metric)
        except NothingToCompareError as reason:
            reasons.append(str(reason))
    if not cells:
        raise ValueError("; ".join(reasons))
    for why in reasons:
        warnings.warn(f"{why}, so it is passed over", stacklevel=3)
    return cells
