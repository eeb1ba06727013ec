"""Playing sampled positions out, in the network's order."""

from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.calling import call, call_float
from solitaire_agents.engine.simulator import SHOWED, WINS, Simulator, copy_words, digest
from solitaire_agents.kit import SearchSettings
from solitaire_agents.network.scoring import Desk, is_legal, list_moves, no_network, score_moves
from solitaire_agents.planning.judge import Judge, chance_of, new_judge
from solitaire_envs.arrays import Doubles, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.deals.shuffling import splitmix

_MEMORY_BITS, _ORDER_BITS = 10, 15
_PACKED = 7  # the moves that fit in a word, beside their count
# A frame: whether the move into it showed a card, and how many of its moves are untried.
_SHOWED, _LEFT = range(2)


class Stack(NamedTuple):
    """A rollout's settings and working space."""

    backtracks: int
    hindsight: float
    progress: float
    nodes: Words
    frames: Words
    untried: Words
    """Each frame's best move is last. It keeps only as many as backtracking could reach."""
    memory: Words
    orders: Words
    """A forgetful table of positions: a hash, and the untried moves as bytes. It may be empty."""
    key: Words
    judge: Judge


def new_stack(simulator: Simulator, settings: SearchSettings, judge: Judge | None = None) -> Stack:
    if settings.remembers and simulator.moves.max() > 127:
        raise ValueError("a search that `remembers` needs a simulator with at most 128 moves")
    widest = _PACKED if settings.remembers else min(len(simulator.moves), settings.backtracks + 32)
    return Stack(
        int(settings.backtracks),
        float(settings.hindsight),
        float(settings.progress),
        np.zeros((settings.depth, len(simulator.blank)), np.int64),
        np.zeros((settings.depth, 2), np.int64),
        np.zeros((settings.depth, widest), np.int64),
        np.zeros(1 << _MEMORY_BITS, np.int64),
        np.zeros((settings.remembers << _ORDER_BITS, 2), np.int64),
        np.zeros(simulator.key_size, np.int64),
        judge or new_judge(None, no_network()),
    )


@inlined
def _seen_before(desk: Desk, stack: Stack, node: Words, salt: int) -> bool:
    """A forgetful set of positions. It only saves effort, so a clash does no harm."""
    call(desk.rules.key, node, desk.world, stack.key)
    hashed = digest(stack.key, len(stack.key), salt)
    slot = hashed >> 64 - _MEMORY_BITS & len(stack.memory) - 1
    known, stack.memory[slot] = stack.memory[slot] == hashed, hashed
    return bool(known)


@inlined
def _order_moves(desk: Desk, stack: Stack, depth: int, salt: int) -> None:
    node, moves, scores = stack.nodes[depth], desk.moves, desk.scores
    total = list_moves(desk, node)
    if total > 1 and desk.network.blocks:
        score_moves(desk, node, total)
    elif total > 1:
        for index in range(total):
            scores[index] = splitmix(salt, depth * len(moves) + index + 1, 1 << 20)
    for index in range(1, total):
        place, score, move = index, scores[index], moves[index]
        while place and scores[place - 1] > score:
            scores[place], moves[place] = scores[place - 1], moves[place - 1]
            place -= 1
        scores[place], moves[place] = score, move
    kept = stack.frames[depth, _LEFT] = min(total, stack.untried.shape[1])
    copy_words(moves[total - kept :], stack.untried[depth], kept)


@inlined
def _list_untried(desk: Desk, stack: Stack, depth: int, salt: int, seed: int) -> None:
    """The node's key is in `stack`. Most positions have come up before, after another line."""
    orders, untried, frame = stack.orders, stack.untried[depth], stack.frames[depth]
    hashed = digest(stack.key, len(stack.key), seed) if len(orders) else 0
    slot = hashed >> 64 - _ORDER_BITS & len(orders) - 1
    if len(orders) and orders[slot, 0] == hashed:
        frame[_LEFT] = orders[slot, 1] & 255
        for index in range(_PACKED):
            untried[index] = orders[slot, 1] >> 8 * (index + 1) & 255
        return
    _order_moves(desk, stack, depth, salt)
    if len(orders):
        packed = frame[_LEFT]
        for index in range(_PACKED):
            packed |= (untried[index] & 127) << 8 * (index + 1)
        orders[slot, 0], orders[slot, 1] = hashed, packed


