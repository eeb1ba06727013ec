"""Listing the likeliest lines of moves that end in showing a card."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.calling import call
from solitaire_agents.engine.simulator import copy_words, digest
from solitaire_agents.kit import SearchSettings
from solitaire_agents.network.scoring import (
    Desk,
    is_legal,
    score_moves,
    shortlist,
    to_probabilities,
)
from solitaire_agents.planning.guide import Guide
from solitaire_envs.arrays import Bools, Words
from solitaire_envs.compiled import inlined, kernel

Moves = tuple[int, ...]


class Line(NamedTuple):
    cost: float
    """Minus the network's log-probability."""
    moves: Moves
    urgent: Moves
    """Those of the moves that cannot wait until the card has shown. Only they are played."""


class Step(NamedTuple):
    chance: float
    child: Moves
    move: int
    ends_line: int
    hashed: int


@inlined
def _hash(desk: Desk, node: Words, key: Words) -> int:
    call(desk.rules.key, node, desk.world, key)
    return digest(key, len(key), 0) | 1


@kernel
def _expand(desk: Desk, node: Words, allowed: Bools, key: Words, out: Words) -> int:
    """Play each `allowed` move worth a thought, and count them. `desk` has their probabilities.

    A row of `out` is the move, its outcome, and its position's hash and node.
    """
    total = 0
    for index in range(call(desk.rules.legal, node, desk.world, desk.moves)):
        desk.moves[total] = desk.moves[index]
        total += allowed[desk.moves[index]]
    total = shortlist(desk, node, total)
    for index in range(total):
        desk.scores[index] = 1 / total
    if total > 1 and desk.network.blocks:
        to_probabilities(desk.scores, total, score_moves(desk, node, total))
    for index in range(total):
        child, out[index, 0] = out[index][3:], desk.moves[index]
        copy_words(node, child, len(node))
        out[index, 1] = call(desk.rules.play, child, desk.world, desk.moves[index])
        out[index, 2] = _hash(desk, child, key)
    return total


@kernel
def _end_of(desk: Desk, root: Words, moves: Words, node: Words, key: Words) -> int:
    """The hash of where the moves lead, or 0 if one is illegal."""
    copy_words(root, node, len(node))
    for move in moves:
        if not is_legal(desk, node, move):
            return 0
        call(desk.rules.play, node, desk.world, move)
    return _hash(desk, node, key)


@kernel
def _postpone(desk: Desk, root: Words, line: Words, node: Words, key: Words) -> tuple[int, int]:
    """Put after a line's last move those that can follow it to the same end.

    Gives the count of the rest, and the hash of where they lead.
    """
    end, size = _end_of(desk, root, line, node, key), len(line)
    for place in range(size - 2, -1, -1):
        for at in range(place, size - 1):
            line[at], line[at + 1] = line[at + 1], line[at]
        if _end_of(desk, root, line, node, key) == end:
            size -= 1
            continue
        for at in range(size - 2, place - 1, -1):
            line[at], line[at + 1] = line[at + 1], line[at]
    return size, _end_of(desk, root, line[:size], node, key)


class Lister:
    def __init__(self, guide: Guide, settings: SearchSettings) -> None:
        simulator, self._desk = guide
        self._settings = settings
        self.any_move = np.ones(len(simulator.moves), np.bool_)
        self._rows = np.empty((len(simulator.moves), 3 + len(simulator.blank)), np.int64)
        self._space = simulator.blank.copy(), np.zeros(simulator.key_size, np.int64)

    def steps(self, node: Moves | Words, allowed: Bools) -> list[Step]:
        total = _expand(self._desk, np.asarray(node), allowed, self._space[1], self._rows)
        rows = zip(self._desk.scores[:total].tolist(), self._rows[:total].tolist(), strict=True)
        return [Step(chance, tuple(row[3:]), *row[:3]) for chance, row in rows]

    def first_choices(self, steps: list[Step]) -> list[int]:
        """The network's own line, until a card shows or no move is left."""
        moves: list[int] = []
        while steps and len(moves) < self._settings.depth:
            best = max(steps)
            moves.append(best.move)
            steps = [] if best.ends_line else self.steps(best.child, self.any_move)
        return moves

    def likeliest(self, node: Words, steps: list[Step], wanted: int) -> list[Line]:
        """Best first, and only the likeliest way to each distinct position."""
        frontier: list[tuple[float, Moves, Step]]
        frontier = sorted((-math.log(step.chance), (step.move,), step) for step in steps)
        seen, lines = {self._urgent(node, ())[1]}, dict[int, Line]()
        while frontier and len(lines) < wanted:
            cost, moves, last = heapq.heappop(frontier)
            if last.hashed in seen:
                continue
            seen.add(last.hashed)
            if last.ends_line:
                postpones = self._settings.postpones
                urgent, hashed = self._urgent(node, moves) if postpones else (moves, last.hashed)
                lines.setdefault(hashed, Line(cost, moves, urgent))
            elif len(seen) < self._settings.positions * (1 if lines else 10):
                for step in self.steps(last.child, self.any_move):
                    if step.hashed not in seen:
                        longer = cost - math.log(step.chance), (*moves, step.move), step
                        heapq.heappush(frontier, longer)
        return list(lines.values())

    def put_off(self, node: Words, best: Line, lines: list[Line]) -> list[Line]:
        """The likelier lines after which `best` can still be played, each followed by it."""
        found = []
        for line in lines:
            moves = (*line.urgent, *(move for move in best.moves if move not in line.urgent))
            if line.cost < best.cost and _end_of(self._desk, node, np.array(moves), *self._space):
                found.append(line._replace(moves=moves))
        return found

    def _urgent(self, node: Words, moves: Moves) -> tuple[Moves, int]:
        line = np.array(moves, np.int64)
        size, hashed = _postpone(self._desk, node, line, *self._space)
        return tuple(line[:size].tolist()), hashed
