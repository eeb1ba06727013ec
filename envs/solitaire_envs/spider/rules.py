"""Spider's moves. The kernels trust their arguments."""

from typing import Any

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import lowest
from solitaire_envs.compiled.scratch import scratch_bytes
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.game.forward.history import (
    PATIENCE,
    PROGRESS,
    QUIET,
    allows,
    forget,
    mark,
    record,
)
from solitaire_envs.spider.actions import DEAL, join, split
from solitaire_envs.spider.state import (
    CARDS,
    COMPLETED,
    DEALT_DOWN,
    DOWN,
    DOWN_COUNTS,
    FACE_DOWN,
    GONE,
    HIDDEN,
    LINKS,
    MOVES,
    RELAXED,
    ROW,
    RUNS,
    STARTS,
    STOCK,
    measure_run,
    recount,
)

SCORE_NAMES = ("progress", "standard")
KEY_SIZE = 15
# A word holds a lane of twelve bits for each of five columns, so that one sum compares five cards.
_LANE = 12
_ONES = sum(1 << (_LANE * lane) for lane in range(5))
_FLAGS = _ONES << (_LANE - 1)
_WIDE_ROW = 128  # bytes, which are whole vectors


@kernel
def start(state: Words, deck: Bytes) -> None:
    forget(state)
    values = state.view(np.uint8)
    for place in range(CARDS):
        values[ROW + place] = deck[place] + DOWN
    for column in range(10):
        state[STARTS + column + 1] = state[STARTS + column] + DEALT_DOWN[column] + 1
        values[ROW + state[STARTS + column + 1] - 1] -= DOWN
    for word in range(MOVES, STARTS):
        state[word] = 0
    recount(state)


@inlined
def card_at(state: Words, column: int, above: int) -> int:
    """The row's byte for the card of a column with `above` cards on it; `GONE` if there is none."""
    place = state[STARTS + column + 1] - 1 - above
    card = int(state.view(np.uint8)[np.uint64(ROW + place)])  # read either way, to save a branch
    return card if place >= state[STARTS + column] else GONE


@inlined
def height(state: Words, column: int) -> int:
    return int(state[STARTS + column + 1] - state[STARTS + column])


@inlined
def run_mark(column: int, depth: int, head: int, cards: int) -> int:
    """Stands for a run at its place. Marks of the gaps between its cards would cancel."""
    gap = (16 * depth + column) * 64 + head + 8
    return mark(gap) ^ mark(gap + cards * (16 * 64 - 4))


@inlined
def change_of(state: Words, source: int, target: int, cards: int) -> int:
    head, under = card_at(state, source, cards - 1), card_at(state, source, cards)
    joins = card_at(state, target, 0) == head + 4
    frees = (under != GONE) & (under >> 2 != (head >> 2) + 1)
    completes = joins & (cards + state[RUNS + target] == 13)
    taken = run_mark(source, height(state, source) - cards, head, cards)
    change = taken ^ run_mark(target, height(state, target), head, cards)
    return PROGRESS if frees | completes else change


@inlined
def _fitting_pairs(state: Words, ranks: int, first: int) -> int:
    """A lane for each of five columns from `first`, with a bit for each that it can move onto.

    `ranks` has four bits for the top card of each column.
    """
    lowest_ranks = highest_ranks = pairs = 0
    for lane in range(5):
        rank = (ranks >> (4 * (first + lane))) & 15
        lowest_ranks |= (rank + 1) << (_LANE * lane)
        highest_ranks |= (rank + state[RUNS + first + lane]) << (_LANE * lane)
    for target in range(10):
        rank = ((ranks >> (4 * target)) & 15) * _ONES
        fits = (_FLAGS - lowest_ranks + rank) & (_FLAGS + highest_ranks - rank) & _FLAGS
        pairs |= fits >> (_LANE - 1 - target)
    return pairs


@inlined
def list_moves(state: Words, out: Any, as_mask: bool) -> int:
    """Count the legal moves, and list them in `out` or set them in a mask that is all false."""
    if state[STATUS] != PLAYING:
        return 0
    ranks = empties = total = 0
    for column in range(10):
        top = card_at(state, column, 0)
        ranks |= ((top >> 2) & 15) << (4 * column)
        empties |= (top >> 7) << column
    forward, quiet = state[PATIENCE] != 0, state[QUIET] != 0
    open_columns = _ONES * (empties & -empties if forward else empties)
    left = _fitting_pairs(state, ranks, 0) | open_columns
    right = _fitting_pairs(state, ranks, 5) | open_columns
    # One loop for all the pairs, since the end of each loop is mispredicted.
    while left | right:
        pair = np.uint32(lowest(left) if left else 5 * _LANE + lowest(right))
        left, right = left & (left - 1), right & (right - int(left == 0))
        source, target = int(pair) // _LANE, int(pair) % _LANE
        fewest = most = ((ranks >> (4 * target)) & 15) - ((ranks >> (4 * source)) & 15)
        if (empties >> target) & 1:
            run = state[RUNS + source]
            fewest, most = 1, run - int(forward and run == height(state, source))
        for cards in range(fewest, most + 1):
            action = join(source, target, cards)
            allowed = not quiet or allows(state, change_of(state, source, target, cards))
            out[action if as_mask else total] = int(allowed) if as_mask else action
            total += int(allowed)
    if state[STOCK] and (state[RELAXED] or not empties):
        out[DEAL if as_mask else total] = 1 if as_mask else DEAL
        total += 1
    return total