@inlined
def rollout(desk: Desk, stack: Stack, salt: int, seed: int, goal: int, horizon: int) -> float:
    """Play `nodes[0]` depth first in the network's order, and give 0 to 1 for how easily it wins.

    Taking moves back is fair as far as the last card shown. Going further uses hindsight, so each
    shown card that must be taken back shrinks the value. Any outcome in `goal` counts as a win.
    Rollouts with one `seed` share their orders of moves. Once `horizon` cards have shown, the judge
    takes over; with 0 it never does.
    """
    nodes, frames, backtracks = stack.nodes, stack.frames, stack.backtracks
    depth, value, consolation = 0, 1.0, -np.inf if stack.progress else 0.0
    call(desk.rules.key, nodes[0], desk.world, stack.key)
    arrived, shown, judge = True, 0, stack.judge
    while True:
        if arrived:
            _list_untried(desk, stack, depth, salt, seed)
            arrived = False
        if frames[depth, _LEFT] == 0 or depth + 1 == len(nodes):
            if stack.progress:
                reached = call_float(desk.rules.progress, nodes[depth], desk.world)
                consolation = max(consolation, stack.progress * value * reached)
            backtracks -= 1
            value *= stack.hindsight if frames[depth, _SHOWED] else 1.0
            if depth == 0 or backtracks < 0 or value < 0.1:
                return consolation
            depth -= 1
            continue
        frames[depth, _LEFT] -= 1
        child, move = nodes[depth + 1], stack.untried[depth, frames[depth, _LEFT]]
        copy_words(nodes[depth], child, len(child))
        outcome = call(desk.rules.play, child, desk.world, move)
        if outcome & goal:
            return max(value, consolation)
        if _seen_before(desk, stack, child, salt):
            continue
        depth, arrived, shown = depth + 1, True, shown + (outcome & SHOWED)
        frames[depth, _SHOWED] = outcome & SHOWED
        if outcome & SHOWED and (shown == horizon or shown < len(judge.rows)):
            place = 0 if shown == horizon else shown
            chance = chance_of(judge, child, desk.world, judge.rows[place])
            if shown == horizon:
                return max(value * chance, consolation)
            judge.notes[place, 0], judge.notes[place, 1] = chance, value


@kernel
def evaluate(
    desk: Desk,
    stack: Stack,
    roots: Words,
    lines: Words,
    seed: int,
    first: int,
    goal: int,
    horizon: int,
    values: Doubles,
) -> None:
    """Fill `values[sample, line]` from sample `first` on. A line's moves are padded with -1.
    One that goes on after a card has shown is followed while it is legal.

    `roots` has a node for each sample, which is dealt afresh here if the simulator can.
    """
    for slot in range(len(stack.memory)):
        stack.memory[slot] = 0
    node = stack.nodes[0]
    for sample in range(len(values)):
        call(desk.rules.arrange, roots[sample], desk.world, seed, first + sample)
        for line in range(len(lines)):
            copy_words(roots[sample], node, len(node))
            outcome = 0
            for step in range(lines.shape[1]):
                move = lines[line, step]
                if move < 0 or (outcome and not is_legal(desk, node, move)):
                    break
                outcome |= call(desk.rules.play, node, desk.world, move)
            salt = splitmix(sample, line + 1, 1 << 62)
            values[sample, line] = (
                1.0 if outcome & WINS else rollout(desk, stack, salt, seed, goal, horizon)
            )


@kernel
def count_wins(desk: Desk, stack: Stack, states: Words, seed: int) -> int:
    """Play each state out once. Without backtracks, that uses no unseen card."""
    wins = 0
    for sample in range(len(states)):
        call(desk.rules.enter, stack.nodes[0], desk.world, states[sample])
        salt = splitmix(seed, sample + 1, 1 << 62)
        wins += rollout(desk, stack, salt, salt, WINS, 0) == 1.0
    return wins
