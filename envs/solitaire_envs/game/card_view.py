"""The observations "cards" and "visible", which have the same form in every game.

Each card of the deck has a row of eight bytes, `FEATURES`, which kernels write as one word. Eight
more bytes, `TABLE`, count what no single card shows.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.card_sets import CLUBS
from solitaire_envs.compiled import inlined, kernel, specialise
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.game.layout import Field, Layout

__all__ = ["FEATURES", "OBSERVATIONS", "PILES", "TABLE", "CardView", "Move", "put"]

OBSERVATIONS = ("full", "cards", "visible")
FEATURES = ("rank", "suit", "known", "face_up", "pile", "index", "place", "above")
PILES = ("unseen", "stock", "waste", "foundation", "column", "row", "cell", "reserve")
TABLE = ("stock", "waste", "foundation", "reserve", "columns", "cells", "draw", "passes_left")

NOWHERE, IN_STOCK, IN_WASTE, IN_FOUNDATION, IN_COLUMN, IN_ROW, IN_CELL, IN_RESERVE = range(8)
STOCK_COUNT, WASTE_COUNT, FOUNDATION_COUNT, RESERVE_COUNT = range(4)
COLUMN_COUNT, CELL_COUNT, DRAW_COUNT, PASS_COUNT = range(4, 8)
# The bytes `known` and `face_up`. A stand-in is a face-down card that could be any of several.
UP, DOWN, STAND_IN = 0x0101, 0x0001, 0
ANY = -1
_MOST_PILES, _TWO_DECKS = 32, 104


class Move(NamedTuple):
    """What an action does: it takes a card, named or found by where it lies, to a pile."""

    card: int = ANY
    """The row of the card that moves. If that varies, the `from_` fields say where the card is."""
    to_pile: int = NOWHERE
    to_index: int = ANY
    to_place: int = ANY
    other: int = ANY
    """The row of the card that it lands on or leaves with, if that is always the same."""
    from_pile: int = NOWHERE
    from_index: int = 0
    from_above: int = 0


class CardView(NamedTuple):
    """A game in the terms that all games share."""

    locate: Callable[[Words, bool, Words, Bytes], None]
    """A kernel (state, in_view, rows, table): `put` each card whose place the player knows, and
    write the counts of `table` that are not 0. With `in_view`, the player has no memory."""

    moves: tuple[Move, ...]
    """One for each action."""


@inlined
def spot(side: int, pile: int, index: int, place: int, above: int) -> int:
    """What `put` adds to a row. As a sum, it costs one addition for each card of a pile."""
    return side * 2**16 + pile * 2**32 + index * 2**40 + place * 2**48 + above * 2**56


@inlined
def put(rows: Words, row: int, side: int, pile: int, index: int, place: int, above: int) -> None:
    """Say where the card of a row lies, once. `side` is `UP`, `DOWN` or `STAND_IN`."""
    rows[np.uint64(row)] += spot(side, pile, index, place, above)


@inlined
def put_foundations(rows: Words, cards: int) -> None:
    """`put` a set of cards on four foundations, which build up by suit."""
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        put(rows, card, UP, IN_FOUNDATION, card & 3, card >> 2, count((cards >> card) & CLUBS))


@inlined
def column_sets(state: Words, at: int, columns: int) -> tuple[int, int, int, int]:
    """From up to eight columns' sets of cards: their union, and one for each bit of `column_in`."""
    cards = ones = twos = fours = 0
    for column in range(columns):
        cards |= state[at + column]
        ones |= state[at + column] if column & 1 else 0
        twos |= state[at + column] if column & 2 else 0
        fours |= state[at + column] if column & 4 else 0
    return cards, ones, twos, fours


@inlined
def column_in(sets: tuple[int, int, int, int], card: int) -> int:
    """A card's column, with no branch, so that a loop over the deck becomes vector code."""
    return ((sets[1] >> card) & 1) + 2 * ((sets[2] >> card) & 1) + 4 * ((sets[3] >> card) & 1)


@functools.cache
def card_layout(cards: int) -> Layout:
    most = min(max(cards, _TWO_DECKS), 255)
    highs = (12, 3, 1, 1, len(PILES) - 1, _MOST_PILES - 1, most - 1, most - 1)
    return Layout(
        Field("cards", (cards, len(FEATURES)), highs * cards),
        Field("table", (len(TABLE),), (*[most] * (len(TABLE) - 1), 255)),
    )


# Bound by `specialise`.
write_mask: Any = None
locate: Any = None
UNPLACED: Any = None
IN_VIEW: Any = None


def _observe_cards(state: Words, out: Bytes, mask: Bools) -> bool:
    rows = out.view(np.int64)
    for row in range(len(UNPLACED)):
        rows[row] = UNPLACED[row]
    locate(state, np.bool_(IN_VIEW), rows, out[8 * (len(UNPLACED) - 1) :])
    return bool(write_mask(state, mask))


@functools.cache
def card_observer(
    write_mask: Any, locate: Any, deck: tuple[int, ...], in_view: bool
) -> Callable[[Words, Bytes, Bools], bool]:
    """An `observe` kernel for `card_layout`."""
    return specialise(
        _observe_cards,
        write_mask=write_mask,
        locate=locate,
        UNPLACED=np.array([*(card // 4 + 256 * (card % 4) for card in deck), 0], np.int64),
        IN_VIEW=in_view,
    )


@kernel
def cannot_unpack(observation: Bytes, state: Words) -> bool:
    """Stands in for `Planning.unpack`, which reads the observation "full" only."""
    return False
