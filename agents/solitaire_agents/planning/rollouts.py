"""Rollouts: playing sampled positions on, in the network's order.

A rollout can pause and carry on. It pauses at its horizon, where the caller supplies a value. If
the network is not a compiled one, it also pauses wherever it needs that network's logits.
"""

from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.calling import Address, call, call_float
from solitaire_agents.engine.simulator import SHOWED, WINS, Simulator, copy_words, digest
from solitaire_agents.kit import SearchSettings
from solitaire_agents.network.scoring import Context, is_legal, list_moves, score_moves
from solitaire_agents.planning.values import ValueNetwork, describe, predict
from solitaire_envs.arrays import Doubles, Floats, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.deals.shuffling import splitmix

_MEMORY_BITS, _ORDER_BITS = 10, 15
_PACKED = 7  # the moves that fit in a word, beside their count
_LEAST_WEIGHT = 0.1
_RULED_OUT = 1000.0  # a move whose logit is this far below the best is never tried

RUNNING, NEEDS_LOGITS, AT_HORIZON, FINISHED = range(4)
# The words of `Stack.cursor`, of `Stack.tally`, and of a frame. LINE counts the moves that came
# before the rollout. WEIGHT is what hindsight has left of anything still to be found.
STATUS, DEPTH, SHOWN, BACKTRACKS, LINE, SALT = range(6)
RESULT, WEIGHT = range(2)
_SHOWED, _LEFT = range(2)


class Terms(NamedTuple):
    """How rollouts are played and valued. By default they are fair, and count wins."""

    seed: int
    """Decides the arrangements of the unseen cards."""
    backtracks: int = 0
    hindsight: float = 0.0
    """What the weight is multiplied by for each shown card that is taken back."""
    horizon: int = 0
    """The count of shown cards at which to pause for a value, or 0 for none."""
    goal: int = WINS
    """The outcomes of a move that count as a win."""
    progress: float = 0.0
    """What a unit of progress is worth in a lost game, when playing for wins."""
    score: Address = 0
    """A kernel (node, world) for the score to play for, or 0 to play for wins."""
    bonus: float = 0.0
    """What a win adds to that score."""


class Stack(NamedTuple):
    """One rollout: a depth-first search, with a node and a frame for each move so far."""

    cursor: Words
    tally: Doubles
    nodes: Words
    frames: Words
    untried: Words
    """Each frame's best move is last. It keeps only as many as backtracking could reach."""
    path: Words
    """The moves of the line and then of the rollout. If it is empty, they are not recorded."""
    memory: Words
    key: Words
    logits: Floats
    """One for each move, which the caller fills. It is empty if no pause for them is wanted."""
    orders: Words
    """A cache of positions: a hash, and the untried moves as bytes. It may be empty."""


def new_stack(simulator: Simulator, settings: SearchSettings, caches_orders: bool = False) -> Stack:
    """With `caches_orders`, a position's moves are put in order once for each seed. The simulator
    must then have at most 128 moves, and a key that differs wherever the player's knowledge does.
    """
    widest = _PACKED if caches_orders else min(len(simulator.moves), settings.backtracks + 32)
    return Stack(
        np.zeros(SALT + 1, np.int64),
        np.zeros(WEIGHT + 1),
        np.zeros((settings.depth, len(simulator.blank)), np.int64),
        np.zeros((settings.depth, _LEFT + 1), np.int64),
        np.zeros((settings.depth, widest), np.int64),
        np.zeros(0, np.int64),
        np.zeros(1 << _MEMORY_BITS, np.int64),
        np.zeros(simulator.key_size, np.int64),
        np.zeros(0, np.float32),
        np.zeros((1 << _ORDER_BITS if caches_orders else 0, 2), np.int64),
    )


@inlined
def _seen_before(context: Context, stack: Stack, node: Words) -> bool:
    """A forgetful set of positions. It only saves effort, so a clash does no harm."""
    call(context.kernels.key, node, context.world, stack.key)
    hashed = digest(stack.key, len(stack.key), stack.cursor[SALT])
    slot = (hashed >> (64 - _MEMORY_BITS)) & (len(stack.memory) - 1)
    known, stack.memory[slot] = stack.memory[slot] == hashed, hashed
    return bool(known)


