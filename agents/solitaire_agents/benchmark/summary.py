"""A benchmark's figures, worked out from its records."""

import dataclasses
from collections import Counter, defaultdict
from itertools import combinations
from typing import Any

import numpy as np

from solitaire_agents.benchmark import statistics
from solitaire_agents.benchmark.ledger import Ledger
from solitaire_agents.benchmark.published import Reference, references
from solitaire_agents.benchmark.records import FAILURES
from solitaire_agents.benchmark.statistics import Estimate, over_seeds
from solitaire_agents.support.stored import Format
from solitaire_envs import Deal, Game
from solitaire_envs.arrays import Bools

FORMAT = Format("solitaire-rl/summary", 2, "summary")
_EXAMPLES = 20


@dataclasses.dataclass(frozen=True)
class AgentResult:
    agent: str
    sees_hidden_cards: bool
    games: int
    wins: int
    win_rate: Estimate
    mean_scores: dict[str, float]
    mean_moves: float
    illegal_moves: int
    seconds_per_game: float
    results: dict[str, int]
    """How many games ended in each way."""
    failure: tuple[Deal, str] | None
    """The first deal on which it raised or kept playing illegal moves, and what happened."""
    share_of_winnable: Estimate | None
    """Its win rate on the deals that the solver proved winnable."""
    seeds: dict[str, Estimate] | None = None
    """For a group, each seed's win rate. The other figures then take in all its runs."""


@dataclasses.dataclass(frozen=True)
class PairResult:
    first: str
    second: str
    only_first_won: int
    only_second_won: int
    difference: Estimate
    p_value: float
    examples: list[int]
    """The places of the first few deals that only one of them won."""


@dataclasses.dataclass(frozen=True)
class Summary:
    env_id: str
    options: dict[str, Any]
    deals: int
    deal_set: str
    seed: int
    package_version: str
    agents: list[AgentResult]
    pairs: list[PairResult]
    references: list[Reference]
    verdicts: dict[str, int] | None
    reused: int = dataclasses.field(default=0, compare=False)
    """How many of the games were in the folder before this call."""

    def as_json(self) -> dict[str, Any]:
        return FORMAT.stamp({name: v for name, v in _plain(self).items() if name != "reused"})


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) or hasattr(value, "_asdict"):
        fields = vars(value) if dataclasses.is_dataclass(value) else value._asdict()
        return {name: _plain(field) for name, field in fields.items()}
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def summarise(
    ledger: Ledger,
    header: dict[str, Any],
    lineup: dict[str, dict[str, str] | None],
    game: Game,
    comparable: bool,
) -> Summary:
    """Of the deals in `header`. `comparable` says that they are random, under the usual limit."""
    deals, verdicts, winnable = header["deals"], None, None
    if ledger.count(None, deals) == deals:
        verdicts, winnable = Counter[str](), np.zeros(deals, bool)
        for record in ledger.games(None, deals):
            verdicts[record.result] += 1
            winnable[record.number] = record.result == "winnable"
    wins = {label: np.zeros((len(seeds or "1"), deals), bool) for label, seeds in lineup.items()}
    return Summary(
        header["env_id"],
        header["options"],
        deals,
        header["deal_set"],
        header["seed"],
        header["package_version"],
        [_agent_result(ledger, a, lineup[a], game, won, winnable) for a, won in wins.items()],
        [_pair_result(a, b, wins[a], wins[b]) for a, b in combinations(wins, 2)],
        references(game) if comparable else [],
        None if verdicts is None else dict(sorted(verdicts.items())),
    )


def _agent_result(
    ledger: Ledger,
    agent: str,
    seeds: dict[str, str] | None,
    game: Game,
    won: Bools,
    winnable: Bools | None,
) -> AgentResult:
    """Also fills in `won`, which has a row for each run."""
    results, scores = Counter[str](), defaultdict[str, float](float)
    moves, illegal, seconds, failure = 0, 0, 0.0, None
    for row, label in zip(won, seeds.values() if seeds else [agent], strict=True):
        for record in ledger.games(label, len(row)):
            row[record.number] = record.result == "won"
            results[record.result] += 1
            moves, illegal = moves + len(record.moves), illegal + record.illegal_moves
            seconds += record.seconds
            for name, score in record.scores.items():
                scores[name] += score
            if failure is None and record.result in FAILURES:
                failure = (record.deal, record.message)
    games, any_winnable = won.size, winnable is not None and winnable.any()
    return AgentResult(
        agent=agent,
        sees_hidden_cards=game.shows_hidden_cards,
        games=games,
        wins=results["won"],
        win_rate=over_seeds(won),
        mean_scores={name: total / games for name, total in scores.items()},
        mean_moves=moves / games,
        illegal_moves=illegal,
        seconds_per_game=seconds / games,
        results=dict(sorted(results.items())),
        failure=failure,
        share_of_winnable=over_seeds(won[:, winnable]) if any_winnable else None,
        seeds=dict(zip(seeds, map(over_seeds, won[:, None]), strict=True)) if seeds else None,
    )


def _pair_result(first: str, second: str, one: Bools, two: Bools) -> PairResult:
    """A group counts as winning the deals that most of its runs won."""
    mine, theirs = one.mean(axis=0) > 0.5, two.mean(axis=0) > 0.5
    only_one, only_two = int((mine > theirs).sum()), int((theirs > mine).sum())
    if len(one) == len(two) == 1:
        both, neither = int((mine & theirs).sum()), int((~mine & ~theirs).sum())
        difference = statistics.paired_difference(both, only_one, only_two, neither)
        p_value = statistics.mcnemar(only_one, only_two)
    else:
        difference, p_value = statistics.difference_over_seeds(one, two)
    examples = np.flatnonzero(mine != theirs)[:_EXAMPLES].tolist()
    return PairResult(first, second, only_one, only_two, difference, p_value, examples)
