"""A table of results as text. Labels stay text in each format."""

import csv
import io
import re
from collections.abc import Callable

from solitaire_agents.benchmark.comparison.cells import Cell, Table
from solitaire_agents.support.csv_files import as_cell

CAPTION = "Games won, in percent, with 95% intervals; one attempt a deal."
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


def notes_of(table: Table) -> list[str]:
    return [
        f"({mark}) {method}." if mark else f"On {method}." for method, mark in table.marks.items()
    ]


def _figure(cell: Cell) -> str:
    return "{:.1f} ({:.1f}–{:.1f})".format(*(100 * share for share in cell.win_rate))


def _grid(table: Table, escape: Callable[[str], str], mark: str) -> list[list[str]]:
    def text(cell: Cell | None) -> str:
        letter = table.marks[cell.method] if cell else ""
        return escape(_figure(cell) if cell else "–") + (mark.format(letter) if letter else "")

    body = [[escape(game), *(text(row.get(a)) for a in table.agents)] for game, row in table.rows]
    return [["Game", *map(escape, table.agents)], *body]


def _markdown(table: Table) -> str:
    def escape(text: str) -> str:
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)

    head, *body = _grid(table, escape, " ({})")
    rows = [head, ["---", *["---:"] * len(table.agents)], *body]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", " ".join([CAPTION, *notes_of(table)])]) + "\n"


def _latex(table: Table) -> str:
    def escape(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    head, *body = (" & ".join(row) + r" \\" for row in _grid(table, escape, "$^{{{}}}$"))
    width = len(table.agents)
    notes = [
        rf"\multicolumn{{{width + 1}}}{{l}}{{\footnotesize {escape(note)}}} \\"
        for note in (CAPTION, *notes_of(table))
    ]
    lines = [rf"\begin{{tabular}}{{l{'r' * width}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", *notes, r"\end{tabular}"]) + "\n"


def _csv(table: Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(
        ["game", "agent", "win_rate", "win_rate_low", "win_rate_high", *Cell._fields[3:7]]
    )
    writer.writerows(map(as_cell, (*cell[:2], *cell.win_rate, *cell[3:7])) for cell in table.cells)
    return text.getvalue()


FORMATS = {"markdown": _markdown, "latex": _latex, "csv": _csv}
