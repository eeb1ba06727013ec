"""Win rates as bars, and learning curves over seeds."""

import textwrap
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from solitaire_agents.benchmark.comparison.cells import Cell, Table
from solitaire_agents.benchmark.comparison.formats import CAPTION, notes_of
from solitaire_envs.support.files import atomic_writer

_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def draw(path: Path, table: Table, runs: list[Cell]) -> None:
    bars = [1.4 + 0.22 * (len(table.cells) + len(table.rows))] if table.rows else []
    heights = bars + [3.5] * bool(runs)
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(7, min(60, sum(heights))), layout="constrained")
        panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]
        if table.rows:
            _bars(panels[0], table)
        if runs:
            _curves(panels[-1], runs)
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


def _bars(axes: Any, table: Table) -> None:
    at, ticks, handles = 0, [], {}
    for _, row in table.rows:
        ticks.append(at + (len(row) - 1) / 2)
        for agent in filter(row.__contains__, table.agents):
            (value, low, high), mark = row[agent].win_rate, table.marks[row[agent].method]
            error, colour = (
                np.maximum([[value - low], [high - value]], 0),
                f"C{table.agents.index(agent)}",
            )
            handles[agent] = axes.barh(at, value, xerr=error, color=colour, capsize=2)
            axes.text(high, at, f" {100 * value:.1f}" + f" ({mark})" * bool(mark), va="center")
            at += 1
        at += 1
    axes.set_yticks(ticks, [textwrap.fill(game, 28) for game, _ in table.rows])
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.xaxis.set_major_formatter(PercentFormatter(1, symbol=""))
    axes.set_xlabel("\n".join([CAPTION, *notes_of(table)]), fontsize=8)
    _legend(axes, {agent: handles[agent] for agent in table.agents})


def _curves(axes: Any, runs: list[Cell]) -> None:
    handles: dict[str, Any] = {}
    for index, run in enumerate(runs):
        curves = [np.array(curve).T for curve in run.curves]
        steps = min((curve[0] for curve in curves), key=max)
        rates = np.array([np.interp(steps, *curve) for curve in curves])
        name = run.folder if sum(other.agent == run.agent for other in runs) > 1 else run.agent
        label = f"{name}, {run.game}" + f", {run.seeds} seeds" * (run.seeds > 1)
        (handles[label],) = axes.plot(steps / 1e6, rates.mean(axis=0), ".-", color=f"C{index}")
        axes.fill_between(
            steps / 1e6, rates.min(axis=0), rates.max(axis=0), color=f"C{index}", alpha=0.2, lw=0
        )
    axes.set(xlabel="million steps (lines: the seeds' mean; bands: their range)", ylim=(0, None))
    axes.set_ylabel("validation deals won")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    _legend(axes, handles)
