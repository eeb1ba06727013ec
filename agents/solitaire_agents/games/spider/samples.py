"""Samples in which the same cards turn up in the same order, in whichever columns they are turned.

An unseen card is as likely to lie in one place as in another, so such a sample is still fair. Rival
lines then have the same luck, and fewer samples tell them apart.
"""

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.deals.shuffling import splitmix
from solitaire_envs.spider import rules
from solitaire_envs.spider.observation import resample
from solitaire_envs.spider.state import (
    CARDS,
    DOWN,
    DOWN_COUNTS,
    FACE_DOWN,
    GONE,
    HIDDEN,
    ROW,
    STARTS,
    STOCK,
)

_TURN, _GOLDEN = 1 << 32, 0x9E3779B9  # a whole circle, and the step that spreads best round it


@kernel
def draw_sample(state: Words, seed: int, number: int, order: Words) -> None:
    """Deal the unseen cards afresh, and list the face-down ones in `order`, the first to turn last.

    Samples with consecutive numbers spread that first card evenly over the unseen cards. An empty
    `order` leaves every card where it is.
    """
    if not len(order):
        return
    resample(state, splitmix(seed, number + 1, 1 << 62))
    values, total, last = state.view(np.uint8), 0, 0
    for place in range(ROW, ROW + state[STARTS + 10]):
        if values[place] >= DOWN:
            order[total], total, last = values[place] - DOWN, total + 1, place
    if not total:
        return
    copy, face = (seed % _TURN + number * _GOLDEN) % _TURN * (total + state[STOCK]) // _TURN, 0
    while copy >= values[HIDDEN + face]:
        copy, face = copy - int(values[HIDDEN + face]), face + 1
    rank = 0
    for place in range(ROW, ROW + CARDS):
        if DOWN <= values[place] < GONE:
            if values[place] == DOWN + face:
                if not copy:
                    values[place], values[last] = values[last], values[place]
                    order[min(rank, total - 1)], order[total - 1] = order[total - 1], face
                    return
                copy -= 1
            rank += 1


@inlined
def _exchange(state: Words, column: int, face: int) -> None:
    """Swap a card that has just been turned for a face-down one with this face, if there is one."""
    values, top = state.view(np.uint8), ROW + state[STARTS + column + 1] - 1
    for place in range(ROW, ROW + state[STARTS + 10]):
        if values[place] == DOWN + face:
            values[HIDDEN + values[top]] += 1
            values[HIDDEN + face] -= 1
            values[place], values[top] = DOWN + values[top], face
            return


@kernel
def play_in_order(state: Words, action: int, order: Words) -> None:
    """Make a move, and let it turn the next card of `order`. If that is empty, just make it."""
    left, counts = state[FACE_DOWN], 0
    for column in range(10):
        counts |= state[DOWN_COUNTS + column] << (4 * column)
    rules.play(state, action)
    for column in range(10 if len(order) and state[FACE_DOWN] < left else 0):
        if state[DOWN_COUNTS + column] < (counts >> (4 * column)) & 15:
            left -= 1
            _exchange(state, column, order[left])
