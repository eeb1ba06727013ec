"""Joining result folders into one table and one figure."""

import os
from collections.abc import Iterable
from pathlib import Path

from solitaire_agents.benchmark.comparison.cells import cells_of, table_of
from solitaire_agents.benchmark.comparison.formats import FORMATS
from solitaire_envs.support.checks import unknown_name

Folder = str | os.PathLike[str]


def compare(
    results: Folder | Iterable[Folder], format: str = "markdown", figure: Folder | None = None
) -> str:
    """A table of games by agents, as "markdown", "latex" or "csv".

    `results` are the folders of benchmarks, of runs or of groups. `figure` is a PDF, SVG or PNG
    file to draw: win rates for benchmarks, and learning curves for the others.
    """
    folders = list(map(Path, [results] if isinstance(results, str | os.PathLike) else results))
    if format not in FORMATS:
        raise ValueError(unknown_name("format", format, FORMATS))
    if not folders:
        raise ValueError("give one or more result folders")
    if figure is not None and Path(figure).suffix.lower() not in (".pdf", ".svg", ".png"):
        raise ValueError(f"a figure is a .pdf, .svg or .png file, unlike {figure}")
    cells = [cell for folder in folders for cell in cells_of(folder)]
    text = FORMATS[format](table_of(cells))
    if figure is not None:
        from solitaire_agents.benchmark.comparison.figures import draw  # matplotlib loads slowly

        benchmarks = [cell for cell in cells if not cell.curves]
        draw(Path(figure), table_of(benchmarks), [cell for cell in cells if cell.curves])
    return text