@inlined
def take_logits(context: Context, logits: Floats, total: int) -> int:
    """Give the listed moves their scores, drop those that the logits rule out, and count them."""
    best, kept = -np.inf, 0
    for index in range(total):
        best = max(best, logits[context.moves[index]])
    for index in range(total):
        move = context.moves[index]
        if best - logits[move] < _RULED_OUT:
            context.moves[kept], context.scores[kept] = move, logits[move]
            kept += 1
    return kept


@inlined
def _order_moves(context: Context, stack: Stack, depth: int, has_logits: bool) -> bool:
    """Fill a frame's untried moves, unless that has to wait for logits."""
    node, moves, scores = stack.nodes[depth], context.moves, context.scores
    total = list_moves(context, node)
    if total > 1 and context.network.blocks:
        score_moves(context, node, total)
    elif total > 1 and len(stack.logits):
        if not has_logits:
            return False
        total = take_logits(context, stack.logits, total)
    elif total > 1:
        for index in range(total):
            scores[index] = splitmix(stack.cursor[SALT], depth * len(moves) + index + 1, 1 << 20)
    for index in range(1, total):
        place, score, move = index, scores[index], moves[index]
        while place and scores[place - 1] > score:
            scores[place], moves[place] = scores[place - 1], moves[place - 1]
            place -= 1
        scores[place], moves[place] = score, move
    kept = stack.frames[depth, _LEFT] = min(total, stack.untried.shape[1])
    copy_words(moves[total - kept :], stack.untried[depth], kept)
    return True


@inlined
def _list_untried(context: Context, stack: Stack, depth: int, seed: int, has_logits: bool) -> bool:
    """The same, through the cache. The node's key is in `stack`."""
    orders, untried, frame = stack.orders, stack.untried[depth], stack.frames[depth]
    hashed = digest(stack.key, len(stack.key), seed) if len(orders) else 0
    slot = (hashed >> (64 - _ORDER_BITS)) & (len(orders) - 1)
    if len(orders) and orders[slot, 0] == hashed:
        frame[_LEFT] = orders[slot, 1] & 255
        for index in range(_PACKED):
            untried[index] = (orders[slot, 1] >> (8 * (index + 1))) & 255
        return True
    if not _order_moves(context, stack, depth, has_logits):
        return False
    if len(orders):
        packed = frame[_LEFT]
        for index in range(_PACKED):
            packed |= (untried[index] & 127) << (8 * (index + 1))
        orders[slot, 0], orders[slot, 1] = hashed, packed
    return True


@inlined
def reach(stack: Stack, terms: Terms, worth: float) -> None:
    """Count an end of the game, or a value at the horizon, at the weight that hindsight leaves."""
    result, weight = stack.tally[RESULT], stack.tally[WEIGHT]
    if not terms.score:
        stack.tally[RESULT] = max(result, weight * worth)
    elif result == -np.inf:
        stack.tally[RESULT] = worth
    else:
        stack.tally[RESULT] = result + weight * max(0.0, worth - result)


@inlined
def worth_of(context: Context, terms: Terms, node: Words, won: bool) -> float:
    """Of a game that has ended."""
    if terms.score:
        return call_float(terms.score, node, context.world) + (terms.bonus if won else 0.0)
    if won:
        return 1.0
    if terms.progress:
        return terms.progress * call_float(context.kernels.progress, node, context.world)
    return 0.0


@kernel
def begin(context: Context, stack: Stack, terms: Terms, line: Words, salt: int) -> None:
    """Play `line` in `nodes[0]`, and make ready a rollout from there. The line may be padded with
    -1. One that goes on after a card has shown is followed while it is legal."""
    node, cursor, outcome = stack.nodes[0], stack.cursor, 0
    cursor[DEPTH] = cursor[SHOWN] = cursor[LINE] = 0
    cursor[STATUS], cursor[BACKTRACKS], cursor[SALT] = RUNNING, terms.backtracks, salt
    stack.tally[RESULT], stack.tally[WEIGHT] = -np.inf, 1.0
    for step in range(len(line)):
        if line[step] < 0 or (outcome and not is_legal(context, node, line[step])):
            break
        outcome |= call(context.kernels.play, node, context.world, line[step])
        if len(stack.path):
            stack.path[step], cursor[LINE] = line[step], step + 1
    if outcome & WINS:
        stack.tally[RESULT], cursor[STATUS] = worth_of(context, terms, node, True), FINISHED
    call(context.kernels.key, node, context.world, stack.key)


