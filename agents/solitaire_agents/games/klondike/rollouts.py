"""The search's kernels: expanding a position, sampling the unseen cards, and playing them out."""

import numpy as np

from solitaire_agents.games.klondike import board
from solitaire_agents.games.klondike.board import (
    BASES,
    BENEATH,
    DEPTH,
    HIDDEN,
    MOST_MOVES,
    NODE_SIZE,
    copy_words,
)
from solitaire_agents.games.klondike.scorer import (
    MOVES,
    SCORES,
    SURVEY,
    score_moves,
    to_probabilities,
)
from solitaire_envs.arrays import Doubles, Floats, Words
from solitaire_envs.bits import highest, lowest
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.shuffling import splitmix

# A frame of a rollout's stack: a node, whether the move into it showed a card, and the moves
# still to try from it, best last.
_SHOWED, _LEFT, _UNTRIED = range(NODE_SIZE, NODE_SIZE + 3)
STACK_SHAPE = (320, _UNTRIED + MOST_MOVES)
MEMORY = 1 << 10
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

# Columns of an expansion: the node after a move, the move, and whether it ends a line.
MOVE, ENDS_LINE = NODE_SIZE, NODE_SIZE + 1
EXPANSION_SHAPE = (MOST_MOVES, NODE_SIZE + 2)


@kernel
def expand(
    table: Floats, node: Words, world: Words, words: Words, floats: Floats, out: Words
) -> int:
    """Write a row for each move, with its probability in `floats[SCORES]`, and count them."""
    board.take_survey(node, world, words[SURVEY])
    total = board.list_moves(node, world, words[SURVEY], words[MOVES])
    floats[SCORES, 0] = 1.0
    if total > 1:
        to_probabilities(floats, total, score_moves(table, node, world, total, words, floats))
    for index in range(total):
        child, move = out[index], words[MOVES, index]
        copy_words(node, child, NODE_SIZE)
        child[MOVE] = move
        child[ENDS_LINE] = board.play(child, world, move) or board.is_won(child, world)
    return total


@kernel
def arrange(root: Words, world: Words, seed: int, sample: int, cards: Words) -> None:
    """Deal the unseen cards into the gaps of `world`, as sample number `sample` of `seed`.

    Each shuffle is used in all its rotations, so that every card visits every gap equally often.
    """
    hidden, size = world[HIDDEN], 0
    while hidden:
        cards[size] = lowest(hidden)
        hidden &= hidden - 1
        size += 1
    if size == 0:
        return
    for place in range(size - 1, 0, -1):
        other = splitmix(seed, sample // size * 64 + place, place + 1)
        cards[place], cards[other] = cards[other], cards[place]
    taken, bases = sample, root[BASES]
    while bases:
        base, beneath = lowest(bases), -1
        bases &= bases - 1
        for depth in range(world[DEPTH + base]):
            board.lay(world, cards[taken % size], beneath, depth)
            beneath = cards[taken % size]
            taken += 1
        world[BENEATH + base] = beneath
    for back in range(root[board.UNSEEN]):
        card, place = cards[(taken + back) % size], highest(root[board.PLACES]) - back
        world[board.TALON_AT + place], world[board.PLACE_OF + card] = card, place


@inlined
def _seen_before(node: Words, salt: int, memory: Words) -> bool:
    """A forgetful set of positions. It only saves effort, so a clash does no harm."""
    key = np.uint64(salt)
    for word in range(NODE_SIZE):
        key = (key ^ np.uint64(node[word]) ^ key >> np.uint64(32)) * _MULTIPLIER
    slot = key >> np.uint64(54)
    known, memory[slot] = memory[slot] == np.int64(key), np.int64(key)
    return bool(known)


@inlined
def _list_untried(table: Floats, frame: Words, world: Words, words: Words, floats: Floats) -> None:
    board.take_survey(frame, world, words[SURVEY])
    total = frame[_LEFT] = board.list_moves(frame, world, words[SURVEY], words[MOVES])
    if total > 1:
        score_moves(table, frame, world, total, words, floats)
    for index in range(total):
        place, score = index, floats[SCORES, index]
        while place and floats[SCORES, place - 1] > score:
            floats[SCORES, place] = floats[SCORES, place - 1]
            frame[_UNTRIED + place] = frame[_UNTRIED + place - 1]
            place -= 1
        floats[SCORES, place], frame[_UNTRIED + place] = score, words[MOVES, index]


@kernel
def _rollout(
    table: Floats,
    world: Words,
    patience: tuple[int, float],
    salt: int,
    stack: Words,
    memory: Words,
    words: Words,
    floats: Floats,
) -> float:
    """Play `stack[0]` depth first in the scorer's order, and give 0 to 1 for how easily it wins.

    Taking moves back is fair as far as the last card shown. Going further uses hindsight, so each
    shown card that must be taken back shrinks the value.
    """
    backtracks, discount = patience
    depth, value = 0, 1.0
    if board.is_won(stack[0], world):
        return value
    _list_untried(table, stack[0], world, words, floats)
    while True:
        frame = stack[depth]
        if frame[_LEFT] == 0 or depth + 1 == len(stack):
            backtracks -= 1
            value *= discount if frame[_SHOWED] else 1.0
            if depth == 0 or backtracks < 0 or value < 0.1:
                return 0.0
            depth -= 1
            continue
        frame[_LEFT] -= 1
        child = stack[depth + 1]
        copy_words(frame, child, NODE_SIZE)
        child[_SHOWED] = board.play(child, world, frame[_UNTRIED + frame[_LEFT]])
        if board.is_won(child, world):
            return value
        if not _seen_before(child, salt, memory):
            _list_untried(table, child, world, words, floats)
            depth += 1


@kernel
def evaluate(
    table: Floats,
    root: Words,
    world: Words,
    lines: Words,
    seed: int,
    first: int,
    patience: tuple[int, float],
    stack: Words,
    memory: Words,
    words: Words,
    floats: Floats,
    values: Doubles,
) -> None:
    """Fill `values[sample, line]` from sample `first` on. A line is a node and its last move."""
    for slot in range(MEMORY):
        memory[slot] = 0
    for sample in range(len(values)):
        arrange(root, world, seed, first + sample, words[SURVEY])
        for line in range(len(lines)):
            copy_words(lines[line], stack[0], NODE_SIZE)
            board.play(stack[0], world, lines[line, MOVE])
            salt = splitmix(sample, line + 1, 1 << 62)
            values[sample, line] = _rollout(
                table, world, patience, salt, stack, memory, words, floats
            )
