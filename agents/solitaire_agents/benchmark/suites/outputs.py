"""The suite's result as files and as tables of text."""

import json
import textwrap
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_agents.benchmark.spreadsheets import Row, columns
from solitaire_agents.benchmark.statistics import Estimate
from solitaire_agents.benchmark.suites.scoring import SuiteAgent, SuiteResult
from solitaire_agents.benchmark.tables import TextTable, interval, percent, score_interval
from solitaire_agents.support.blame import printable
from solitaire_agents.support.csv_files import write_csv
from solitaire_agents.support.folders import warn_if_unwritable
from solitaire_agents.support.plotting import drawing, optional_picture
from solitaire_agents.support.suites import TASKS
from solitaire_envs.support.files import atomic_writer, write_text

RESULT, SPREADSHEET, ARRAYS, FIGURE = "suite.json", "suite.csv", "scores.npz", "suite.png"


def write_outputs(folder: Path, result: SuiteResult) -> None:
    with warn_if_unwritable(folder / RESULT):
        write_text(folder / RESULT, json.dumps(result.as_json(), indent=2) + "\n")
    write_csv(folder / SPREADSHEET, spreadsheet_rows(result))
    # Not `np.savez`, which takes a label such as "file" for one of its own arguments.
    with (
        warn_if_unwritable(folder / ARRAYS),
        atomic_writer(folder / ARRAYS) as file,
        zipfile.ZipFile(file, "w") as archive,
    ):
        for label, scores in result.arrays().items():
            with archive.open(f"{printable(label)}.npy", "w") as member:
                np.save(member, scores)
    with optional_picture(folder / FIGURE):
        _draw(folder / FIGURE, result)


def spreadsheet_rows(result: SuiteResult) -> Iterator[Row]:
    for each in result.agents:
        row = {"agent": each.agent, "deals": each.deals, "seeds": len(each.runs)}
        row |= columns("score", each.score) | columns("iqm", each.iqm) | {"failed": each.failed}
        for task, score in each.tasks.items():
            row |= columns(task, score)
        yield row


def _name(each: SuiteAgent) -> str:
    return f"{each.agent} ({each.failed:,} failed)" if each.failed else each.agent


def _text(estimate: Estimate) -> list[str]:
    return [f"{estimate.value:.3f}", score_interval(estimate, "{:.3f}")]


def text_tables(result: SuiteResult) -> list[TextTable]:
    scores = [
        [_name(each), *_text(each.score), *_text(each.iqm), f"{each.deals:,}", str(len(each.runs))]
        for each in result.agents
    ]
    tasks = [
        [task, each.agent, percent(rate.value), interval(rate), f"{each.tasks[task].value:.3f}"]
        for task in TASKS
        for each in result.agents
        for rate in [each.win_rates[task]]
    ]
    pairs = [[f"{pair.first} − {pair.second}", *_text(pair.difference)] for pair in result.pairs]
    span = "95% interval"
    tables = [
        TextTable("Tasks", ["Task", "Agent", "Wins", span, "Score"], tasks),
        TextTable(
            f"The suite, version {result.suite_version}",
            ["Agent", "Score", span, "IQM", span, "Deals", "Seeds"],
            scores,
        ),
        TextTable("Differences on the same deals", ["Pair", "Score", span], pairs),
    ]
    return [table for table in tables if table.rows]


def _draw(path: Path, result: SuiteResult) -> None:
    names, count = ["Score (mean of the tasks)", "Interquartile mean", *TASKS], len(result.agents)
    with drawing({"font.size": 9}) as figure_class:
        figure = figure_class(figsize=(7.5, min(40, 2.6 + 0.9 * count)), layout="constrained")
        axes: Any = figure.subplots()
        handles = []
        for index, each in enumerate(result.agents):
            value, low, high = np.array([each.score, each.iqm, *each.tasks.values()]).T
            at = np.arange(len(names)) + 0.7 * ((index + 0.5) / count - 0.5)
            error = np.nan_to_num([value - low, high - value], posinf=0).clip(0)
            handles.append(axes.errorbar(value, at, xerr=error, fmt="o", markersize=4, capsize=2))
        for score in (0, 1):
            axes.axvline(score, color="grey", linewidth=0.8, linestyle="--")
        for row in range(len(names) - 1):
            axes.axhline(row + 0.5, color="black" if row == 1 else "0.9", linewidth=0.6)
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.set_xlabel("0 is random play; 1 is release 0.2.0's best fair agent. 95% intervals.")
        legend = figure.legend(handles, ["x"] * count, loc="outside right upper", frameon=False)
        for text, each in zip(legend.get_texts(), result.agents, strict=True):
            text.set_text(textwrap.fill(printable(_name(each)), 24))  # `legend` hides "_name"
        with atomic_writer(path) as file:
            figure.savefig(file, format="png", dpi=200)
