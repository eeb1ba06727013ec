"""CSV files that a spreadsheet opens as they were meant."""

import csv
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from solitaire_agents.support.folders import warn_if_unwritable
from solitaire_envs.support.files import atomic_writer

_FORMULA_STARTS = tuple("=+-@\t\r\n")


def as_cell(value: Any) -> Any:
    """Keep a spreadsheet from taking text for a formula."""
    risky = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """The first row names the columns. Excel takes a file for UTF-8 only if it has a BOM."""
    with warn_if_unwritable(path), atomic_writer(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="")
        writer = csv.writer(text)
        for index, row in enumerate(rows):
            if index == 0:
                writer.writerow(map(as_cell, row))
            writer.writerow([as_cell(v) if isinstance(v, str) else v for v in row.values()])
        text.detach()
