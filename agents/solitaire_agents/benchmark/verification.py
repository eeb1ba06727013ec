"""Checking claimed results: every game is replayed, and every figure is worked out again."""

import csv
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from solitaire_agents.benchmark import records, spreadsheets, summary
from solitaire_agents.benchmark.outputs import SUMMARY
from solitaire_agents.benchmark.store import RecordStore
from solitaire_agents.benchmark.suites import outputs as suite_files
from solitaire_agents.benchmark.suites import scoring
from solitaire_agents.benchmark.suites.scoring import SuiteResult
from solitaire_agents.benchmark.summary import Summary
from solitaire_agents.engine.referee import wins_on_the_table
from solitaire_agents.support.blame import printable
from solitaire_agents.support.csv_files import as_cell
from solitaire_agents.support.environments import step_limit_of
from solitaire_agents.support.suites import TASKS, task_folder

# Published figures are not made from the records, and the rest may differ between releases.
_UNCHECKED = ("version", "package_version", "references")
_MOST_FAULTS = 5


class Verification(NamedTuple):
    games: int
    """How many were replayed."""
    result: Summary | SuiteResult
    """The figures, as worked out again."""


class _Entrant(msgspec.Struct):
    agent: str
    seeds: dict[str, Any] | None = None


class _Claim(msgspec.Struct):
    agents: list[_Entrant]
    deals: int | None = None


def verify(results: str | os.PathLike[str]) -> Verification:
    """Check a folder from `bench` or `suite`. Raises a ValueError that says what does not hold."""
    folder = Path(results)
    if (folder / records.GAMES).exists():
        return _verify_benchmark(folder)
    if not any((task_folder(folder, task) / records.GAMES).exists() for task in TASKS):
        raise ValueError(f"{folder} is not a folder of results from bench or suite")
    path = folder / suite_files.RESULT
    claimed = scoring.FORMAT.read(_claim(path), path, _Claim)[0]
    games = sum(_verify_benchmark(task_folder(folder, task)).games for task in TASKS)
    result = scoring.read_suite(folder)
    _compare(path, claimed, result.as_json())
    _compare_rows(folder / suite_files.SPREADSHEET, suite_files.spreadsheet_rows(result))
    _compare_arrays(folder / suite_files.ARRAYS, result)
    return Verification(games, result)


def _claim(path: Path) -> bytes:
    if not path.is_file():
        raise ValueError(f"{path.parent} has no {path.name}, so it has not been played to its end")
    return path.read_bytes()


def _verify_benchmark(folder: Path) -> Verification:
    with closing(RecordStore(records.games_file(folder))) as store:  # which replays each record
        variant = records.variant_of(store.header)
        if not variant.is_registered:
            raise ValueError(
                f"{folder} is of {variant.env_id}, which is not registered. No code is imported "
                "unless you name it: give --env MODULE:ID, or import its module first"
            )
        games = _check_games(store)
        claimed, known = summary.FORMAT.read(_claim(folder / SUMMARY), folder / SUMMARY, _Claim)
        lineup: records.Lineup = {
            each.agent: {n: f"{each.agent}/seed-{n}" for n in each.seeds} if each.seeds else None
            for each in known.agents
        }
        for run in (run for label in lineup for run in records.runs_of(lineup, label)):
            if not store.count(run):
                raise ValueError(f"{folder / SUMMARY} has figures for {run}, who has no games")
        # Older summaries are of the last call of `bench` alone.
        is_partial = claimed["version"] < 3
        result = summary.summarise(store, *((lineup, known.deals) if is_partial else ()))
    _compare(folder / SUMMARY, claimed, result.as_json())
    _compare_rows(folder / "summary.csv", spreadsheets.agent_rows(result))
    _compare_rows(folder / "pairs.csv", spreadsheets.pair_rows(result))
    return Verification(games, result)


def _check_games(store: RecordStore) -> int:
    """What reading the records does not check: the step limit, table rules, and shared deals."""
    variant = records.variant_of(store.header)
    limit = step_limit_of(variant._replace(env_id=variant.registered_id).make())
    game, deals, count = variant.game, dict[int, Any](), 0
    is_listed = not records.is_numbered(store.header)
    for record in (each for agent in store.header["agents"] for each in store.games(agent)):
        fault, count = None, count + 1
        if len(record.moves) + record.illegal_moves > limit > 0:
            fault = f"is longer than the step limit, {limit}"
        elif is_listed and deals.setdefault(record.number, record.deal) != record.deal:
            fault = "stands in the place of another deal"
        elif record.result == "won":
            actions = list(map(game.action_id, record.moves))
            if not wins_on_the_table(game, record.deal, actions):
                fault = "is no win under table rules"
        if fault:
            raise ValueError(f"{store.path}: {record.agent}'s game of deal {record.deal} {fault}")
    return count


def _compare(path: Path, claimed: Any, actual: Any) -> None:
    if faults := list(_differences(claimed, actual, "")):
        more = f"; and {len(faults) - _MOST_FAULTS:,} more" if faults[_MOST_FAULTS:] else ""
        shown = "; ".join(faults[:_MOST_FAULTS])
        raise ValueError(f"{path} does not agree with the games: {shown}{more}")


def _differences(claimed: Any, actual: Any, where: str) -> Iterator[str]:
    """A file of an earlier release lacks some figures, so only what is claimed is compared."""
    if isinstance(claimed, dict) and isinstance(actual, dict):
        for name, value in claimed.items():
            if name not in _UNCHECKED:
                yield from _differences(value, actual.get(name), f"{where}.{name}".lstrip("."))
    elif isinstance(claimed, list) and isinstance(actual, list):
        if len(claimed) != len(actual):
            yield f"{where or 'it'} has {len(claimed)} entries, and the games give {len(actual)}"
        for index, (one, two) in enumerate(zip(claimed, actual, strict=False)):
            name = two.get("agent", index) if isinstance(two, dict) else index
            yield from _differences(one, two, f"{where}[{name}]")
    elif claimed is not None and not _agrees(claimed, actual):
        yield f"{where} is {claimed!r:.40}, and the games give {actual!r:.40}"


def _agrees(claimed: Any, actual: Any) -> bool:
    """A spreadsheet's figures are text."""
    if claimed in (actual, str(as_cell("" if actual is None else actual))):
        return True
    try:
        return math.isclose(float(claimed), actual, rel_tol=1e-6, abs_tol=1e-6)
    except (TypeError, ValueError, OverflowError):
        return False


def _compare_rows(path: Path, rows: Iterable[spreadsheets.Row]) -> None:
    if path.is_file():
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            try:
                claimed = list(csv.DictReader(file))
            except csv.Error as error:
                raise ValueError(f"{path} is damaged: {error}") from None
        _compare(path, claimed, list(rows))


def _compare_arrays(path: Path, result: SuiteResult) -> None:
    if path.is_file():
        try:
            with np.load(path, allow_pickle=False) as arrays:
                claimed = {name: arrays[name].tolist() for name in arrays.files}
        except Exception as error:  # a flipped bit can make NumPy raise almost anything
            raise ValueError(f"{path} is damaged: {error}") from None
        actual = {printable(each.agent): each.runs for each in result.agents}
        if claimed.keys() != actual.keys():
            raise ValueError(f"{path} is of {list(claimed)}, and the games are of {list(actual)}")
        _compare(path, [claimed[name] for name in actual], list(actual.values()))
