"""A table of results as text. Labels stay text in each format."""

import csv
import io
import math
import re
from collections.abc import Callable

from solitaire_agents.benchmark.comparison.cells import Cell
from solitaire_agents.benchmark.comparison.grid import Grid
from solitaire_agents.benchmark.spreadsheets import columns
from solitaire_agents.benchmark.tables import percents
from solitaire_agents.support.csv_files import as_cell

_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
}


def notes_of(grid: Grid) -> list[str]:
    """The caption, and what each mark means."""
    shown = ["games won, in percent" if m == "win" else f"mean {m} score" for m in grid.metrics]
    caption = f"{', or '.join(shown)}, with 95% intervals; one attempt a deal."
    notes = [caption[0].upper() + caption[1:]]
    notes += [f"({mark}) {how}." if mark else f"On {how}." for how, mark in grid.marks.items()]
    if any(cell.failed for cell in grid.cells):
        notes.append("A game in which the agent failed counts as lost.")
    return notes


def value_of(cell: Cell) -> str:
    value = cell.estimate.value
    return percents(*cell.estimate, digits=1)[0] if cell.metric == "win" else f"{value:+.2f}"


def failures_of(cell: Cell) -> str:
    return f", {cell.failed:,} failed" if cell.failed else ""


def _figure(cell: Cell) -> str:
    _, low, high = cell.estimate
    if cell.metric == "win":
        interval = " ({1}–{2})".format(*percents(*cell.estimate, digits=1))
    else:
        interval = f" ({low:+.2f} to {high:+.2f})" if math.isfinite(high) else ""
    return value_of(cell) + interval + failures_of(cell)


def _texts(grid: Grid, escape: Callable[[str], str], mark: str) -> list[list[str]]:
    def text(cell: Cell | None) -> str:
        letter = grid.marks[cell.method] if cell else ""
        return escape(_figure(cell) if cell else "–") + (mark.format(letter) if letter else "")

    body = [[escape(game), *(text(row.get(a)) for a in grid.agents)] for game, row in grid.rows]
    return [["Game", *map(escape, grid.agents)], *body]


def _markdown(grid: Grid) -> str:
    def escape(text: str) -> str:
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)

    head, *body = _texts(grid, escape, " ({})")
    rows = [head, ["---", *["---:"] * len(grid.agents)], *body]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", " ".join(map(escape, notes_of(grid)))]) + "\n"


def _latex(grid: Grid) -> str:
    def escape(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    head, *body = (" & ".join(row) + r" \\" for row in _texts(grid, escape, "$^{{{}}}$"))
    width = len(grid.agents)
    notes = [
        rf"\multicolumn{{{width + 1}}}{{l}}{{\footnotesize {escape(note)}}} \\"
        for note in notes_of(grid)
    ]
    lines = [rf"\begin{{tabular}}{{l{'r' * width}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", *notes, r"\end{tabular}"]) + "\n"


def _csv(grid: Grid) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for index, cell in enumerate(grid.cells):
        row = {"game": cell.game, "agent": cell.agent} | columns("win_rate", cell.estimates["win"])
        for name in ("deals", "deal_set", "seeds", "sees_hidden_cards", "failed"):
            row[name] = getattr(cell, name)
        for metric in grid.metrics:
            row |= {} if metric == "win" else columns(metric, cell.estimates.get(metric))
        if index == 0:
            writer.writerow(map(as_cell, row))
        writer.writerow(map(as_cell, row.values()))
    return text.getvalue()


FORMATS = {"markdown": _markdown, "latex": _latex, "csv": _csv}
