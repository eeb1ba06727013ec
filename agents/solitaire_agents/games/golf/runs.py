"""Runs: the cards played between one draw and the next, judged by the table that they leave.

A table's *cost* says how hard it looks to clear, in points. It may be negative. It depends on which
cards the stock holds, and never on their order.
"""

import math

import numpy as np

from solitaire_agents.games.golf.tallies import (
    at_rank,
    beside,
    leading,
    one,
    stock_cards,
    stranded,
    tally,
)
from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count
from solitaire_envs.golf.rules import DECK
from solitaire_envs.golf.state import COLUMNS, HEIGHTS, STOCK_SIZE, WASTE, WASTE_TOP, WRAP

# The working space. TOPS and BURDENS have six words for each column: at each height, the tally of
# its top card, and its cost. RUNS has a record for each column, and last one for drawing at once.
STOCK_CARDS, FROM_STOCK, TALLY, NOW = 0, 1, 2, 3
TOPS, BURDENS, PATH, RUNS = 10, 52, 94, 130
COST, LENGTH, LONGEST, TALLY_LEFT, HEIGHTS_LEFT, RECORD = 0, 1, 2, 3, 4, 11
SPACE = RUNS + 8 * RECORD
NO_COLUMN = 7
NO_RUN = 1 << 40
_MOST_STEPS = 200  # a stacked deck has millions of runs

# A card costs more the higher it lies, and the further its rank is from the card beneath. The
# numbers were tuned by the cross-entropy method, for the heuristic's wins on training deals.
_HEIGHT_COST = np.array([-40, -30, 35, 90, 155])
_GAP_COST = np.array([15, 0, 30, 85, *[100] * 9])
_MISS_COST = 150  # when no card of the stock would start a run
_STRANDED_COST = 60_000


def _rank_cost(cards: int, from_stock: int, from_columns: int) -> int:
    if cards > from_stock + from_columns:
        return 2000
    return round(210 * math.pow(cards, 1.9) / math.pow(from_stock + from_columns + 0.06, 1.6))


_RANK_COST = np.array([_rank_cost(*counts) for counts in np.ndindex(5, 9, 9)])


@inlined
def gap(state: Words, card: int, other: int) -> int:
    """The distance between two cards' ranks."""
    distance = abs((card >> 2) - (other >> 2))
    return min(distance, 13 - distance) if state[WRAP] else distance


@inlined
def leaders_of(space: Words, columns: int, from_columns: int, rank: int) -> int:
    """A rank's cards in the columns, and their leaders in the stock and columns, as one code."""
    cards, from_stock = at_rank(columns, rank), at_rank(space[FROM_STOCK], rank)
    return (cards * 9 + from_stock) * 9 + at_rank(from_columns, rank) if cards else 0


@inlined
def starters(state: Words, space: Words, heights: int) -> int:
    """The set of the stock's cards that would start a run, for the heights at `space[heights]`."""
    tops = 0
    for column in range(7):
        tops |= space[TOPS + 6 * column + space[heights + column]]
    near = beside(state, tops)
    return leading(state, space[STOCK_CARDS]) & (((near | (near >> 1)) & (DECK // 15)) * 15)


@inlined
def _cost(state: Words, space: Words) -> int:
    columns, cost = space[TALLY], 0
    if not columns:
        return -_STRANDED_COST
    from_columns = beside(state, leading(state, columns))
    for rank in range(13):
        cost += _RANK_COST[leaders_of(space, columns, from_columns, rank)]
    for column in range(7):
        cost += space[BURDENS + 6 * column + space[NOW + column]]
    cost += _STRANDED_COST * stranded(state, columns, tally(space[STOCK_CARDS]))
    misses = state[STOCK_SIZE] - count(starters(state, space, NOW))
    return int(cost + _MISS_COST * misses // max(state[STOCK_SIZE], 1))


@kernel
def _note(state: Words, space: Words, record: int, length: int) -> None:
    """Keep the table as it is now, if no run of this record has left a cheaper one."""
    cost = _cost(state, space)
    space[record + LONGEST] = max(space[record + LONGEST], length)
    if cost < space[record + COST]:
        space[record + COST], space[record + LENGTH] = cost, length
        space[record + TALLY_LEFT] = space[TALLY]
        for column in range(7):
            space[record + HEIGHTS_LEFT + column] = space[NOW + column]


@inlined
def _next_column(state: Words, space: Words, waste: int, first: int) -> int:
    """The first column from `first` on whose top card goes onto the card tallied in `waste`."""
    wanted = beside(state, leading(state, waste))
    for column in range(first, 7):
        if space[TOPS + 6 * column + space[NOW + column]] & wanted:
            return column
    return NO_COLUMN


@kernel
def _follow(state: Words, space: Words, column: int) -> None:
    """Go depth first through the runs that start in a column."""
    record, length, steps = RUNS + RECORD * column, 0, 0
    while True:
        if column != NO_COLUMN:
            space[PATH + length] = column
            space[TALLY] -= space[TOPS + 6 * column + space[NOW + column]]
            space[NOW + column] -= 1
            length, steps, first = length + 1, steps + 1, 0
            _note(state, space, record, length)
        else:
            length -= 1
            column = space[PATH + length]
            space[NOW + column] += 1
            space[TALLY] += space[TOPS + 6 * column + space[NOW + column]]
            if length == 0:
                return
            first = column + 1
        last = space[PATH + length - 1]
        waste = space[TOPS + 6 * last + space[NOW + last] + 1]
        column = _next_column(state, space, waste, first) if steps < _MOST_STEPS else NO_COLUMN


@kernel
def find_runs(state: Words, space: Words) -> int:
    """Fill every record with its best run, and give the column that starts the best of all."""
    stock = space[STOCK_CARDS] = stock_cards(state)
    space[FROM_STOCK] = beside(state, leading(state, tally(stock)))
    space[TALLY] = tally(DECK ^ state[WASTE] ^ stock)
    for column in range(7):
        space[NOW + column] = state[HEIGHTS + column]
        burden = space[TOPS + 6 * column] = space[BURDENS + 6 * column] = 0
        for depth in range(state[HEIGHTS + column]):
            at = COLUMNS + 5 * column + depth
            burden += _HEIGHT_COST[depth]
            burden += _GAP_COST[gap(state, state[at], state[at - 1])] if depth else 0
            space[TOPS + 6 * column + depth + 1] = one(state[at])
            space[BURDENS + 6 * column + depth + 1] = burden
    for column in range(8):
        space[RUNS + RECORD * column + COST] = NO_RUN
        space[RUNS + RECORD * column + LONGEST] = 0
    if state[STOCK_SIZE]:
        _note(state, space, RUNS + RECORD * NO_COLUMN, 0)
    best, column = NO_COLUMN, _next_column(state, space, one(state[WASTE_TOP]), 0)
    while column != NO_COLUMN:
        _follow(state, space, column)
        if space[RUNS + RECORD * column + COST] < space[RUNS + RECORD * best + COST]:
            best = column
        column = _next_column(state, space, one(state[WASTE_TOP]), column + 1)
    return best
