"""Deals: a number for our generator, the text of a deck's cards, or a name that a game knows."""

import functools
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from solitaire_envs.arrays import Bytes
from solitaire_envs.cards import NAMES, card_id
from solitaire_envs.deals.piles import DealError as DealError
from solitaire_envs.deals.piles import Opening, PileLine, UnclearLayoutError, in_our_order
from solitaire_envs.deals.piles import split_cards as split_cards
from solitaire_envs.deals.shuffling import shuffle_deck
from solitaire_envs.support.checks import is_integer

Deal = int | str
LAST_DEAL = 2**63 - 1
_MOST_BOARD = 100_000  # characters


class DealFormat(NamedTuple):
    """Another program's way of writing a game's deals. A reader gives None for what is not its."""

    name: str
    from_line: Callable[[str], Deal | None] | None = None
    from_json: Callable[[dict[str, Any]], Deal | None] | None = None
    board_lines: Callable[[str], int] | None = None
    """How many lines the board has that begins with this one; 0 if none does."""
    from_board: Callable[[list[str]], Deal] | None = None
    """Gives an empty text for a heading, which holds no deal."""
    to_text: Callable[[list[list[int]]], str] | None = None
    """A whole file, from each deal's cards."""
    suffix: str = ""
    """Files with it are written in this format, unless another is named."""
    by_name_only: bool = False
    """Its files look like ours, so it is read only when it is asked for."""
    from_number: Callable[[int, Sequence[int]], Deal] | None = None
    """(number, deck): the deal that the program gives this number."""
    opening: Opening | None = None
    """The game's piles, by which a deal of several lines is read."""


class Deck(NamedTuple):
    """A game's cards, and the ways in which its deals are written."""

    cards: tuple[int, ...] = tuple(range(52))
    named: Callable[[str], tuple[str, Sequence[int]] | None] | None = None
    formats: tuple[DealFormat, ...] = ()

    def check(self, deal: object) -> Deal:
        """A valid deal in its standard form: an int, a name, or cards between single spaces."""
        if isinstance(deal, str):
            known = self.named and self.named(deal)
            return known[0] if known else text_of(self._parse(deal))
        if type(deal) is not int and not is_integer(deal):
            raise DealError(
                f"a deal is a whole number or the text of {len(self.cards)} cards, not {deal!r:.60}"
            )
        number = int(deal)  # type: ignore[call-overload]
        if not 0 <= number <= LAST_DEAL:
            raise DealError(f"deal numbers run from 0 to 2**63 - 1, not {number}")
        return int(number)

    def deal(self, deal: Deal) -> Bytes:
        """The cards of a deal, in order."""
        if isinstance(deal, str):
            known = self.named and self.named(deal)
            return np.array(known[1] if known else self._parse(deal), np.uint8)
        cards = np.empty(len(self.cards), np.uint8)
        shuffle_deck(int(self.check(deal)), in_order(self.cards), cards)
        return cards

    def from_piles(self, lines: list[PileLine]) -> list[int]:
        """The cards of a deal that is written on several lines."""
        if not any(line.pile in ("waste", "cells") and line.words for line in lines):
            parse_deck([word for line in lines for word in line.words], self.cards)
        opening = next((form.opening for form in self.formats if form.opening), None)
        return parse_deck(in_our_order(lines, opening), self.cards)

    def _parse(self, text: str) -> list[int]:
        if "\n" in text.strip() and len(text) <= _MOST_BOARD:
            lines = [PileLine.of(line) for line in text.splitlines()]
            try:
                return self.from_piles(lines)
            except UnclearLayoutError as doubt:
                if any(line.pile for line in lines):
                    raise
                warnings.warn(f"read as if on one line, but {doubt}", stacklevel=2)
        return parse_deck(split_cards(text), self.cards)


@functools.cache
def in_order(cards: tuple[int, ...]) -> Bytes:
    return np.array(cards, np.uint8)


def deal_cards(deal: Deal) -> Bytes:
    """The cards of a deal of the ordinary 52, in order. `Game.deal_cards` knows other decks."""
    return Deck().deal(deal)


def deal_text(deal: Deal) -> str:
    """The text of a deal's 52 cards."""
    return text_of(deal_cards(deal).tolist())


def text_of(cards: Iterable[int]) -> str:
    return " ".join([NAMES[card] for card in cards])


def parse_deck(words: Sequence[str], deck: Sequence[int] = range(52)) -> list[int]:
    """The cards that `words` name, checked to be the whole deck."""
    try:
        cards = [card_id(word) for word in words]
    except ValueError as error:
        raise DealError(str(error)) from None
    if len(cards) == len(deck) and sorted(cards) == sorted(deck):
        return cards
    faults = miscounts(cards, deck)
    size = f"{len(cards)} cards instead of {len(deck)}: " if len(cards) != len(deck) else ""
    raise DealError(size + faults)


def miscounts(cards: Iterable[int], deck: Iterable[int], *, whole: bool = True) -> str:
    """In words, the cards that are too many and, if they should be the `whole` deck, too few."""
    found, wanted = Counter(cards), Counter(deck)

    def fault(card: int) -> str:
        if not found[card] or not wanted[card]:
            return f"{NAMES[card]} is {'missing' if wanted[card] else 'not in this deck'}"
        usual = f" instead of {wanted[card]}" if wanted[card] > 1 else ""
        return f"{NAMES[card]} appears {_times(found[card])}{usual}"

    faults = [fault(card) for card in (*(found - wanted), *(wanted - found if whole else ()))]
    return ", ".join(faults[:6]) + (", and more" if len(faults) > 6 else "")


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
