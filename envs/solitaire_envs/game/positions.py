"""Positions as a player knows them, and their text. docs/positions.md describes it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from solitaire_envs.cards import NAMES, card_id
from solitaire_envs.deals.decks import miscounts, split_cards
from solitaire_envs.support.checks import unknown_name

GAP, BLANK, _UNKNOWN = -1, -2, -3
_MARKS = {"--": GAP, "##": BLANK}
_MOST_TEXT = 20_000
_REPEAT = re.compile(r"\?\??\s*[x×*]\s*(\d{1,3})\b", re.IGNORECASE)
_NOISE = str.maketrans({"\ufeff": "", "\u200b": "", "\u2013": "--", "\u2014": "--"})


class Line(NamedTuple):
    """A kind of pile."""

    name: str
    hides: Literal["first", "last"] | None = None
    """The end at which it may have cards that are not face up."""
    tops: bool = False
    """It holds suits from the ace up, and its text has just their top cards."""
    marks: tuple[int, ...] = ()
    """Which of GAP (`--`, an empty place) and BLANK (`##`, a card of no account) it may have."""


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
    stacks = [*piles.columns, *(piles.named[line.name] for line in form.others)]
    seen, lines = {}, []
    for (name, line), stack in zip(form.lines.items(), stacks, strict=True):
        cards = _tops(stack.cards) if line.tops else stack.cards
        words = [NAMES[card] if card >= 0 else "--" if card == GAP else "##" for card in cards]
        first = 0 if line.hides == "first" else len(words) - stack.hidden
        hidden = range(first, first + stack.hidden)
        seen[name] = [w if shows_hidden or at not in hidden else None for at, w in enumerate(words)]
        for at in hidden:
            words[at] = f"({words[at]})" if shows_hidden else "??"
        lines.append(" ".join([f"{name}:", *_shortened(words)]))
    lines += [f"{name}: {count}" for name, count in piles.counts.items()]
    columns = [seen.pop(name) for name in list(seen)[: form.columns]]
    return Board(columns, seen, dict(piles.counts), "\n".join(lines))


def _tops(cards: Sequence[int]) -> list[int]:
    counts = Counter(cards)
    return [card for card in sorted(counts) for _ in range(counts[card] - counts[card + 4])]


def _shortened(words: list[str]) -> list[str]:
    runs = [list(run) for _, run in groupby(words)]
    return [f"??x{len(r)}" if r[0] == "??" and len(r) > 6 else " ".join(r) for r in runs]


def parse_position(
    text: str, form: BoardForm, deck: Sequence[int], rng: np.random.Generator
) -> Piles:
    """The piles that a text describes, with its unseen cards dealt at random."""
    fields, lines = _fields(text, form), form.lines
    counts = {name: _count(name, fields[name]) for name in form.counts if name in fields}
    for name in list(lines)[: form.columns]:
        if name not in fields:
            raise ValueError(f"{name} is missing: write `{name}:` even if it is empty")
    stacks = {name: _stack(name, line, fields.get(name, "")) for name, line in lines.items()}
    deck = deck if form.deck is None else form.deck
    cards = [card for stack in stacks.values() for card in stack.cards]
    named, unknown = [card for card in cards if card >= 0], cards.count(_UNKNOWN)
    if faults := miscounts(named, deck, whole=False):
        raise ValueError(faults)
    spare = sorted((Counter(deck) - Counter(named)).elements())
    extra = len(spare) - unknown
    if extra > 0 and form.rest and form.rest not in fields:
        if unknown and not lines[form.rest].hides:
            raise ValueError(f"list the {form.rest} too: the unseen cards are the others")
        stacks[form.rest] = Stack([_UNKNOWN] * extra, extra * bool(lines[form.rest].hides))
    elif extra:
        places = f"{len(spare)} cards are not named, and {unknown} places have ??"
        raise ValueError(f"{places}: {miscounts(named, deck)}" if spare else places)
    dealt = iter(rng.permutation(spare).tolist())
    filled = {
        name: Stack([next(dealt) if card == _UNKNOWN else card for card in cards], hidden)
        for name, (cards, hidden) in stacks.items()
    }
    return Piles([filled.pop(name) for name in list(lines)[: form.columns]], filled, counts)


def _fields(text: str, form: BoardForm) -> dict[str, str]:
    if len(text) > _MOST_TEXT:
        raise ValueError(f"a position's text is over the limit of {_MOST_TEXT:,} characters")
    known, fields = [*form.lines, *form.counts], dict[str, str]()
    spellings = {name.replace(" ", ""): name for name in known}
    spellings |= {name.removesuffix("s"): name for name in known}
    for number, name in enumerate(known[: form.columns], 1):
        spellings |= dict.fromkeys((str(number), f"{name[0]}{number}", f"{name[:3]}{number}"), name)
    for number, line in enumerate(text.translate(_NOISE).splitlines(), 1):
        line = re.split(r"(?<!#)#(?!#)|^\s*##|//|```", line, maxsplit=1)[0].strip()
        if not line.strip(",;\x1a"):
            continue
        label, colon, rest = line.partition(":")
        if not colon:
            raise ValueError(f"line {number}: write a pile's name, a colon and then its cards")
        name = spellings.get("".join(label.lower().split()).strip("\"'"), "")
        if not name:
            raise ValueError(f"line {number}: {unknown_name('pile', label.strip()[:30], known)}")
        if name in fields:
            raise ValueError(f"line {number}: {name} is given twice")
        fields[name] = rest.strip(" \"'")
    return fields


def _count(name: str, text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text.strip(" \t,;")):
        raise ValueError(f"{name} must be a whole number, not {text.strip()[:20]!r}")
    return int(text.strip(" \t,;"))


def _stack(name: str, line: Line, text: str) -> Stack:
    cards, hidden = [], []
    for word in split_cards(_REPEAT.sub(lambda match: " ?? " * int(match[1]), text)):
        if word in ("-", "--") and GAP not in line.marks:
            continue  # says that a place is empty
        try:
            cards.append(_card(word, line.marks))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
        hidden.append(word[0] in "(?")
    if any(hidden) and not line.hides:
        raise ValueError(f"{name} cannot have a card that is not face up")
    if hidden != sorted(hidden, reverse=line.hides == "first"):
        raise ValueError(f"{name}: the cards that are not face up must come {line.hides}")
    if line.tops:
        cards = [card for top in cards for card in range(top & 3, top + 1, 4)]
    return Stack(cards, sum(hidden))


def _card(word: str, marks: tuple[int, ...]) -> int:
    words: Mapping[str, int] = {"?": _UNKNOWN, "??": _UNKNOWN}
    words = {**words, **{text: mark for text, mark in _MARKS.items() if mark in marks}}
    return words[word] if word in words else card_id(word.removeprefix("(").removesuffix(")"))
