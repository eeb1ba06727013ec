"""Each agent's result in each folder. Nothing is ever pooled."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.benchmark import records
from solitaire_agents.benchmark.outcomes import outcomes_of
from solitaire_agents.benchmark.statistics import Estimate, over_seeds, sum_of_means
from solitaire_agents.benchmark.store import RecordStore
from solitaire_agents.benchmark.summary import objective_of
from solitaire_agents.network.archive import read_archive
from solitaire_agents.network.catalog import BEST
from solitaire_agents.support import groups
from solitaire_agents.support.blame import printable
from solitaire_agents.support.environments import short_id
from solitaire_agents.support.suites import TASKS, task_folder

_CONFIG, _CHECKPOINT = "config.json", "latest.npz"


class NothingToCompareError(ValueError):
    """A folder is not damaged, but has no result to give."""


class Cell(NamedTuple):
    game: str
    """The id, and any options that differ from its own."""
    agent: str
    estimates: dict[str, Estimate]
    """For "win", and for each score that is known."""
    metric: str
    """The one of them to show."""
    deals: int
    deal_set: str
    seeds: int
    sees_hidden_cards: bool
    failed: int
    folder: str
    curves: tuple[list[tuple[int, float]], ...] = ()
    """For training: each seed's steps, and its metric on the validation deals."""

    @property
    def estimate(self) -> Estimate:
        return self.estimates[self.metric]

    @property
    def method(self) -> str:
        parts = [self.deal_set]
        if self.seeds > 1:
            parts.append(f"mean of {self.seeds} seeds, which the interval covers")
        if self.sees_hidden_cards:
            parts.append("sees hidden cards")
        return "; ".join(parts)


def result_folders(folder: Path) -> list[tuple[Path, str]]:
    """The folder, or a suite's folder for each task; each with the name for a run in it."""
    if not folder.exists():
        raise ValueError(f"{folder} holds no benchmark: there is no such folder")
    is_result = any((folder / name).exists() for name in (_CONFIG, records.GAMES))
    tasks = [path for task in TASKS if (path := task_folder(folder, task)).is_dir()]
    return [(path, folder.resolve().name) for path in ([] if is_result else tasks) or [folder]]


def cells_of(folder: Path, name: str, metric: str | None) -> list[Cell]:
    """With no `metric`, each cell shows its environment's objective."""
    if groups.is_group(folder) or any((folder / n).exists() for n in (_CONFIG, _CHECKPOINT)):
        cells = [_training_cell(folder, name, metric)]
    elif (folder / records.GAMES).is_file() or (folder.is_file() and folder.suffix == ".jsonl"):
        with closing(RecordStore(records.games_file(folder))) as store:
            cells = list(_benchmark_cells(store, folder, metric))
    else:
        raise NothingToCompareError(f"{folder} holds no benchmark, and no run")
    if not cells:
        raise NothingToCompareError(f"{folder} has no finished games yet")
    if cells[0].metric not in cells[0].estimates:
        known = ", ".join(cells[0].estimates)
        raise NothingToCompareError(f"{folder} has no score {metric!r}, only {known}")
    return cells


def _benchmark_cells(store: RecordStore, folder: Path, metric: str | None) -> Iterator[Cell]:
    """Everyone on all their deals, and then on the deals that each person has played."""
    header, lineup = store.header, records.lineup_of(store.header)
    people = [label for label in lineup if header["fingerprints"].get(label) == records.PERSON]
    others = [label for label in lineup if label not in people]
    wanted: list[tuple[str, int | None]] = [(label, None) for label in others]
    for person in filter(store.unbroken, people):
        wanted += [(label, store.unbroken(person)) for label in (*others, person)]
    (name, sees), shown = _rules(header), metric or objective_of(records.variant_of(header).reward)
    for label, most in wanted:
        runs = records.runs_of(lineup, label)
        played = outcomes_of(store, runs, most)
        if played.deals:
            scores = {score: sum_of_means([table]) for score, table in played.scores.items()}
            yield Cell(
                game=name,
                agent=printable(label),
                estimates={"win": over_seeds(played.won), **scores},
                metric=shown,
                deals=played.deals,
                deal_set=store.describe(runs[0], played.deals),
                seeds=len(runs),
                sees_hidden_cards=sees,
                failed=sum(played.results[kind] for kind in records.FAILURES),
                folder=printable(folder),
            )


def _rules(header: dict[str, Any]) -> tuple[str, bool]:
    """A name for the rules and the objective, and whether they show hidden cards."""
    bare: dict[str, Any] = header | {"options": {}}
    variant = records.variant_of(header)
    game, plain, reward = records.game_in(header), records.game_in(bare), variant.reward
    usual = (plain.options if plain else {}) | {"strict": False}
    if objective_of(reward) == objective_of(records.variant_of(bare).reward):
        usual["reward"] = reward
    changed = [f"{k}={value}" for k, value in variant.options.items() if usual.get(k, ...) != value]
    name = short_id(variant.env_id) + (f" ({', '.join(changed)})" if changed else "")
    sees = game.shows_hidden_cards if game else bool(variant.options.get("thoughtful"))
    return printable(name), sees


def _training_cell(folder: Path, label: str, metric: str | None) -> Cell:
    runs = [folder]
    if groups.is_group(folder):
        runs = [groups.member(folder, seed) for seed in groups.read_seeds(folder)]
    for run in runs:
        if not (run / _CHECKPOINT).exists() or not (run / BEST).exists():
            raise NothingToCompareError(f"{run} has no checkpoint")
    latest = [read_archive(run / _CHECKPOINT).description for run in runs]
    best = [read_archive(run / BEST).description for run in runs]
    deals, rules = latest[0]["settings"]["validation_deals"], latest[0]
    # Which deals were won is not kept. Taking them to be the same ones gives the widest interval.
    won = np.array([np.arange(deals) < round(each["validation_win_rate"] * deals) for each in best])
    estimates, objective = {"win": over_seeds(won)}, "win"
    if all("validation_score" in each for each in best):
        objective = rules.get("reward") or records.variant_of(rules).reward
        means = np.array([[each["validation_score"]] * deals for each in best])
        error = max(each["validation_score_sd"] for each in best) / math.sqrt(deals)
        estimates[objective] = sum_of_means([means], error)
    metric = metric or objective
    key = "validation_win_rate" if metric == "win" else "validation_score"
    name, sees = _rules(rules)
    return Cell(
        game=name,
        agent=printable(label),
        estimates=estimates,
        metric=metric,
        deals=deals,
        deal_set=f"{deals:,} validation deals, at the best checkpoint, which they chose",
        seeds=len(runs),
        sees_hidden_cards=sees,
        failed=0,
        folder=printable(folder),
        curves=tuple(
            [(row["steps"], row[key]) for row in each["history"] if key in row] for each in latest
        ),
    )
