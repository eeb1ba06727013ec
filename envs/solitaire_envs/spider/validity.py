"""`state.check` as a kernel."""

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.scratch import scratch_bytes
from solitaire_envs.game import STATUS, WON
from solitaire_envs.game.forward.validity import header_is_valid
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
    MOST_MOVES,
    MOVES,
    ROW,
    RUNS,
    SIZE,
    STARTS,
    STOCK,
    SUIT_COUNT,
    copies,
)


@inlined
def _columns_agree(state: Words, values: Bytes) -> bool:
    """Whether the columns are in order in the row, and have the counts that the state keeps."""
    links = face_down = faults = 0
    for column in range(10):
        first, end = state[STARTS + column], state[STARTS + column + 1]
        down, run = state[DOWN_COUNTS + column], 0
        if not (first <= end <= CARDS and 0 <= down <= DEALT_DOWN[column]):
            return False
        for place in range(first, end):
            card = int(values[ROW + place])
            faults |= (card >> 6) ^ int(place < first + down)
            linked = int(run > 0 and card < DOWN and values[ROW + place - 1] == card + 4)
            links, run = links + linked, run * linked + 1
        faults |= int(run != state[RUNS + column] or run >= 13 or down >= max(end - first, 1))
        face_down += down
    return bool(faults == 0 and links == state[LINKS] and face_down == state[FACE_DOWN])


@kernel
def is_valid(state: Words, blank: Words) -> bool:
    values, stock = state.view(np.uint8), state[STOCK]
    if not (
        header_is_valid(state, blank, MOVES, SIZE)
        and 0 <= state[MOVES] <= MOST_MOVES
        and 0 <= stock <= 50
        and stock % 10 == 0
        and state[STARTS] == 0
        and _columns_agree(state, values)
    ):
        return False
    held, faults, dealt = scratch_bytes(256), 0, state[STARTS + 10]
    for byte in range(256):
        held[byte] = 0
    for place in range(CARDS):
        card = int(values[ROW + place])
        held[card] += 1
        if place >= dealt:
            faults |= (card >> 6) ^ 1 if place < dealt + stock else card ^ GONE
    total = dealt + stock
    for suit in range(4):
        completed = state[COMPLETED + suit]
        faults |= int(not 0 <= completed <= 8)
        total += 13 * completed
        for face in range(suit, 52, 4):
            wanted = copies(state[SUIT_COUNT], suit) - completed
            faults |= (int(held[face]) + int(held[DOWN + face])) ^ wanted
    for face in range(56):
        faults |= int(values[HIDDEN + face] != held[DOWN + face])
    return bool(faults == 0 and total == CARDS and (state[STATUS] == WON) == (dealt + stock == 0))
