"""The small network that orders the search's moves: summed embeddings, then two ReLU layers.

All its weights are rows of one table: the features' embeddings, then the rows named below.
"""

import numpy as np

from solitaire_agents.games.klondike.board import MOST_MOVES, SURVEY_SIZE
from solitaire_agents.games.klondike.features import (
    MOVE_FEATURES,
    OUTLOOK_SIZE,
    POSITION_FEATURES,
    ROWS,
    describe_move,
    describe_position,
)
from solitaire_agents.games.klondike.lanes import WIDTH, add_scaled, dot, gate, load, store
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.compiled import inlined, kernel

FIRST_BIAS, SECOND_BIAS, FIRST_OUT, SECOND_OUT, SECOND_LAYER = range(ROWS, ROWS + 5)
TABLE_ROWS = SECOND_LAYER + WIDTH

# Rows of `Scratch.words`, and of `Scratch.floats`. One row of features follows for each move.
SURVEY, OUTLOOK, MOVES, POSITION, FEATURES = range(5)
ZEROS, HIDDEN, SCORES = range(3)


def new_scratch() -> tuple[Words, Floats]:
    """Working space for `score_moves`."""
    words = np.zeros((FEATURES + MOST_MOVES, max(SURVEY_SIZE, OUTLOOK_SIZE)), np.int64)
    return words, np.zeros((SCORES + 1, WIDTH), np.float32)


def aligned(table: Floats) -> Floats:
    """A copy whose rows start on cache lines, which loads faster."""
    space = np.empty(table.size + 16, np.float32)
    skip = -space.ctypes.data % 64 // 4
    copy = space[skip : skip + table.size].reshape(table.shape)
    copy[:] = table
    return copy


@inlined
def add_rows(total: Floats, table: Floats, rows: Words, size: int) -> Floats:
    for index in range(size):
        total = add_scaled(total, load(table, rows[index]), 1.0)
    return total


@inlined
def layers(table: Floats, shared: Floats, rows: Words, floats: Floats) -> tuple[Floats, Floats]:
    """Both layers' activations for one move. The first is left in `floats[HIDDEN]` as well."""
    first = add_rows(shared, table, rows, MOVE_FEATURES)
    first = gate(first, first)
    store(floats, HIDDEN, first)
    # Two sums, so that each addition need not wait for the one before.
    even, odd = load(table, SECOND_BIAS), load(floats, ZEROS)
    for unit in range(0, WIDTH, 2):
        even = add_scaled(even, load(table, SECOND_LAYER + unit), floats[HIDDEN, unit])
        odd = add_scaled(odd, load(table, SECOND_LAYER + unit + 1), floats[HIDDEN, unit + 1])
    second = add_scaled(even, odd, 1.0)
    return first, gate(second, second)


@kernel
def score_moves(
    table: Floats, node: Words, world: Words, total: int, words: Words, floats: Floats
) -> int:
    """Score the first `total` of `words[MOVES]` into `floats[SCORES]`, and give the best's index.

    `words[SURVEY]` must be the node's survey.
    """
    describe_position(node, world, words[SURVEY], words[OUTLOOK], words[POSITION])
    for index in range(total):
        move, out = words[MOVES, index], words[FEATURES + index]
        describe_move(node, world, words[SURVEY], words[OUTLOOK], move, out)
    shared = add_rows(load(table, FIRST_BIAS), table, words[POSITION], POSITION_FEATURES)
    best = 0
    for index in range(total):
        first, second = layers(table, shared, words[FEATURES + index], floats)
        score = dot(first, load(table, FIRST_OUT)) + dot(second, load(table, SECOND_OUT))
        floats[SCORES, index] = score
        best = index if score > floats[SCORES, best] else best
    return best


@kernel
def to_probabilities(floats: Floats, total: int, best: int) -> None:
    """Replace the scores by their softmax."""
    top, weight = floats[SCORES, best], np.float32(0.0)
    for index in range(total):
        floats[SCORES, index] = np.exp(max(floats[SCORES, index] - top, np.float32(-30.0)))
        weight += floats[SCORES, index]
    for index in range(total):
        floats[SCORES, index] /= weight
