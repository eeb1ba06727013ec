"""A deal written pile by pile or row by row, and the order of its cards in our text."""

import re
import warnings
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from solitaire_envs.cards import RANKS, card_id

Item = TypeVar("Item")

_SEPARATORS = re.compile(r"[\s,;]+")
_LABEL = re.compile(r"\s*+(?:free ?)?([a-z]*+)\s*+([0-9]*+)\s*+:", re.IGNORECASE)
_NUMERIC_RANK = re.compile(r"^\s*(1[0-3]|1)(?=\D)")
_NO_CARD = re.compile(r"-+|[CDHS]-0", re.IGNORECASE)
_FACE_DOWN = str.maketrans("<>()", "    ")
_PILES = {
    **dict.fromkeys(["talon", "stock"], "stock"),
    **dict.fromkeys(["waste", "hole", "foundation", "foundations", "found", "founds"], "waste"),
    **dict.fromkeys(["cell", "cells", "fc"], "cells"),
    **dict.fromkeys(["", "column", "col", "pile", "row", "tableau"], "tableau"),
}


class DealError(ValueError):
    """A deal, or a file of deals, is not valid."""


class UnclearLayoutError(DealError):
    """Lines of cards, without labels, that do not settle where each card lies."""


class Opening(NamedTuple):
    """Where a deal's cards go: into the columns in turn, then the waste, and the rest the stock."""

    columns: tuple[int, ...]
    """The number of cards in each."""
    waste: int = 0
    deals_rows: bool = False
    """The stock gives a card to each column in turn."""

    def split(self, cards: Sequence[Item]) -> tuple[list[list[Item]], list[Item], list[Item]]:
        """The columns, the waste and the stock."""
        rest = iter(cards)
        *columns, waste = ([next(rest) for _ in range(n)] for n in (*self.columns, self.waste))
        return columns, waste, list(rest)

    def join(self, columns: list[list[Item]], waste: list[Item], stock: list[Item]) -> list[Item]:
        """The cards of these piles, in our order."""
        sizes, count = tuple(map(len, columns)), len(self.columns)
        if self.deals_rows and sizes != self.columns and sorted(sizes) == sorted(self.columns):
            # The same game, if each column still gets the same cards from the stock.
            order = sorted(range(count), key=lambda column: -sizes[column])
            warnings.warn(
                f"our longer columns lie at the left, so this deal's are taken in the order "
                f"{_listed([column + 1 for column in order])}, each with its cards from the stock",
                stacklevel=2,
            )
            columns, sizes = [columns[at] for at in order], tuple(sizes[at] for at in order)
            if len(stock) % count == 0:
                stock = [stock[row + at] for row in range(0, len(stock), count) for at in order]
        if sizes != self.columns:
            raise DealError(
                f"the tableau piles must hold {_listed(self.columns)} cards, not {_listed(sizes)}"
            )
        if len(waste) != self.waste:
            raise DealError(f"the waste starts with {self.waste}, and here it has {len(waste)}")
        return [*chain(*columns), *waste, *stock]

    def by_rows(self, cards: Sequence[Item]) -> list[Item]:
        """In our order, cards that were dealt across the columns, a row at a time."""
        rest = iter(cards)
        columns: list[list[Item]] = [[] for _ in self.columns]
        for row in range(max(self.columns)):
            for column, size in zip(columns, self.columns, strict=True):
                if row < size:
                    column.append(next(rest))
        return [*chain(*columns), *rest]


class PileLine(NamedTuple):
    pile: str
    """What its label names: the tableau, stock, waste or cells. Empty for a line without one."""
    number: int | None
    words: list[str]

    @classmethod
    def of(cls, line: str) -> "PileLine":
        label = _LABEL.match(line)
        pile = _PILES.get(label[1].lower(), "tableau" if label[2] else "") if label else ""
        words = split_cards(line[label.end() if label and pile else 0 :].translate(_FACE_DOWN))
        number = int(label[2][:9]) if label and label[2] else None
        return cls(pile, number, [lettered(word) for word in words if not _NO_CARD.fullmatch(word)])

    @property
    def is_part_of_a_board(self) -> bool:
        return self.pile not in ("", "tableau") or any(map(_is_card, self.words[:3]))


