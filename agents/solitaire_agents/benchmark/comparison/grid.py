"""Results in their places: a row for each game, and a column for each agent."""

from typing import NamedTuple

from solitaire_agents.benchmark.comparison.cells import Cell


class Grid(NamedTuple):
    agents: list[str]
    rows: list[tuple[str, dict[str, Cell]]]
    marks: dict[str, str]
    """A letter for each method, unless there is only one."""

    @property
    def cells(self) -> list[Cell]:
        return [cell for _, row in self.rows for cell in row.values()]

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(cell.metric for cell in self.cells))


def grid_of(cells: list[Cell]) -> Grid:
    is_mixed = len({cell.metric for cell in cells}) > 1
    rows: list[tuple[str, dict[str, Cell]]] = []
    for cell in cells:
        is_score = is_mixed and cell.metric != "win"
        _place(cell, f"{cell.game}: {cell.metric} score" if is_score else cell.game, rows)
    agents = list(dict.fromkeys(agent for _, row in rows for agent in row))
    methods = list(dict.fromkeys(cell.method for _, row in rows for cell in row.values()))
    letters = [chr(ord("a") + n % 26) * (n // 26 + 1) for n in range(len(methods))]
    marks = dict(zip(methods, letters if len(methods) > 1 else [""], strict=False))
    return Grid(agents, rows, marks)


def _place(cell: Cell, title: str, rows: list[tuple[str, dict[str, Cell]]]) -> None:
    """In a row of its game where its agent has no result yet, on the same deals if there is one."""
    own = [row for name, row in rows if name == title]
    same_name = [row[cell.agent] for row in own if cell.agent in row]
    twins = [other for other in same_name if other.method == cell.method]
    if any((twin.estimate, twin.failed) == (cell.estimate, cell.failed) for twin in twins):
        return
    if twins:  # one name for two agents
        cell = cell._replace(agent=f"{cell.agent} ({cell.folder})")
    free = [row for row in own if cell.agent not in row]
    if not free:
        rows.append((title, {}))
    alike = [row for row in free if any(c.deal_set == cell.deal_set for c in row.values())]
    (alike or free or [rows[-1][1]])[0][cell.agent] = cell
