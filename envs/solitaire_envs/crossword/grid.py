"""Cells, sets of cells as 49-bit masks, and actions. Cell `7 * row + column` counts from a1."""

from solitaire_envs.compiled import inlined

__all__ = ["CENTRE", "COLUMN", "FROM_RESERVE", "GRID", "ROW", "around", "beside"]

CENTRE = 24
GRID = (1 << 49) - 1
ROW = 0b1111111
COLUMN = GRID // ROW
CELL_NAMES = tuple(f"{column}{row}" for row in range(1, 8) for column in "abcdefg")

FROM_RESERVE, STOP = 49, 98
ACTION_NAMES = (*(f"{source}>{cell}" for source in "SR" for cell in CELL_NAMES), "stop")


@inlined
def _across(cells: int) -> int:
    return cells | ((cells & ~COLUMN) >> 1) | ((cells & ~(COLUMN << 6)) << 1)


@inlined
def beside(cells: int) -> int:
    """`cells`, and the cells that share a side with them."""
    return (_across(cells) | (cells >> 7) | (cells << 7)) & GRID


@inlined
def around(cells: int) -> int:
    """`cells`, and the cells that share a side or a corner with them."""
    wide = _across(cells)
    return (wide | (wide >> 7) | (wide << 7)) & GRID


@inlined
def lines_of(cell: int) -> int:
    """The cell's row and column as a set of lines: rows are bits 0-6, and columns 7-13."""
    return (1 << (cell // 7)) | (128 << (cell % 7))


@inlined
def line_cells(line: int) -> int:
    return ROW << (7 * line) if line < 7 else COLUMN << (line - 7)
