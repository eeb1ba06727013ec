"""An entrant's games as arrays, from which all its figures are worked out."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.benchmark.records import FAILURES, Record
from solitaire_agents.benchmark.store import RecordStore
from solitaire_envs import Deal
from solitaire_envs.arrays import Bools, Doubles


class Outcomes(NamedTuple):
    """The arrays have a row for each run, and a column for each deal. The rest are totals."""

    won: Bools
    scores: dict[str, Doubles]
    results: Counter[str]
    moves: int
    illegal_moves: int
    seconds: float
    failure: tuple[Deal, str] | None
    usage: dict[str, float]
    """Of a chat agent's requests. Empty for any other."""

    @property
    def deals(self) -> int:
        return int(self.won.shape[1])


def outcomes_of(store: RecordStore, runs: list[str], most: int | None = None) -> Outcomes:
    """On the deals that all the `runs` have played, from the first on; `most` of them at most."""
    deals = min(*map(store.unbroken, runs), most or store.header["deals"])
    won, scores = np.zeros((len(runs), deals), np.bool_), dict[str, Doubles]()
    results, moves, illegal, seconds, failure = Counter[str](), 0, 0, 0.0, None
    usage: Any = Counter()
    for row, run in enumerate(runs):
        for record in store.games(run, deals):
            won[row, record.number] = record.result == "won"
            results[record.result] += 1
            moves, illegal = moves + len(record.moves), illegal + record.illegal_moves
            seconds += record.seconds
            for name, score in record.scores.items():
                if name not in scores:
                    scores[name] = np.zeros(won.shape)
                scores[name][row, record.number] = score
            if record.transcript:
                usage.update(usage_of(record))
            if failure is None and record.result in FAILURES:
                failure = (record.deal, record.message)
    return Outcomes(won, scores, results, moves, illegal, seconds, failure, dict(usage))


def usage_of(record: Record) -> dict[str, float]:
    if not record.transcript:
        return {}
    return {
        "requests": len(record.transcript),
        "prompt_tokens": sum(entry["prompt_tokens"] for entry in record.transcript),
        "reply_tokens": sum(entry["reply_tokens"] for entry in record.transcript),
        "wall_seconds": sum(entry["seconds"] for entry in record.transcript),
    }