@kernel
def legal(state: Words, actions: Words) -> int:
    return list_moves(state, actions, False)


@inlined
def _is_within(place: int, first: int, size: int) -> bool:
    return bool(np.uint8((place - first) & 255) < np.uint8(size))


@inlined
def _shift(values: Bytes, first: int, cards: int, goal: int) -> None:
    """Move a run that starts at `first` to lie just before what is now at `goal`.

    It rewrites the whole row, because a loop of a fixed length becomes a few vector instructions.
    """
    head, row, onwards = int(values[ROW + first]), scratch_bytes(_WIDE_ROW), goal > first
    goal -= cards if onwards else 0
    # The cards in between close the gap.
    between, source = first if onwards else goal + cards, ROW + (cards if onwards else -cards)
    for place in range(_WIDE_ROW):
        card, shifted = values[ROW + place], values[np.uint64(source) + np.uint64(place)]
        card = shifted if _is_within(place, between, abs(goal - first)) else card
        in_run = np.uint8((head - 4 * (place - goal)) & 255)
        row[place] = in_run if _is_within(place, goal, cards) else card
    for place in range(_WIDE_ROW):
        values[ROW + place] = row[place]


@kernel
def carry(state: Words, source: int, target: int, cards: int) -> None:
    """Move a run; or with source 10, a turned card of the stock; or with target 11, a whole run.

    This turns no card, and removes no run.
    """
    values = state.view(np.uint8)
    first = state[STARTS + 10] if source == 10 else state[STARTS + source + 1] - cards
    head = int(values[ROW + first])
    if source < 10:
        state[LINKS] -= card_at(state, source, cards) == head + 4
    if target < 10:
        joins = card_at(state, target, 0) == head + 4
        state[LINKS] += joins
        state[RUNS + target] = cards + joins * state[RUNS + target]
    _shift(values, first, cards, state[STARTS + target + 1] if target < 10 else CARDS)
    for column in range(1, 11):
        state[STARTS + column] += cards * (int(column > target) - int(column > source))
    if source < 10:
        measure_run(state, source)


@inlined
def _turn(state: Words, place: int) -> None:
    values = state.view(np.uint8)
    values[ROW + place] -= DOWN
    values[HIDDEN + values[ROW + place]] -= 1


@kernel
def remove_run(state: Words, column: int) -> None:
    state[COMPLETED + (card_at(state, column, 0) & 3)] += 1
    state[LINKS] -= 12
    carry(state, column, 11, 13)
    values = state.view(np.uint8)
    for place in range(CARDS - 13, CARDS):
        values[ROW + place] = GONE
    state[STATUS] = WON if values[ROW] == GONE else PLAYING


@inlined
def _clear_and_turn(state: Words, column: int) -> None:
    """Remove a whole run, and turn an exposed card."""
    if state[RUNS + column] == 13:
        remove_run(state, column)
    if DOWN <= card_at(state, column, 0) < GONE:
        _turn(state, state[STARTS + column + 1] - 1)
        state[DOWN_COUNTS + column] -= 1
        state[FACE_DOWN] -= 1
        state[RUNS + column] = 1


@inlined
def _can_deal(state: Words) -> bool:
    filled = True
    for column in range(10):
        filled &= state[RUNS + column] > 0
    return bool(state[STOCK] > 0 and (filled or state[RELAXED] != 0))


@kernel
def play(state: Words, action: int) -> None:
    if action != DEAL:
        source, target, cards = split(action)
        if state[PATIENCE]:
            record(state, change_of(state, source, target, cards))
        state[MOVES] += 1
        carry(state, source, target, cards)
        _clear_and_turn(state, source)
        _clear_and_turn(state, target)
    elif _can_deal(state):
        forget(state)
        state[MOVES] += 1
        state[STOCK] -= 10
        for column in range(10):
            _turn(state, state[STARTS + 10])
            carry(state, 10, column, 1)
            _clear_and_turn(state, column)


@kernel
def score(state: Words, index: int) -> float:
    runs = state[COMPLETED] + state[COMPLETED + 1] + state[COMPLETED + 2] + state[COMPLETED + 3]
    if index == 1:
        return float(500 - state[MOVES] + 100 * runs)
    # Half for building in suit, and half for turning cards. A run that has left counts as 13 links.
    return float(((state[LINKS] + 13 * runs) * 44 + (44 - state[FACE_DOWN]) * 104) / (2 * 44 * 104))


@kernel
def key(state: Words, out: Words) -> None:
    for word in range(13):
        out[word] = state[ROW // 8 + word]
    out[13] = out[14] = 0
    for column in range(10):
        out[13 + column // 5] |= state[STARTS + column + 1] << (8 * (column % 5))