@kernel
def advance(context: Context, stack: Stack, terms: Terms, horizon: int) -> int:
    """Play on until the rollout finishes or pauses, and give its status.

    At a dead end it takes moves back. That is fair as far as the last card shown. Going further
    uses hindsight, so each shown card that is taken back shrinks the weight.
    """
    nodes, frames, cursor = stack.nodes, stack.frames, stack.cursor
    status, depth, arrived, descending = cursor[STATUS], cursor[DEPTH], True, True
    while status != FINISHED:
        if arrived and not _list_untried(context, stack, depth, terms.seed, status == NEEDS_LOGITS):
            status = NEEDS_LOGITS
            break
        status, arrived = RUNNING, False
        if frames[depth, _LEFT] == 0 or depth + 1 == len(nodes):
            # A score may fall as well as rise, so it counts only where a game really stops.
            if descending or not terms.score:
                reach(stack, terms, worth_of(context, terms, nodes[depth], False))
            cursor[BACKTRACKS] -= 1
            if depth and frames[depth, _SHOWED]:
                stack.tally[WEIGHT] *= terms.hindsight
            if depth == 0 or cursor[BACKTRACKS] < 0 or stack.tally[WEIGHT] < _LEAST_WEIGHT:
                status = FINISHED
            depth, descending = depth - 1, False
            continue
        frames[depth, _LEFT] -= 1
        child, move = nodes[depth + 1], stack.untried[depth, frames[depth, _LEFT]]
        copy_words(nodes[depth], child, len(child))
        outcome = call(context.kernels.play, child, context.world, move)
        if outcome & terms.goal:
            reach(stack, terms, worth_of(context, terms, child, True))
            status = FINISHED
        elif not _seen_before(context, stack, child):
            if len(stack.path):
                stack.path[cursor[LINE] + depth] = move
            depth, arrived, descending = depth + 1, True, True
            frames[depth, _SHOWED] = outcome & SHOWED
            cursor[SHOWN] += outcome & SHOWED
            if outcome & SHOWED and cursor[SHOWN] == horizon:
                status = AT_HORIZON
                break
    cursor[STATUS], cursor[DEPTH] = status, depth
    return int(status)


@inlined
def floor_of(context: Context, terms: Terms, node: Words) -> float:
    """What a value network's estimate starts from: the score so far, or no win."""
    return call_float(terms.score, node, context.world) if terms.score else 0.0


@kernel
def finish_by_value(context: Context, stack: Stack, terms: Terms, value: ValueNetwork) -> None:
    """End a rollout that is at its horizon."""
    node = stack.nodes[stack.cursor[DEPTH]]
    share = predict(value.network, value.rows, describe(value, node, context.world, value.rows))
    floor = floor_of(context, terms, node)
    reach(stack, terms, floor + share * (value.most - floor))
    stack.cursor[STATUS] = FINISHED


@inlined
def salt_of(sample: int, line: int) -> int:
    return splitmix(sample, line + 1, 1 << 62)


@kernel
def play_out(
    context: Context,
    stack: Stack,
    terms: Terms,
    value: ValueNetwork,
    roots: Words,
    lines: Words,
    first: int,
    results: Doubles,
) -> None:
    """Fill `results[sample, line]` from sample `first` on, where every network is compiled.

    `roots` has a node for each sample, which is dealt afresh here if the simulator can.
    """
    for slot in range(len(stack.memory)):
        stack.memory[slot] = 0
    for sample in range(len(results)):
        call(context.kernels.arrange, roots[sample], context.world, terms.seed, first + sample)
        for line in range(len(lines)):
            copy_words(roots[sample], stack.nodes[0], roots.shape[1])
            begin(context, stack, terms, lines[line], salt_of(sample, line))
            if advance(context, stack, terms, terms.horizon) == AT_HORIZON:
                finish_by_value(context, stack, terms, value)
            results[sample, line] = stack.tally[RESULT]
