"""Positions as piles of cards, and as a player knows them. docs/positions.md describes them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from solitaire_envs.cards import NAMES

GAP, BLANK, UNKNOWN = -1, -2, -3
_MARKS = {GAP: "--", BLANK: "##", UNKNOWN: None}

Choose = Callable[["Stack", list[int], np.random.Generator], list[int]]
"""(stack, spare cards, rng): the stack's cards, with some UNKNOWN ones chosen at random. Every
choice that the rules allow must be equally likely. One that they forbid is only tried again."""


class Line(NamedTuple):
    """A kind of pile."""

    name: str
    hides: Literal["first", "last"] | None = None
    """The end at which it may have cards that are not face up."""
    tops: bool = False
    """It holds suits from the ace up, and its text has just their top cards."""
    marks: tuple[int, ...] = ()
    """Which of GAP (`--`, an empty place) and BLANK (`##`, a card of no account) it may have."""
    is_heap: bool = False
    """The order of the cards under its top does not matter."""
    aliases: tuple[str, ...] = ()
    """What other programs call it."""
    choose: Choose | None = None
    """For a pile in which the rules let few cards lie, so that a plain shuffle would seldom do."""


class Stack(NamedTuple):
    cards: Sequence[int]
    hidden: int = 0
    """How many are not face up."""

    @property
    def down(self) -> list[int]:
        return list(self.cards[: self.hidden])

    @property
    def up(self) -> list[int]:
        return list(self.cards[self.hidden :])


class Piles(NamedTuple):
    """A whole position."""

    columns: list[Stack]
    named: dict[str, Stack]
    counts: dict[str, int]

    @property
    def cards(self) -> list[int]:
        """Those of each pile in turn."""
        return [card for stack in (*self.columns, *self.named.values()) for card in stack.cards]

    def with_cards(self, cards: Iterable[int]) -> "Piles":
        """The same piles, with others in the places of `self.cards`."""
        rest = iter(cards)

        def refilled(stack: Stack) -> Stack:
            return Stack([next(rest) for _ in stack.cards], stack.hidden)

        columns = [refilled(stack) for stack in self.columns]
        return Piles(columns, {name: refilled(s) for name, s in self.named.items()}, self.counts)


class BoardForm(NamedTuple):
    """The lines of a game's text."""

    column: Line
    columns: int
    others: tuple[Line, ...]
    rest: str = ""
    """If this line is left out, it gets the cards that are nowhere else."""
    counts: tuple[str, ...] = ()
    deck: tuple[int, ...] | None = None
    """The cards that the lines account for, if that is not the game's deck."""

    @property
    def lines(self) -> dict[str, Line]:
        columns = {f"{self.column.name} {n + 1}": self.column for n in range(self.columns)}
        return columns | {line.name: line for line in self.others}

    def stacks(self, piles: Piles) -> list[Stack]:
        """One for each of `lines`."""
        return [*piles.columns, *(piles.named[line.name] for line in self.others)]

    def piles(self, stacks: list[Stack], counts: dict[str, int]) -> Piles:
        named = zip(self.others, stacks[self.columns :], strict=True)
        return Piles(stacks[: self.columns], {line.name: stack for line, stack in named}, counts)


@dataclass(frozen=True)
class Board:
    """What a player knows, in card texts, with None for an unseen card. `str` gives its text."""

    columns: list[list[str | None]]
    """Each from its deepest card. In a game of rows they are the rows, with `--` for a gap."""
    piles: dict[str, list[str | None]]
    """The others by name. Each is also an attribute, as in `board.stock`."""
    counts: dict[str, int]
    text: str

    def __str__(self) -> str:
        return self.text

    def __getattr__(self, name: str) -> list[str | None]:
        if name not in vars(self).get("piles", ()):
            raise AttributeError(f"this board has no {name}")
        return self.piles[name]


def board_of(form: BoardForm, piles: Piles, shows_hidden: bool) -> Board:
    """With `shows_hidden`, every card is named that is not UNKNOWN."""
    seen, lines = {}, []
    for (name, line), stack in zip(form.lines.items(), form.stacks(piles), strict=True):
        cards = _tops(stack.cards) if line.tops else list(stack.cards)
        if line.is_heap:
            cards[:-1] = sorted(cards[:-1], key=lambda card: card != UNKNOWN)
        first = 0 if line.hides == "first" else len(cards) - stack.hidden
        hidden = range(first, first + stack.hidden)
        if not shows_hidden:
            cards = [UNKNOWN if at in hidden else card for at, card in enumerate(cards)]
        texts = seen[name] = [NAMES[card] if card >= 0 else _MARKS[card] for card in cards]
        words = [
            "??" if text is None else f"({text})" if at in hidden else text
            for at, text in enumerate(texts)
        ]
        lines.append(" ".join([f"{name}:", *_shortened(words)]))
    lines += [f"{name}: {count}" for name, count in piles.counts.items()]
    columns = [seen.pop(name) for name in list(seen)[: form.columns]]
    return Board(columns, seen, dict(piles.counts), "\n".join(lines))


def _tops(cards: Sequence[int]) -> list[int]:
    """An UNKNOWN stands for a whole foundation."""
    counts = Counter(card for card in cards if card >= 0)
    tops = [card for card in sorted(counts) for _ in range(counts[card] - counts[card + 4])]
    return tops + [card for card in cards if card < 0]


def _shortened(words: list[str]) -> list[str]:
    runs = [list(run) for _, run in groupby(words)]
    return [f"??x{len(r)}" if r[0] == "??" and len(r) > 6 else " ".join(r) for r in runs]
