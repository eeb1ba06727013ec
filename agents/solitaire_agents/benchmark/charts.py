"""The report's charts, as rows and ticks that `page/chart.svg` draws.

Lengths across are percentages, so that text keeps its size however narrow the page is.
"""

import math
import textwrap
from typing import NamedTuple

from solitaire_agents.benchmark.statistics import Estimate
from solitaire_agents.benchmark.summary import Summary
from solitaire_agents.benchmark.tables import marked, name_of, percent
from solitaire_agents.support.blame import printable
from solitaire_agents.support.plotting import import_matplotlib

_MARGIN = 5.0  # percent, for the outer ticks' labels
_MOST_STEPS = 6
_LINE = 36  # characters of a name that fit beside its figure on a phone


class Row(NamedTuple):
    lines: list[str]
    """The name."""
    figure: str
    at: float
    interval: tuple[float, float] | None
    kind: str
    """"bar", "known" or "point"."""


class Chart(NamedTuple):
    title: str
    file: str
    zero: float
    ticks: list[tuple[float, str]]
    rows: list[Row]


def round_ticks(low: float, high: float) -> list[float]:
    """A few round numbers, which take in `low`, `high` and 0."""
    import_matplotlib()
    from matplotlib.ticker import MaxNLocator

    low, high = min(low, 0), max(high, 0)
    locator = MaxNLocator(_MOST_STEPS - 1, steps=[1, 2, 5, 10])
    return [round(float(tick), 12) for tick in locator.tick_values(low, high if high > low else 1)]


def charts_of(summary: Summary) -> list[Chart]:
    """The objective comes first."""
    names = [name_of(result, summary) for result in summary.agents]
    pairs = [f"{pair.first} − {pair.second}" for pair in summary.pairs]
    charts, score = [], summary.objective
    if score != "win":
        means = [("bar", n, r.scores[score]) for n, r in zip(names, summary.agents, strict=True)]
        gaps = [("point", n, p.scores[score]) for n, p in zip(pairs, summary.pairs, strict=True)]
        charts.append(_chart(f"Mean {score} score", "scores.svg", means, 1, "{:+.2f}", "{:+g}"))
        title = f"Differences in {score} score"
        charts.append(_chart(title, "score-differences.svg", gaps, 1, "{:+.2f}", "{:+g}"))
    wins = [("bar", name, r.win_rate) for name, r in zip(names, summary.agents, strict=True)]
    for label, win_rate, _, sees in summary.references:
        wins.append(("known", marked(label, sees), Estimate(win_rate, -math.inf, math.inf)))
    gaps = [("point", name, p.difference) for name, p in zip(pairs, summary.pairs, strict=True)]
    charts.append(_chart("Games won", "wins.svg", wins, 100, None, "{:g}%"))
    charts.append(
        _chart("Differences, in points", "differences.svg", gaps, 100, "{:+.1f}", "{:+g}")
    )
    return [chart for chart in charts if chart.rows]


def _chart(
    title: str,
    file: str,
    entries: list[tuple[str, str, Estimate]],
    scale: int,
    figure_form: str | None,
    tick_form: str,
) -> Chart:
    """`entries` are each row's kind, name and estimate, which is shown times `scale`.

    With no `figure_form`, the estimates are shares.
    """
    ends = [scale * end for _, _, estimate in entries for end in estimate if math.isfinite(end)]
    ticks = round_ticks(min(ends, default=0), max(ends, default=0))

    def at(number: float) -> float:
        share = (number - ticks[0]) / (ticks[-1] - ticks[0])
        return round(_MARGIN + (100 - 2 * _MARGIN) * share, 2)

    rows = []
    for kind, name, estimate in entries:
        value, low, high = (scale * number for number in estimate)
        interval = (at(low), at(high)) if math.isfinite(high) else None
        lines = textwrap.wrap(printable(name), _LINE)
        figure = figure_form.format(value) if figure_form else percent(estimate.value, 1)
        rows.append(Row(lines, figure, at(value), interval, kind))
    labels = [(at(tick), tick_form.format(tick) if tick else "0") for tick in ticks]
    return Chart(title, file, at(0), labels, rows)
