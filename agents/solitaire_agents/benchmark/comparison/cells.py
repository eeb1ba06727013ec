"""Each agent's result in each folder, and their places in a table. Nothing is ever pooled."""

from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.benchmark import records
from solitaire_agents.benchmark.ledger import Ledger, describe_deals
from solitaire_agents.benchmark.statistics import Estimate, over_seeds
from solitaire_agents.network.archive import read_archive
from solitaire_agents.support import groups
from solitaire_agents.support.blame import printable
from solitaire_agents.support.environments import short_id

_CHECKPOINT = "latest.npz"


class Cell(NamedTuple):
    game: str
    """The id, and any options that differ from its own."""
    agent: str
    win_rate: Estimate
    deals: int
    deal_set: str
    seeds: int
    sees_hidden_cards: bool
    folder: str
    curves: tuple[list[tuple[int, float]], ...] = ()
    """For training: each seed's steps and validation win rates."""

    @property
    def method(self) -> str:
        seeds = f"; mean of {self.seeds} seeds, which the interval covers" * (self.seeds > 1)
        return self.deal_set + seeds + "; sees hidden cards" * self.sees_hidden_cards


class Table(NamedTuple):
    agents: list[str]
    rows: list[tuple[str, dict[str, Cell]]]
    marks: dict[str, str]
    """A letter for each method, unless there is only one."""

    @property
    def cells(self) -> list[Cell]:
        return [cell for _, row in self.rows for cell in row.values()]


def cells_of(folder: Path) -> list[Cell]:
    if groups.is_group(folder) or (folder / _CHECKPOINT).exists():
        return [_training_cell(folder)]
    with closing(Ledger(records.games_file(folder))) as ledger:
        header, found = ledger.header, []
        owners = {
            name: group for group, seeds in header["groups"].items() for name in seeds.values()
        }
        for label in dict.fromkeys(owners.get(name, name) for name in header["agents"]):
            runs = list(header["groups"].get(label, {0: label}).values())
            if count := min(map(ledger.unbroken, runs)):
                won = np.array([[r.result == "won" for r in ledger.games(n, count)] for n in runs])
                deals = (
                    range(count)
                    if records.is_numbered(header)
                    else [r.deal for r in ledger.games(runs[0], count)]
                )
                name, sees = _rules(header)
                found.append(
                    Cell(
                        name,
                        printable(label),
                        over_seeds(won),
                        count,
                        describe_deals(deals),
                        len(runs),
                        sees,
                        printable(folder),
                    )
                )
    if not found:
        raise ValueError(f"{folder} has no finished games yet")
    return found


def _rules(header: dict[str, Any]) -> tuple[str, bool]:
    """A name for the rules, and whether they show hidden cards."""
    game, plain = records.game_in(header), records.game_in(header | {"options": {}})
    usual = (plain.options if plain else {}) | {"strict": False}
    changed = [
        f"{name}={value}"
        for name, value in header["options"].items()
        if usual.get(name, ...) != value and name != "reward"
    ]
    name = short_id(header["env_id"]) + (f" ({', '.join(changed)})" if changed else "")
    return printable(name), game.shows_hidden_cards if game else bool(
        header["options"].get("thoughtful")
    )


def _training_cell(folder: Path) -> Cell:
    is_group = groups.is_group(folder)
    runs = (
        [groups.member(folder, seed) for seed in groups.read_seeds(folder)]
        if is_group
        else [folder]
    )
    found = [read_archive(run / _CHECKPOINT).description for run in runs]
    curves = tuple(
        [(row["steps"], row["validation_win_rate"]) for row in each["history"]] for each in found
    )
    deals = found[0]["settings"]["validation_deals"]
    # Which deals were won is not kept. Taking them to be the same ones gives the widest interval.
    won = np.array([np.arange(deals) < round(curve[-1][1] * deals) for curve in curves])
    (name, sees), method = _rules(found[0]), f"{deals:,} validation deals, at the last checkpoint"
    label = printable(folder.resolve().name)
    return Cell(
        name, label, over_seeds(won), deals, method, len(runs), sees, printable(folder), curves
    )


def table_of(cells: list[Cell]) -> Table:
    rows: list[tuple[str, dict[str, Cell]]] = []
    for cell in cells:
        own = [row for game, row in rows if game == cell.game]
        twins = [
            row[cell.agent]
            for row in own
            if cell.agent in row and row[cell.agent].method == cell.method
        ]
        if any(twin.win_rate == cell.win_rate for twin in twins):
            continue
        if twins:  # one name for two agents
            cell = cell._replace(agent=f"{cell.agent} ({cell.folder})")
        free = [row for row in own if cell.agent not in row]
        if not free:
            rows.append((cell.game, {}))
        alike = [row for row in free if any(c.deal_set == cell.deal_set for c in row.values())]
        (alike or free or [rows[-1][1]])[0][cell.agent] = cell
    table = Table(list(dict.fromkeys(agent for _, row in rows for agent in row)), rows, {})
    methods = list(dict.fromkeys(cell.method for cell in table.cells))
    letters = [chr(ord("a") + n % 26) * (n // 26 + 1) for n in range(len(methods))]
    return table._replace(
        marks=dict(zip(methods, letters if len(methods) > 1 else [""] * len(methods), strict=True))
    )
