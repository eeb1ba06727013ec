"""A summary as rows of text, shared by the terminal and the report."""

import math
from typing import NamedTuple

from solitaire_agents.benchmark.statistics import Estimate
from solitaire_agents.benchmark.summary import AgentResult, PairResult, Summary

_Row = list[tuple[str, str]]
"""Each column's heading and text."""


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def percents(*shares: float, digits: int = 2) -> list[str]:
    """With more digits if a share that is neither none nor all would show as 0 or 100."""
    while digits < 8 and any(0 < s < 1 and round(100 * s, digits) in (0, 100) for s in shares):
        digits += 1
    return [f"{100 * share:.{digits}f}" for share in shares]


def percent(share: float, digits: int = 2) -> str:
    return f"{percents(share, digits=digits)[0]}%"


def interval(estimate: Estimate) -> str:
    return "–".join(percents(estimate.low, estimate.high))


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"


def score_interval(estimate: Estimate, form: str = "{:+.2f}") -> str:
    _, low, high = estimate
    return "unknown" if math.isinf(high) else f"{form.format(low)} to {form.format(high)}"


def marked(name: str, sees_hidden_cards: bool) -> str:
    return f"{name} (sees hidden cards)" if sees_hidden_cards else name


def name_of(result: AgentResult, summary: Summary) -> str:
    """With all that sets its figures apart from the others'."""
    marks = {
        "sees hidden cards": result.sees_hidden_cards,
        f"first {result.deals:,} deals": result.deals < summary.deals,
        f"{result.failed:,} failed": result.failed,
    }
    shown = ", ".join(mark for mark, applies in marks.items() if applies)
    return f"{result.agent} ({shown})" if shown else result.agent


def description(summary: Summary) -> str:
    options = ", ".join(f"{name}={value}" for name, value in summary.options.items())
    game = f"{summary.env_id} ({options})" if options else summary.env_id
    return f"{game}, {summary.deal_set}, one attempt each, seed {summary.seed}"


def text_tables(summary: Summary) -> list[TextTable]:
    agents = [row for result in summary.agents for row in _agent_rows(result, summary)]
    pairs = [_pair_row(pair, summary) for pair in summary.pairs]
    published = [
        [("Figure", marked(label, sees)), ("Wins", percent(win_rate)), ("Source", source)]
        for label, win_rate, source, sees in summary.references
    ]
    titled = {
        "Agents": agents,
        "Differences on the same deals": pairs,
        "Language models, for each game": [_usage_row(r) for r in summary.agents if r.usage],
        "Known figures under these rules": published,
    }
    return [
        TextTable(title, [name for name, _ in rows[0]], [[text for _, text in row] for row in rows])
        for title, rows in titled.items()
        if rows
    ]


def _usage_row(result: AgentResult) -> _Row:
    each = {name: total / result.games for name, total in result.usage.items()}
    return [
        ("Agent", result.agent),
        ("Requests", f"{each['requests']:,.1f}"),
        ("Prompt tokens", f"{each['prompt_tokens']:,.0f}"),
        ("Reply tokens", f"{each['reply_tokens']:,.0f}"),
        ("Wall time", _duration(each["wall_seconds"])),
    ]


def _objective(scores: dict[str, Estimate], summary: Summary) -> _Row:
    if summary.objective not in scores:
        return []
    score, name = scores[summary.objective], summary.objective.capitalize()
    return [(f"{name} score", f"{score.value:+.2f}"), ("95% interval", score_interval(score))]


def _agent_rows(result: AgentResult, summary: Summary) -> list[_Row]:
    lead = _objective(result.scores, summary)
    rest = [
        ("Progress", f"{result.mean_scores['progress']:.3f}"),
        ("Moves", f"{result.mean_moves:.1f}"),
        ("Illegal", f"{result.illegal_moves:,}"),
        ("Time", "" if result.is_person else _duration(result.seconds_per_game)),
    ]
    if summary.verdicts:
        share = result.share_of_winnable
        rest.append(
            ("Of winnable", f"{percent(share.value)} ({interval(share)})" if share else "none")
        )

    def wins(rate: Estimate) -> _Row:
        return [("Wins", percent(rate.value)), ("95% interval", interval(rate))]

    rows = [[("Agent", name_of(result, summary)), *lead, *wins(result.win_rate), *rest]]
    for seed, rate in (result.seeds or {}).items():
        blank = [("", "")]
        rows.append([("", f"  seed {seed}"), *blank * len(lead), *wins(rate), *blank * len(rest)])
    return rows


def _pair_row(pair: PairResult, summary: Summary) -> _Row:
    row = [("Pair", f"{pair.first} − {pair.second}"), *_objective(pair.scores, summary)]
    if any(each.deals < summary.deals for each in summary.pairs):
        row += [("Deals", f"{pair.deals:,}"), ("Wins", "{:.1%} − {:.1%}".format(*pair.win_rates))]
    value, low, high = (f"{100 * share:+.2f}" for share in pair.difference)
    test = "p-value" if any(result.seeds for result in summary.agents) else "McNemar p"
    p_value = "< 0.0001" if pair.p_value < 1e-4 else f"{pair.p_value:.4f}"
    points = "Points" if summary.objective == "win" else "Points of wins"
    return [*row, (points, value), ("95% interval", f"{low} to {high}"), (test, p_value)]


def notes(summary: Summary) -> list[str]:
    lines = []
    if summary.verdicts:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary.verdicts.items())
        lines.append(f"The solver's verdicts: {counts}.")
    for result in summary.agents:
        if len(result.seeds or ()) > 1:
            lines.append(f"The intervals for {result.agent} cover both its seeds and the deals.")
        if result.deals < summary.deals:
            who = f"{result.agent}, a person," if result.is_person else result.agent
            lines.append(
                f"{who} has played {result.deals:,} of the {summary.deals:,} deals, and is "
                "compared with the others on those alone."
            )
        if result.failure:
            lines.append(
                f"{result.agent} failed in {result.failed:,} of {result.games:,} games, which "
                f"count as losses. First on deal {result.failure[0]}: {result.failure[1]}"
            )
    return lines
