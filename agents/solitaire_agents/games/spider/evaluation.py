"""The search's value network, which gives the logit of winning from a position.

Each feature picks a row of weights. The rows' sum is the one hidden layer, so a column's rows are
added up once, however many positions it appears in.
"""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from solitaire_agents.games.spider import piles as p
from solitaire_agents.games.spider.piles import BARE_PILES, HEAD, LENGTH, TOP, UNDER, PileCache
from solitaire_agents.network.lanes import add_scaled, dot, gate, load, store
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count

Nodes = NDArray[np.int32]

VERSION = 1
# What comes next in a position: any move, the turn of a card, or a row from the stock.
MOVING, TURNING, DEALING = range(3)
COMPLETED = 10  # a node's word after its ten piles

# Where each feature's rows start: a run's, a column's, a position's, and the output layer's.
_RUN, _SEAT, _HOPE, _TAIL, _SHAPE = accumulate(
    (3 * 13 * 13, 5 * 13 * 4, 10 * 4 * 2, 117), initial=0
)
_SEQUENCE, _KING, STAGE = (_SHAPE + rows for rows in accumulate((6 * 10 * 6, 13 * 4 * 3, 6 * 4)))
_DONE, _DOWN, _RUNS, _TOPS = (STAGE + rows for rows in accumulate((90, 9 * 6, 23 * 6, 32 * 6)))
_FIRST, _SECOND, _JOINS, _LUCK = (_TOPS + rows for rows in accumulate((33, 45, 45, 12)))
_RULES, OUTPUT, _STAGE_OUTPUT, ROWS = (_LUCK + rows for rows in accumulate((33, 18, 1, 18)))
POSITION_ROWS = 11

_ON_NOTHING, _ON_FACE_DOWN, _IN_ORDER, _ON_HIGHER, _ON_LOWER = range(5)


@inlined
def _seat(piles: Words, pile: int) -> int:
    under = piles[pile, UNDER]
    if under < BARE_PILES:
        return _ON_FACE_DOWN if under else _ON_NOTHING
    gap = (piles[under, TOP] >> 2) - (piles[pile, HEAD] >> 2)
    return _IN_ORDER if gap == 1 else _ON_HIGHER if gap > 1 else _ON_LOWER


@kernel
def describe_pile(piles: Words, facts: Words, pile: int, rows: Words) -> int:
    """List a column's rows, and count them."""
    down, total, runs, misfits, king = (piles[pile, p.COUNTS] >> p.FACE_DOWN) & 0xFF, 0, 0, 0, -1
    while pile >= BARE_PILES:
        rank, tail, seat = piles[pile, HEAD] >> 2, piles[pile, TOP] >> 2, _seat(piles, pile)
        missing, depth = facts[p.MISSING_OF_SUIT + (piles[pile, HEAD] & 3)], min(runs, 3)
        rows[total] = _RUN + (missing * 13 + rank) * 13 + piles[pile, LENGTH] - 1
        rows[total + 1] = _SEAT + (seat * 13 + rank) * 4 + depth
        total += 2
        if runs < 3:
            riders = min(facts[p.UNSEEN_OF_RANK + tail - 1] // 2, 2) if tail else 0
            rows[total] = _TAIL + (tail * 3 + depth) * 3 + riders
            total += 1
        if seat != _IN_ORDER:
            parents = facts[p.UNSEEN_OF_RANK + rank + 1] if rank < 12 else 9
            rows[total] = _HOPE + (parents * 4 + depth) * 2 + (down > 0)
            total += 1
            if misfits == 0:
                rows[total] = _SEQUENCE + (rank * 4 + depth) * 3 + min(seat, 2)
                total += 1
            misfits += 1
        runs += 1
        if rank == 12 and seat != _ON_NOTHING and king < 0:
            king = runs
        pile = piles[pile, UNDER]
    rows[total] = _SHAPE + (down * 10 + min(runs, 9)) * 6 + min(misfits, 5)
    rows[total + 1] = _KING + down * 4 + min(runs - king, 3)
    return total + 1 + (king >= 0)


@inlined
def add_rows(weights: Floats, rows: Words, total: int) -> Floats:
    vector = load(weights, rows[0])
    for index in range(1, total):
        vector = add_scaled(vector, load(weights, rows[index]), 1.0)
    return vector


@kernel
def share_out(cache: PileCache, pile: int) -> None:
    """Add up a new pile's rows."""
    total = describe_pile(cache.piles, cache.facts, pile, cache.rows)
    store(cache.shares, pile, add_rows(cache.weights, cache.rows, total))


@inlined
def _luck(facts: Words, tops: int) -> int:
    """The chance, in tenths, that a turned card can move at once onto one of these ranks."""
    lucky = unseen = 0
    for rank in range(13):
        unseen += facts[p.UNSEEN_OF_RANK + rank]
        lucky += facts[p.UNSEEN_OF_RANK + rank] * ((tops >> (rank + 1)) & 1)
    return 10 * lucky // unseen


@inlined
def describe_position(cache: PileCache, node: Nodes, comes: int, rows: Words) -> None:
    """Write the `POSITION_ROWS` rows that belong to no one column. The last is an output row."""
    piles, left = cache.piles, cache.facts[p.ROWS_LEFT]
    counts = offers = wants = ranks = 0
    for column in range(10):
        counts += piles[node[column], p.COUNTS]
        offers |= piles[node[column], p.OFFERS]
        wants |= piles[node[column], p.WANTS]
        ranks |= piles[node[column], p.RANK_SETS]
    empties, tops = (counts >> p.EMPTIES) & 0xFF, ranks & 0xFFFF
    room = min(empties, 2)
    rows[0] = STAGE + (comes * 6 + left) * 5 + min(empties, 4)
    rows[1] = _DONE + node[COMPLETED] * 6 + left
    rows[2] = _DOWN + ((((counts >> p.FACE_DOWN) & 0xFF) + 1) >> 1) * 6 + left
    rows[3] = _RUNS + min((counts >> (p.RUNS + 1)) & 0x7F, 31) * 6 + left
    rows[4] = _TOPS + comes * 11 + count(tops)
    rows[5] = _FIRST + (comes * 5 + min(count((ranks >> p.FIRST_WANT) & tops), 4)) * 3 + room
    rows[6] = _SECOND + (comes * 5 + min(count((ranks >> p.SECOND_WANT) & tops), 4)) * 3 + room
    rows[7] = _JOINS + comes * 4 + min(count(offers & wants), 3)
    rows[8] = _LUCK + (_luck(cache.facts, tops) if comes == TURNING else 0) * 3 + room
    rows[9] = _RULES + (comes * 3 + room) * 2 + (cache.facts[p.RELAXED] & (left > 0))
    rows[10] = _STAGE_OUTPUT + comes * 6 + left


@inlined
def output_layer(weights: Floats, stage_row: int) -> Floats:
    return add_scaled(load(weights, OUTPUT), load(weights, stage_row), 1.0)


@inlined
def appraise(cache: PileCache, node: Nodes, comes: int) -> float:
    describe_position(cache, node, comes, cache.rows)
    hidden = add_rows(cache.weights, cache.rows, POSITION_ROWS - 1)
    for column in range(10):
        hidden = add_scaled(hidden, load(cache.shares, node[column]), 1.0)
    return dot(gate(hidden, hidden), output_layer(cache.weights, cache.rows[POSITION_ROWS - 1]))
