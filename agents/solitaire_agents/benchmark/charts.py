"""The report's charts, as rows and ticks that `page/chart.svg` draws.

Lengths across are percentages, so that text keeps its size however narrow the page is.
"""

import math
import textwrap
from typing import NamedTuple

from solitaire_agents.benchmark.summary import Summary
from solitaire_agents.support.blame import printable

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
    """A few multiples of 1, 2 or 5 times a power of ten, which take in `low`, `high` and 0."""
    low, high = min(low, 0), max(high, 0)
    if low == high:
        high = 1
    power = 10.0 ** math.floor(math.log10((high - low) / _MOST_STEPS))
    for step in (power * factor for factor in (1, 2, 5, 10, 20)):
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if last - first <= _MOST_STEPS:
            break
    return [round(step * count, 12) for count in range(first, last + 1)]


class _Axis:
    """Shares, with ticks in hundredths."""

    def __init__(self, shares: list[float]) -> None:
        self._ticks = round_ticks(100 * min(shares), 100 * max(shares))

    def at(self, share: float) -> float:
        low, high = self._ticks[0], self._ticks[-1]
        return round(_MARGIN + (100 - 2 * _MARGIN) * (100 * share - low) / (high - low), 2)

    def ticks(self, form: str) -> list[tuple[float, str]]:
        return [(self.at(tick / 100), form.format(tick) if tick else "0") for tick in self._ticks]


def charts_of(summary: Summary) -> list[Chart]:
    return [_wins(summary), *([_differences(summary)] if summary.pairs else [])]


def _lines(name: str, sees_hidden_cards: bool = False) -> list[str]:
    return textwrap.wrap(printable(name) + " (sees hidden cards)" * sees_hidden_cards, _LINE)


def _wins(summary: Summary) -> Chart:
    ends = [result.win_rate.high for result in summary.agents]
    axis = _Axis(ends + [known.win_rate for known in summary.references])
    rows = []
    for result in summary.agents:
        value, low, high = result.win_rate
        name = _lines(result.agent, result.sees_hidden_cards)
        rows.append(Row(name, f"{value:.1%}", axis.at(value), (axis.at(low), axis.at(high)), "bar"))
    for known in summary.references:
        name = _lines(known.label, known.sees_hidden_cards)
        rows.append(Row(name, f"{known.win_rate:.1%}", axis.at(known.win_rate), None, "known"))
    return Chart("Games won", "wins.svg", axis.at(0), axis.ticks("{:g}%"), rows)


def _differences(summary: Summary) -> Chart:
    axis = _Axis([end for pair in summary.pairs for end in pair.difference])
    rows = []
    for pair in summary.pairs:
        value, low, high = pair.difference
        name, interval = _lines(f"{pair.first} − {pair.second}"), (axis.at(low), axis.at(high))
        rows.append(Row(name, f"{100 * value:+.1f}", axis.at(value), interval, "point"))
    return Chart("Differences, in points", "differences.svg", axis.at(0), axis.ticks("{:+g}"), rows)