def split_cards(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]


def lettered(word: str) -> str:
    """A card whose rank may be a number from 1 to 13, with its rank as we write it."""
    return _NUMERIC_RANK.sub(lambda rank: RANKS[int(rank[1]) - 1], word)


def _is_card(word: str) -> bool:
    try:
        card_id(word)
    except ValueError:
        return False
    return True


def refuse_game_under_way(pile: str, cards: Sequence[object]) -> None:
    if cards:
        raise DealError(f"this is a game under way, and not a deal: it has cards in the {pile}")


def in_our_order(lines: list[PileLine], opening: Opening | None) -> list[str]:
    """The cards of a deal that has a line for each column, or for each row across the columns."""
    labelled = any(line.pile for line in lines)
    if opening is None:
        if labelled:
            raise DealError("this game's deal has no piles: give its cards without labels")
        return [word for line in lines for word in line.words]
    named: dict[str, list[str]] = {"stock": [], "waste": [], "cells": []}
    tableau: list[list[str]] = []
    pile = ""
    for line in lines:
        # After the whole tableau, lines without a label carry on the pile that was named last.
        whole = sum(map(len, tableau)) >= sum(opening.columns)
        pile = line.pile or (pile if whole and pile in named else "tableau")
        if pile in named:
            named[pile] += line.words
        elif line.words:
            tableau.append(line.words)
    numbers = [line.number for line in lines if line.number is not None]
    if numbers != sorted(set(numbers)):
        raise DealError(f"the numbered lines must be in order, not {_listed(numbers)}")
    waste, stock = named["waste"], named["stock"]
    refuse_game_under_way("cells", named["cells"])
    refuse_game_under_way("foundations or the waste", waste[opening.waste :])
    return _from_tableau(tableau, waste, stock, opening, labelled)


def _from_tableau(
    lines: list[list[str]], waste: list[str], stock: list[str], opening: Opening, labelled: bool
) -> list[str]:
    sizes, columns, count = tuple(map(len, lines)), opening.columns, len(opening.columns)
    rows = tuple(sum(size > row for size in columns) for row in range(max(columns)))
    # A text that was only broken into lines of equal length.
    wrapped = len(set(sizes[:-1])) <= 1 and sizes[-1:] <= sizes[:1]
    if sorted(sizes[:count]) == sorted(columns) and sizes[:count] != rows:
        piles, rest = lines[:count], lines[count:]
    elif sizes[: len(rows)] == rows == columns[::-1]:
        raise UnclearLayoutError(
            f"lines of {_listed(rows)} cards can be read two ways, as rows across the table or as "
            f"its piles in reverse: write the piles in order, with {_listed(columns)} cards"
        )
    elif sizes[: len(rows)] == rows and not (wrapped and len(sizes) > len(rows)):
        cards = opening.by_rows(list(chain(*lines[: len(rows)])))
        piles = opening._replace(waste=0).split(cards)[0]
        rest = lines[len(rows) :]
    elif labelled:
        piles, rest = lines, []
    elif wrapped and sizes[0] != count:
        return list(chain(*lines))
    else:
        raise UnclearLayoutError(
            f"lines of {_listed(sizes)} cards can be read two ways, down the columns or across "
            f"them: write a line for each pile, with {_listed(columns)} cards, and then any stock"
        )
    others = list(chain(*rest))
    if opening.waste and not waste:
        if not others or len(rest[-1]) == opening.waste < len(rest[0]):
            raise UnclearLayoutError(
                "the waste's card can be read two ways, as the first of the stock or the last: "
                "put it on a line of its own that starts with waste:"
            )
        waste, others = others[: opening.waste], others[opening.waste :]
    if others and stock:
        raise DealError(f"{len(others)} cards lie outside the tableau and the stock")
    return opening.join(piles, waste, stock or others)


def _listed(numbers: Sequence[int]) -> str:
    more = ", …" if len(numbers) > 14 else ""
    return ", ".join(map(str, numbers[:14])) + more or "none"
