"""Results as bars, and learning curves over seeds."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_agents.benchmark.comparison.cells import Cell
from solitaire_agents.benchmark.comparison.formats import failures_of, notes_of, value_of
from solitaire_agents.benchmark.comparison.grid import Grid, grid_of
from solitaire_agents.support.plotting import drawing
from solitaire_envs.support.files import atomic_writer

_STYLE: Any = {
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def draw(path: Path, cells: list[Cell]) -> None:
    """A panel for each metric of the benchmarks, and one for each metric of the runs."""
    panels: dict[tuple[bool, str], list[Cell]] = {}
    for cell in sorted(cells, key=lambda cell: bool(cell.curves)):
        panels.setdefault((bool(cell.curves), cell.metric), []).append(cell)
    grids = {key: grid_of(own) for key, own in panels.items() if not key[0]}
    heights = [1.4 + 0.22 * (len(grid.cells) + len(grid.rows)) for grid in grids.values()]
    heights += [3.5] * (len(panels) - len(grids))
    with drawing(_STYLE) as figure_class:
        figure = figure_class(figsize=(7, min(60, sum(heights))), layout="constrained")
        places = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
        for axes, key in zip(places, panels, strict=True):
            if key in grids:
                _bars(axes, grids[key])
            else:
                _curves(axes, panels[key])
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_writer(path) as file:
            figure.savefig(file, format=path.suffix[1:].lower(), dpi=200)


def _legend(axes: Any, handles: dict[str, Any]) -> None:
    # Matplotlib hides a label that starts with an underscore, so they are set afterwards.
    legend = axes.legend(
        handles.values(),
        ["x"] * len(handles),
        frameon=False,
        loc="upper left",
        bbox_to_anchor=(1, 1),
    )
    for text, label in zip(legend.get_texts(), handles, strict=True):
        text.set_text(textwrap.fill(label, 30))


def _scale(cell: Cell) -> int:
    return 100 if cell.metric == "win" else 1


def _bars(axes: Any, grid: Grid) -> None:
    at, ticks, handles = 0, [], {}
    for _, row in grid.rows:
        ticks.append(at + (len(row) - 1) / 2)
        for agent in filter(row.__contains__, grid.agents):
            cell, colour = row[agent], f"C{grid.agents.index(agent)}"
            (value, low, high), mark = (
                _scale(cell) * np.array(cell.estimate),
                grid.marks[cell.method],
            )
            error = np.nan_to_num([[value - low], [high - value]], posinf=0).clip(0)
            handles[agent] = axes.barh(at, value, xerr=error, color=colour, capsize=2)
            text = f" {value_of(cell)}{failures_of(cell)}" + (f" ({mark})" if mark else "")
            axes.text(max(0, value + error[1, 0]), at, text, va="center")
            at += 1
        at += 1
    axes.set_yticks(ticks, [textwrap.fill(game, 28) for game, _ in grid.rows])
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.set_xlabel("\n".join(notes_of(grid)), fontsize=8)
    _legend(axes, {agent: handles[agent] for agent in grid.agents})


def _curves(axes: Any, runs: list[Cell]) -> None:
    handles: dict[str, Any] = {}
    for index, run in enumerate(runs):
        curves = [np.array(curve).T for curve in run.curves]
        steps = min((curve[0] for curve in curves), key=max)
        rates = _scale(run) * np.array([np.interp(steps, *curve) for curve in curves])
        name = run.folder if sum(other.agent == run.agent for other in runs) > 1 else run.agent
        label = f"{name}, {run.game}" + (f", {run.seeds} seeds" if run.seeds > 1 else "")
        (handles[label],) = axes.plot(steps / 1e6, rates.mean(axis=0), ".-", color=f"C{index}")
        axes.fill_between(
            steps / 1e6, rates.min(axis=0), rates.max(axis=0), color=f"C{index}", alpha=0.2, lw=0
        )
    axes.set_xlabel("million steps (lines: the seeds' mean; bands: their range)")
    if runs[0].metric == "win":
        axes.set(ylabel="validation deals won, in percent", ylim=(0, None))
    else:
        axes.set_ylabel(f"mean {runs[0].metric} score on the validation deals")
    axes.grid(alpha=0.3)
    _legend(axes, handles)
