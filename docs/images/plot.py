"""Draws the manual's two charts, beside this file.

python docs/images/plot.py learning RUN_FOLDER...
python docs/images/plot.py budget BENCHMARK_FOLDER...
"""

import csv
import json
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from solitaire_agents.benchmark import read_records
from solitaire_agents.benchmark.published import references
from solitaire_agents.benchmark.statistics import wilson
from solitaire_agents.games.klondike.search import DEFAULT_ROLLOUTS
from solitaire_envs.klondike import Klondike

BUDGET_DEALS = 2000


def mark_record(axes: Axes, draw: int) -> None:
    fair = [known for known in references(Klondike(draw=draw)) if not known.sees_hidden_cards]
    best = max(fair, key=lambda known: known.win_rate)
    axes.axhline(best.win_rate, color="grey", linestyle="--", label=f"{best.label}, published")


def learning(figure: Figure, folders: list[Path]) -> None:
    axes = figure.subplots()
    for folder in folders:
        settings = json.loads((folder / "config.json").read_text())["settings"]
        rows = list(csv.DictReader((folder / "progress.csv").read_text().splitlines()))
        axes.plot(
            [int(row["steps"]) / 1e6 for row in rows],
            [float(row["validation_win_rate"]) for row in rows],
            ".-",
            label="{algo}, {policy}, seed {seed}".format(**settings),
        )
    mark_record(axes, 1)
    axes.set(title="Draw one, forward moves", xlabel="million steps", xlim=0, ylim=0)
    axes.set_ylabel("validation deals won")


def budget(figure: Figure, folders: list[Path]) -> None:
    games: dict[int, dict[int, list[bool]]] = {3: defaultdict(list), 1: defaultdict(list)}
    for folder in folders:
        header, records = read_records(folder)
        for record in records:
            if record.agent and record.number < BUDGET_DEALS:
                rollouts = int(record.agent.partition("=")[2] or DEFAULT_ROLLOUTS)
                games[header["options"]["draw"]][rollouts].append(record.result == "won")
    for axes, (draw, results) in zip(figure.subplots(1, 2), games.items(), strict=True):
        budgets = sorted(results)
        rates = [wilson(sum(results[each]), len(results[each])) for each in budgets]
        errors = [[r.value - r.low for r in rates], [r.high - r.value for r in rates]]
        axes.errorbar(budgets, [r.value for r in rates], errors, fmt="o-", label="search")
        mark_record(axes, draw)
        axes.set_xscale("symlog", linthresh=100, linscale=0.7)
        axes.set_xticks(budgets, [f"{each:,}" for each in budgets])
        axes.set_xlim(-20, 1.5 * budgets[-1])
        axes.set(title=f"Draw {draw}", xlabel="rollouts a decision", ylabel="games won")


def main(chart: str, *folders: str) -> None:
    figure = Figure(figsize=(8, 3.8), layout="constrained")
    {"learning": learning, "budget": budget}[chart](figure, [Path(name) for name in folders])
    for axes in figure.axes:
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(Path(__file__).with_name(f"{chart}.png"), dpi=100)


if __name__ == "__main__":
    main(*sys.argv[1:])
