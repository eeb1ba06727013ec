"""A benchmark as CSV files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from solitaire_agents.benchmark.outcomes import usage_of
from solitaire_agents.benchmark.statistics import Estimate
from solitaire_agents.benchmark.store import RecordStore
from solitaire_agents.benchmark.summary import Summary
from solitaire_agents.support.csv_files import write_csv

Row = dict[str, Any]


def write_spreadsheets(folder: Path, summary: Summary, store: RecordStore) -> None:
    write_csv(folder / "summary.csv", agent_rows(summary))
    write_csv(folder / "games.csv", _game_rows(summary, store))
    if summary.pairs:
        write_csv(folder / "pairs.csv", pair_rows(summary))
    else:
        (folder / "pairs.csv").unlink(missing_ok=True)


def columns(name: str, estimate: Estimate | None) -> Row:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or [None] * 3, strict=True))


def agent_rows(summary: Summary) -> Iterator[Row]:
    for result in summary.agents:
        row = {"agent": result.agent, "env_id": summary.env_id, "games": result.games}
        row |= {"wins": result.wins, **columns("win_rate", result.win_rate)}
        row |= {f"mean_{name}": score for name, score in result.mean_scores.items()}
        for name in ("mean_moves", "illegal_moves", "seconds_per_game", "sees_hidden_cards"):
            row[name] = getattr(result, name)
        if any(each.share_of_winnable for each in summary.agents):
            row |= columns("share_of_winnable", result.share_of_winnable)
        for name, score in result.scores.items():
            row |= columns(f"mean_{name}", score)
        yield row | {"failed": result.failed} | _usage(summary, result.usage)


def pair_rows(summary: Summary) -> Iterator[Row]:
    for pair in summary.pairs:
        names = ("first", "second", "only_first_won", "only_second_won", "p_value")
        row = {name: getattr(pair, name) for name in names} | columns("difference", pair.difference)
        for name, score in pair.scores.items():
            row |= columns(f"{name}_difference", score)
        yield row | {"deals": pair.deals}


def _game_rows(summary: Summary, store: RecordStore) -> Iterator[Row]:
    has_usage = any(result.usage for result in summary.agents)
    for label in store.header["agents"]:
        for record in store.games(label):
            row = {
                "agent": record.agent,
                "deal": record.deal,
                "result": record.result,
                "moves": len(record.moves),
                "illegal_moves": record.illegal_moves,
                **record.scores,
                "seconds": record.seconds,
                "message": record.message,
            }
            yield row | _usage(summary, usage_of(record)) if has_usage else row


def _usage(summary: Summary, usage: dict[str, float]) -> Row:
    """Every row has these columns if any agent has."""
    return {name: usage.get(name) for result in summary.agents for name in result.usage}
