"""Spider's moves. The kernels trust their arguments."""

from typing import Any

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import lowest
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.game.forward.history import PATIENCE, PROGRESS, allows, forget, mark, record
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
    take_stock,
)

SCORE_NAMES = ("progress", "standard")
KEY_SIZE = 15
# A word holds a lane of six bits for each column, so that one sum compares all ten top cards.
_ONES = sum(1 << 6 * column for column in range(10))
_FLAGS = 32 * _ONES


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
    take_stock(state)


@inlined
def card_at(state: Words, column: int, above: int) -> int:
    """The row's byte for the card of a column with `above` cards on it; `GONE` if there is none."""
    place = state[STARTS + column + 1] - 1 - above
    return int(state.view(np.uint8)[ROW + place]) if place >= state[STARTS + column] else GONE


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
    if (under != GONE and under >> 2 != (head >> 2) + 1) or (
        joins and cards + state[RUNS + target] == 13
    ):
        return PROGRESS
    taken = run_mark(source, height(state, source) - cards, head, cards)
    return taken ^ run_mark(target, height(state, target), head, cards)


@inlined
def list_moves(state: Words, out: Any, as_mask: bool) -> int:
    """Count the legal moves, and list them in `out` or set them in a mask that is all false."""
    if state[STATUS] != PLAYING:
        return 0
    ranks = empties = total = 0
    for column in range(10):
        top = card_at(state, column, 0)
        ranks |= (top >> 2 & 15) << 6 * column
        empties |= (top >> 7) << 6 * column + 5
    forward = state[PATIENCE] != 0
    open_columns = empties & -empties if forward else empties
    for source in range(10):
        rank, run = ranks >> 6 * source & 15, state[RUNS + source]
        higher = ranks + (31 - rank) * _ONES
        targets = higher & ~(higher - run * _ONES) & _FLAGS | open_columns
        while targets:
            lane = lowest(targets) - 5
            targets &= targets - 1
            fewest = most = (ranks >> lane & 15) - rank
            if empties >> lane + 5 & 1:
                fewest, most = 1, run - (forward and run == height(state, source))
            for cards in range(fewest, most + 1):
                if not forward or allows(state, change_of(state, source, lane // 6, cards)):
                    action = join(source, lane // 6, cards)
                    out[action if as_mask else total] = 1 if as_mask else action
                    total += 1
    if state[STOCK] and (state[RELAXED] or not empties):
        out[DEAL if as_mask else total] = 1 if as_mask else DEAL
        total += 1
    return total


@kernel
def legal(state: Words, actions: Words) -> int:
    return list_moves(state, actions, False)


@inlined
def _shift(row: Bytes, first: int, cards: int, goal: int) -> None:
    """Move a run that starts at `first` to lie just before what is now at `goal`."""
    head = int(row[first])
    if goal > first:
        goal -= cards
        for place in range(first, goal):
            row[np.uint64(place)] = row[np.uint64(place + cards)]
    else:
        for place in range(first - 1, goal - 1, -1):
            row[np.uint64(place + cards)] = row[np.uint64(place)]
    for index in range(cards):
        row[np.uint64(goal + index)] = head - 4 * index


@kernel
def carry(state: Words, source: int, target: int, cards: int) -> None:
    """Move a run; or with source 10, a turned card of the stock; or with target 11, a whole run.

    This turns no card, and removes no run.
    """
    row = state.view(np.uint8)[ROW : ROW + CARDS]
    first = state[STARTS + 10] if source == 10 else state[STARTS + source + 1] - cards
    head = int(row[first])
    if source < 10:
        state[LINKS] -= card_at(state, source, cards) == head + 4
    if target < 10:
        joins = card_at(state, target, 0) == head + 4
        state[LINKS] += joins
        state[RUNS + target] = cards + joins * state[RUNS + target]
    _shift(row, first, cards, state[STARTS + target + 1] if target < 10 else CARDS)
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
def _tidy(state: Words, column: int) -> None:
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
        _tidy(state, source)
        _tidy(state, target)
    elif _can_deal(state):
        forget(state)
        state[MOVES] += 1
        state[STOCK] -= 10
        for column in range(10):
            _turn(state, state[STARTS + 10])
            carry(state, 10, column, 1)
            _tidy(state, column)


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
        out[13 + column // 5] |= state[STARTS + column + 1] << 8 * (column % 5)
