"""Exact chances of winning with the best fair play, by dynamic programming.

All that matters in a position is each column's height, how many cards of each rank the stock holds,
and the waste's top rank. A *table* numbers the heights in mixed radix, and a *stock* the counts.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solitaire_agents.games.golf.tallies import at_rank, stock_cards, tally
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.golf.rules import ranks_onto
from solitaire_envs.golf.state import COLUMNS, HEIGHTS

DRAWING = 7
"""Comes after the columns, as an index of a table's moves."""


class _Draws(NamedTuple):
    """Every way to draw a card from every stock, smallest stocks first."""

    stocks: NDArray[np.uint32]
    """In three rows: the stock, what is left of it, and where `playing` has that with the card."""
    chances: Floats


@inlined
def _raise_to(row: Floats, others: Floats) -> None:
    for at in range(len(row)):
        row[at] = max(row[at], others[at])


@kernel
def _solve(
    state: Words,
    strides: Words,
    firsts: Words,
    draws: _Draws,
    playing: Floats,
    ahead: Floats,
    out: Floats,
) -> None:
    """Go through the tables from the empty one up. Every row has a chance for each stock.

    `playing` has a row for the best play onto each rank, and a last one for drawing. From
    `firsts[column]` on, `ahead` has a ring of rows for the later tables that play that column.
    """
    drawing, flat, size = playing[13], playing.reshape(-1), playing.shape[1]
    for table in range(len(out)):
        for at in range(len(flat)):
            flat[at] = 0.0 if table else 1.0
        has_hope = False
        for column in range(7):
            height = table // strides[column] % (state[HEIGHTS + column] + 1)
            if not height:
                continue
            after = ahead[firsts[column] + table % strides[column]]
            # A smaller stock is never better, so where the whole one loses, they all do.
            if after[size - 1]:
                out[table, column], has_hope = after[size - 1], True
                card = state[COLUMNS + 5 * column + height - 1]
                for rank in range(13):
                    if (ranks_onto(state, rank) >> (card >> 2)) & 1:
                        _raise_to(playing[rank], after)
        for at in range(len(draws.chances) if has_hope else 0):
            best = max(drawing[draws.stocks[1, at]], flat[draws.stocks[2, at]])
            drawing[draws.stocks[0, at]] += draws.chances[at] * best
        out[table, DRAWING] = drawing[size - 1]
        for column in range(7):
            height = table // strides[column] % (state[HEIGHTS + column] + 1)
            if height < state[HEIGHTS + column]:
                row = playing[state[COLUMNS + 5 * column + height] >> 2]
                after = ahead[firsts[column] + table % strides[column]]
                for stock in range(size):
                    after[stock] = max(drawing[stock], row[stock])


def _counts(state: Words) -> list[int]:
    cards = tally(stock_cards(state))
    return [at_rank(cards, rank) for rank in range(13)]


def _draws_from(counts: list[int]) -> _Draws:
    shape = np.add(counts, 1)
    held = np.indices(shape.tolist()).reshape(13, -1)
    ranks, stocks = np.nonzero(held)
    order = np.argsort(held.sum(axis=0)[stocks], kind="stable")
    ranks, stocks = ranks[order], stocks[order]
    left = stocks - (shape.prod() // shape.cumprod())[ranks]
    chances = held[ranks, stocks] / held.sum(axis=0)[stocks]
    rows = np.array([stocks, left, ranks * shape.prod() + left], np.uint32)
    return _Draws(rows, chances.astype(np.float32))


def size_of(state: Words) -> int:
    """The count of pairs of a table and a stock, to which time and memory are proportional."""
    return math.prod(int(count) + 1 for count in (*state[HEIGHTS:COLUMNS], *_counts(state)))


def chances_of(state: Words) -> Floats:
    """By the seven heights, and then by move: a column, or `DRAWING`. The stock is `state`'s.

    A column's chance holds only where its top card can be played.
    """
    shape, counts = state[HEIGHTS:COLUMNS] + 1, _counts(state)
    strides, stocks = shape.prod() // shape.cumprod(), int(np.add(counts, 1).prod())
    firsts = np.cumsum([0, *(strides * (shape > 1))])
    playing, ahead = np.zeros((14, stocks), np.float32), np.zeros((firsts[-1], stocks), np.float32)
    out = np.zeros((shape.prod(), DRAWING + 1), np.float32)
    _solve(state, strides, firsts, _draws_from(counts), playing, ahead, out)
    return out.reshape(*shape, -1)
