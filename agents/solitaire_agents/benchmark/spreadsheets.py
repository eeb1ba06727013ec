"""A benchmark as CSV files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from solitaire_agents.benchmark.ledger import Ledger
from solitaire_agents.benchmark.statistics import Estimate
from solitaire_agents.benchmark.summary import Summary
from solitaire_agents.support.csv_files import write_csv

Row = dict[str, Any]


def write_spreadsheets(folder: Path, summary: Summary, ledger: Ledger, labels: list[str]) -> None:
    write_csv(folder / "summary.csv", _agent_rows(summary))
    write_csv(folder / "games.csv", _game_rows(ledger, labels, summary.deals))
    if summary.pairs:
        write_csv(folder / "pairs.csv", _pair_rows(summary))
    else:
        (folder / "pairs.csv").unlink(missing_ok=True)


def _columns(name: str, estimate: Estimate) -> Row:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def _agent_rows(summary: Summary) -> Iterator[Row]:
    for result in summary.agents:
        row = {"agent": result.agent, "env_id": summary.env_id, "games": result.games}
        row |= {"wins": result.wins, **_columns("win_rate", result.win_rate)}
        row |= {f"mean_{name}": score for name, score in result.mean_scores.items()}
        for name in ("mean_moves", "illegal_moves", "seconds_per_game", "sees_hidden_cards"):
            row[name] = getattr(result, name)
        if result.share_of_winnable:
            row |= _columns("share_of_winnable", result.share_of_winnable)
        yield row


def _pair_rows(summary: Summary) -> Iterator[Row]:
    for pair in summary.pairs:
        names = ("first", "second", "only_first_won", "only_second_won", "p_value")
        yield {name: getattr(pair, name) for name in names} | _columns(
            "difference", pair.difference
        )


def _game_rows(ledger: Ledger, labels: list[str], deals: int) -> Iterator[Row]:
    for label in labels:
        for record in ledger.games(label, deals):
            row = {"agent": record.agent, "deal": record.deal, "result": record.result}
            row |= {"moves": len(record.moves), "illegal_moves": record.illegal_moves}
            yield row | record.scores | {"seconds": record.seconds, "message": record.message}
