"""A benchmark's figures, worked out from its records."""

import dataclasses
import math
from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np

from solitaire_agents.benchmark import statistics
from solitaire_agents.benchmark.outcomes import Outcomes, outcomes_of
from solitaire_agents.benchmark.published import Reference, references
from solitaire_agents.benchmark.records import (
    FAILURES,
    PERSON,
    Lineup,
    is_numbered,
    lineup_of,
    runs_of,
    variant_of,
)
from solitaire_agents.benchmark.statistics import Estimate, over_seeds, sum_of_means
from solitaire_agents.benchmark.store import RecordStore
from solitaire_agents.support.stored import Format
from solitaire_envs import Deal
from solitaire_envs.arrays import Bools

FORMAT = Format("solitaire-rl/summary", 3, "summary")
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
    scores: dict[str, Estimate] = dataclasses.field(default_factory=dict)
    """The mean of each of the game's scores."""
    is_person: bool = False
    usage: dict[str, float] = dataclasses.field(default_factory=dict)
    """A chat agent's totals: requests, prompt_tokens, reply_tokens and wall_seconds."""

    @property
    def failed(self) -> int:
        """The games in which it raised, crashed, ran out of time or kept playing illegal moves."""
        return sum(self.results.get(kind, 0) for kind in FAILURES)

    @property
    def deals(self) -> int:
        return self.games // len(self.seeds or "1")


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
    scores: dict[str, Estimate] = dataclasses.field(default_factory=dict)
    """For each of the game's scores, the first's mean less the second's."""
    deals: int = 0
    """How many deals both have played. All the pair's figures are on those."""
    win_rates: tuple[float, float] = (0.0, 0.0)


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
    reuse_checks: dict[str, str] = dataclasses.field(default_factory=dict, compare=False)
    """For each agent that had such games, how they were checked."""
    unplayed: dict[str, str] = dataclasses.field(default_factory=dict, compare=False)
    """For each chat agent that this call had to stop, the cause."""
    objective: str = "win"
    """What tables lead with: "win", or the score that the environment pays as its reward."""

    def as_json(self) -> dict[str, Any]:
        fields = plain(self)
        del fields["reused"], fields["reuse_checks"], fields["unplayed"]
        return FORMAT.stamp(fields)


def plain(value: Any) -> Any:
    """As JSON holds it. That has no infinity, so an unbounded interval ends in None."""
    if dataclasses.is_dataclass(value) or hasattr(value, "_asdict"):
        value = vars(value) if dataclasses.is_dataclass(value) else value._asdict()
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and math.isinf(value) else value


def objective_of(reward: str) -> str:
    """The reward "progress" is only a means to winning."""
    return "win" if reward == "progress" else reward


def summarise(
    store: RecordStore, lineup: Lineup | None = None, deals: int | None = None
) -> Summary:
    """Of `lineup` on the first `deals`; by default, of everyone on the deals that they finished."""
    header, variant = store.header, variant_of(store.header)
    lineup, game = lineup or lineup_of(header), variant.game
    everyone = {label: outcomes_of(store, runs_of(lineup, label), deals) for label in lineup}
    played = {label: each for label, each in everyone.items() if each.deals}
    longest = max(played, key=lambda label: played[label].deals, default=None)
    deals = played[longest].deals if longest else 0
    verdicts = [r.result for r in store.games(None, deals)] if store.unbroken(None) >= deals else []
    winnable = np.array([verdict == "winnable" for verdict in verdicts], np.bool_)
    results = [
        dataclasses.replace(
            _agent_result(label, lineup[label], each, winnable),
            sees_hidden_cards=game.shows_hidden_cards,
            is_person=header["fingerprints"].get(label) == PERSON,
        )
        for label, each in played.items()
    ]
    is_comparable = is_numbered(header) and "max_episode_steps" not in variant.options
    return Summary(
        header["env_id"],
        header["options"],
        deals,
        store.describe(runs_of(lineup, longest)[0], deals) if longest else header["deal_set"],
        header["seed"],
        header["package_version"],
        results,
        [_pair_result(a, b, played[a], played[b]) for a, b in combinations(played, 2)],
        references(game) if is_comparable else [],
        dict(sorted(Counter(verdicts).items())) or None,
        objective=objective_of(variant.reward),
    )


def _agent_result(
    agent: str, seeds: dict[str, str] | None, played: Outcomes, winnable: Bools
) -> AgentResult:
    won, games, winnable = played.won, played.won.size, winnable[: played.deals]
    # Added up in order, so that a folder's means keep their last digits from release to release.
    means = {name: float(table.cumsum()[-1]) / games for name, table in played.scores.items()}
    scores = {n: sum_of_means([t])._replace(value=means[n]) for n, t in played.scores.items()}
    return AgentResult(
        agent=agent,
        sees_hidden_cards=False,
        games=games,
        wins=played.results["won"],
        win_rate=over_seeds(won),
        mean_scores=means,
        mean_moves=played.moves / games,
        illegal_moves=played.illegal_moves,
        seconds_per_game=played.seconds / games,
        results=dict(sorted(played.results.items())),
        failure=played.failure,
        share_of_winnable=over_seeds(won[:, winnable]) if winnable.any() else None,
        seeds=dict(zip(seeds, map(over_seeds, won[:, None]), strict=True)) if seeds else None,
        scores=scores,
        usage=played.usage,
    )


def _pair_result(first: str, second: str, ours: Outcomes, others: Outcomes) -> PairResult:
    """A group counts as winning the deals that most of its runs won."""
    deals = min(ours.deals, others.deals)
    one, two = ours.won[:, :deals], others.won[:, :deals]
    mine, theirs = one.mean(axis=0) > 0.5, two.mean(axis=0) > 0.5
    only_one, only_two = int((mine > theirs).sum()), int((theirs > mine).sum())
    if len(one) == len(two) == 1:
        both, neither = int((mine & theirs).sum()), int((~mine & ~theirs).sum())
        difference = statistics.paired_difference(both, only_one, only_two, neither)
        p_value = statistics.mcnemar(only_one, only_two)
    else:
        difference, p_value = statistics.difference_over_seeds(one, two)
    examples = np.flatnonzero(mine != theirs)[:_EXAMPLES].tolist()
    scores = {
        name: sum_of_means([table[:, :deals], -others.scores[name][:, :deals]])
        for name, table in ours.scores.items()
    }
    rates = float(one.mean()), float(two.mean())
    return PairResult(
        first, second, only_one, only_two, difference, p_value, examples, scores, deals, rates
    )
