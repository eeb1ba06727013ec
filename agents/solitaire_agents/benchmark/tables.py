"""A summary as rows of text, shared by the terminal and the report."""

from typing import NamedTuple

from solitaire_agents.benchmark.records import FAILURES
from solitaire_agents.benchmark.statistics import Estimate
from solitaire_agents.benchmark.summary import Summary


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def interval(estimate: Estimate) -> str:
    return f"{100 * estimate.low:.2f}–{100 * estimate.high:.2f}"


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{1000 * seconds:.1f} ms"


def _mark(name: str, sees_hidden_cards: bool) -> str:
    return f"{name} (sees hidden cards)" if sees_hidden_cards else name


def description(summary: Summary) -> str:
    options = ", ".join(f"{name}={value}" for name, value in summary.options.items())
    return (
        f"{summary.env_id} ({options}), {summary.deal_set}, one attempt each, seed {summary.seed}"
    )


def text_tables(summary: Summary) -> list[TextTable]:
    header = ["Agent", "Wins", "95% interval", "Progress", "Moves", "Illegal", "Time"]
    agents = TextTable("Agents", header + ["Of winnable"] * bool(summary.verdicts), [])
    for result in summary.agents:
        row = [_mark(result.agent, result.sees_hidden_cards), f"{result.win_rate.value:.2%}"]
        row += [interval(result.win_rate), f"{result.mean_scores['progress']:.3f}"]
        row += [f"{result.mean_moves:.1f}", f"{result.illegal_moves:,}"]
        row.append(_duration(result.seconds_per_game))
        if summary.verdicts:
            share = result.share_of_winnable
            row.append(f"{share.value:.2%} ({interval(share)})" if share else "none")
        agents.rows.append(row)
        for seed, rate in (result.seeds or {}).items():
            row = [f"  seed {seed}", f"{rate.value:.2%}", interval(rate)]
            agents.rows.append(row + [""] * (len(agents.header) - len(row)))
    grouped = any(result.seeds for result in summary.agents)
    pairs = TextTable(
        "Differences on the same deals",
        ["Pair", "Points", "95% interval", "p-value" if grouped else "McNemar p"],
        [],
    )
    for pair in summary.pairs:
        value, low, high = (f"{100 * share:+.2f}" for share in pair.difference)
        p_value = "< 0.0001" if pair.p_value < 1e-4 else f"{pair.p_value:.4f}"
        pairs.rows.append([f"{pair.first} − {pair.second}", value, f"{low} to {high}", p_value])
    published = TextTable("Known figures under these rules", ["Figure", "Wins", "Source"], [])
    for label, win_rate, source, sees in summary.references:
        published.rows.append([_mark(label, sees), f"{win_rate:.2%}", source])
    return [table for table in (agents, pairs, published) if table.rows]


def notes(summary: Summary) -> list[str]:
    lines = []
    if summary.verdicts:
        counts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary.verdicts.items())
        lines.append(f"The solver's verdicts: {counts}.")
    for result in summary.agents:
        if len(result.seeds or ()) > 1:
            lines.append(f"The intervals for {result.agent} cover both its seeds and the deals.")
        if result.failure:
            failed = sum(result.results.get(kind, 0) for kind in FAILURES)
            lines.append(
                f"{result.agent} failed in {failed:,} of {result.games:,} games, which count as "
                f"losses. First on deal {result.failure[0]}: {result.failure[1]}"
            )
    return lines
