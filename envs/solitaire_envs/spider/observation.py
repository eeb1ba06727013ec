"""What a player knows, and the way back from that to a state."""

import numpy as np

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import spread
from solitaire_envs.deals.shuffling import splitmix
from solitaire_envs.game.forward.history import forget
from solitaire_envs.game.layout import Field, Layout
from solitaire_envs.spider.actions import DEAL
from solitaire_envs.spider.rules import card_at, height, list_moves
from solitaire_envs.spider.state import (
    CARDS,
    COMPLETED,
    DEALT_DOWN,
    DOWN,
    DOWN_COUNTS,
    FACE_DOWN,
    GONE,
    HIDDEN,
    MOVES,
    RELAXED,
    ROW,
    RUNS,
    STARTS,
    STOCK,
    SUIT_COUNT,
    THOUGHTFUL,
    copies,
    recount,
)

LAYOUT = Layout(
    Field("columns", (10, 48)),
    Field("cards", (CARDS,), 52),
    Field("hidden", (52,), 8),
    Field("heights", (10,), CARDS),
    Field("face_down", (10,), 5),
    Field("completed", (4,), 8),
    Field("rows", (1,), 5),
    Field("rules", (2,), (4, 1)),
)
_CARDS, _HIDDEN, _HEIGHTS, _FACE_DOWN, _COMPLETED, _ROWS, _RULES = (
    LAYOUT.offset(field.name) for field in LAYOUT.fields[1:]
)
# A row's byte as flags: rank and suit, or "face down", or "nothing".
_FLAGS = np.array(
    [(1 << (card >> 2)) | (1 << (13 + (card & 3))) for card in range(DOWN)]
    + [1 << 17] * DOWN
    + [1 << 18]
)
_FACE_FLAGS = (1 << 17) - 1


@kernel
def observe(state: Words, out: Bytes, mask: Bools) -> bool:
    values = state.view(np.uint8)
    for column in range(10):
        run = state[RUNS + column]
        top, under = _FLAGS[card_at(state, column, 0)], _FLAGS[card_at(state, column, run)]
        spread((top & _FACE_FLAGS) | (((1 << run) - 1) << 17) | (under << 29), 48, out, 48 * column)
        out[_HEIGHTS + column] = height(state, column)
        out[_FACE_DOWN + column] = state[DOWN_COUNTS + column]
    shown = np.uint8(GONE if state[THOUGHTFUL] else DOWN)
    for place in range(CARDS):
        card = values[ROW + place]
        out[_CARDS + place] = (card & (DOWN - 1)) + 1 if card < shown else 0
    for face in range(52):
        out[_HIDDEN + face] = values[HIDDEN + face]
    for suit in range(4):
        out[_COMPLETED + suit] = state[COMPLETED + suit]
    out[_ROWS], out[_RULES], out[_RULES + 1] = state[STOCK] // 10, state[SUIT_COUNT], state[RELAXED]

    for action in range(DEAL + 1):
        mask[action] = False
    over = list_moves(state, mask, True) == 0
    mask[DEAL] |= over
    return over


@inlined
def _lay_out(observation: Bytes, state: Words) -> bool:
    """Set the columns' starts and the row's `DOWN` and `GONE` marks, if the counts add up."""
    values, total = state.view(np.uint8), 10 * int(observation[_ROWS])
    for suit in range(4):
        state[COMPLETED + suit] = observation[_COMPLETED + suit]
        total += 13 * state[COMPLETED + suit]
    for column in range(10):
        cards, down = int(observation[_HEIGHTS + column]), int(observation[_FACE_DOWN + column])
        if down > DEALT_DOWN[column] or (down and down >= cards):
            return False
        state[STARTS + column + 1] = state[STARTS + column] + cards
    if total + state[STARTS + 10] != CARDS or observation[_ROWS] > 5:
        return False
    for column in range(10):
        for depth in range(height(state, column)):
            down = observation[_FACE_DOWN + column]
            values[ROW + state[STARTS + column] + depth] = DOWN if depth < down else 0
    for place in range(state[STARTS + 10], CARDS):
        in_stock = place < state[STARTS + 10] + 10 * int(observation[_ROWS])
        values[ROW + place] = DOWN if in_stock else GONE
    return True


@kernel
def unpack(observation: Bytes, state: Words) -> bool:
    forget(state)
    state[MOVES] = 0
    if not _lay_out(observation, state):
        return False
    # Until `recount`, the hidden counts are of the cards not yet placed.
    values, shown = state.view(np.uint8), GONE if state[THOUGHTFUL] else DOWN
    for face in range(52):
        left = copies(state[SUIT_COUNT], face & 3) - state[COMPLETED + (face & 3)]
        if left < 0:
            return False
        values[HIDDEN + face] = left
    for place in range(CARDS):
        if values[ROW + place] < shown:
            face = int(observation[_CARDS + place]) - 1
            if not 0 <= face < 52 or values[HIDDEN + face] == 0:
                return False
            values[HIDDEN + face] -= 1
            values[ROW + place] += face
    face = 0
    for place in range(CARDS):
        if shown <= values[ROW + place] < GONE:
            while values[HIDDEN + face] == 0:
                face += 1
            values[HIDDEN + face] -= 1
            values[ROW + place] += face
    recount(state)
    longest = 0
    for column in range(10):
        longest = max(longest, state[RUNS + column])
    return longest < 13


@kernel
def unseen(state: Words) -> int:
    return 0 if state[THOUGHTFUL] else int(state[FACE_DOWN] + state[STOCK])


@kernel
def resample(state: Words, seed: int) -> None:
    """Draws each place's card from the counts, so that where the cards lay cannot matter."""
    values, left = state.view(np.uint8), unseen(state)
    if left == 0:
        return
    for place in range(CARDS):
        if DOWN <= values[ROW + place] < GONE:
            index, face = splitmix(seed, left, left), 0
            while index >= values[HIDDEN + face]:
                index -= int(values[HIDDEN + face])
                face += 1
            values[HIDDEN + face] -= 1
            values[ROW + place] = DOWN + face
            left -= 1
    for place in range(CARDS):
        if DOWN <= values[ROW + place] < GONE:
            values[HIDDEN + values[ROW + place] - DOWN] += 1
