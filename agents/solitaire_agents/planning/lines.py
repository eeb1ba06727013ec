"""Listing the likeliest lines of moves that end in showing a card."""

import heapq
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.calling import call
from solitaire_agents.engine.simulator import copy_words, digest
from solitaire_agents.kit import SearchSettings
from solitaire_agents.network.scoring import Context, score_moves, shortlist, to_probabilities
from solitaire_agents.planning.batched import BatchedNetwork
from solitaire_agents.planning.guide import Guide
from solitaire_agents.planning.rollouts import take_logits
from solitaire_envs.arrays import Bools, Bytes, Floats, Words
from solitaire_envs.compiled import kernel

Moves = tuple[int, ...]

_BATCH = 32  # positions that a network is asked about together, in the hope that they come next
_NO_LOGITS = np.zeros(0, np.float32)


class Root(NamedTuple):
    """The position to decide."""

    observation: Bytes
    state: Words
    """It agrees with the observation. Its unseen cards lie in no special order."""
    node: Words
    allowed: Bools
    """For each of the simulator's moves."""
    unseen: int


class Line(NamedTuple):
    cost: float
    """How unlikely it is: minus the network's log-probability."""
    moves: Moves
    urgent: Moves
    """Those of the moves that are played if the line is chosen. The rest can wait."""


class Step(NamedTuple):
    chance: float
    child: Moves
    move: int
    ends_line: int
    hashed: int


@kernel
def hash_of(context: Context, node: Words, key: Words) -> int:
    call(context.kernels.key, node, context.world, key)
    return digest(key, len(key), 0) | 1


@kernel
def _expand(
    context: Context, node: Words, allowed: Bools, logits: Floats, key: Words, out: Words
) -> int:
    """Play each `allowed` move worth a thought, and count them. `context` has their probabilities.

    A row of `out` is the move, its outcome, and its position's hash and node.
    """
    total = best = 0
    for index in range(call(context.kernels.legal, node, context.world, context.moves)):
        context.moves[total] = context.moves[index]
        total += allowed[context.moves[index]]
    total = shortlist(context, node, total)
    for index in range(total):
        context.scores[index] = 0.0
    if total > 1 and context.network.blocks:
        best = score_moves(context, node, total)
    elif total > 1 and len(logits):
        total = take_logits(context, logits, total)
        for index in range(total):
            best = index if context.scores[index] > context.scores[best] else best
    to_probabilities(context.scores, total, best)
    for index in range(total):
        child, out[index, 0] = out[index][3:], context.moves[index]
        copy_words(node, child, len(node))
        out[index, 1] = call(context.kernels.play, child, context.world, context.moves[index])
        out[index, 2] = hash_of(context, child, key)
    return total


class Lister:
    """Lists lines from one root at a time."""

    def __init__(
        self, guide: Guide, settings: SearchSettings, network: BatchedNetwork | None = None
    ) -> None:
        self._simulator, self._context = guide
        self._settings, self._network = settings, network
        moves, blank = self._simulator.moves, self._simulator.blank
        self.any_move = np.ones(len(moves), np.bool_)
        self._rows = np.empty((len(moves), 3 + len(blank)), np.int64)
        self._key = np.zeros(self._simulator.key_size, np.int64)
        self._logits: dict[Moves, Floats] = {}

    def start(self, root: Root) -> list[Step]:
        """The first moves from a new root."""
        self._root = root
        self._logits.clear()
        return self._steps(root.node, (), root.allowed)

    def _steps(self, node: Moves | Words, path: Moves, allowed: Bools | None = None) -> list[Step]:
        if self._network and path not in self._logits:
            self._ask([(path, node)])
        context, logits = self._context, self._logits.get(path, _NO_LOGITS)
        allowed = self.any_move if allowed is None else allowed
        total = _expand(context, np.asarray(node), allowed, logits, self._key, self._rows)
        rows = zip(context.scores[:total].tolist(), self._rows[:total].tolist(), strict=True)
        return [Step(chance, tuple(row[3:]), *row[:3]) for chance, row in rows]

    def _ask(self, positions: Sequence[tuple[Moves, Moves | Words]]) -> None:
        """Get the network's logits at the ends of some paths, where there is a choice of moves."""
        assert self._network
        context, asked = self._context, {}
        for path, node in positions:
            if self._simulator.legal(words := np.array(node), context.world, context.moves) > 1:
                asked[path] = words
            else:
                self._logits[path] = _NO_LOGITS
        if asked:
            starts = np.tile(self._root.state, (len(asked), 1))
            states = self._network.states(starts, np.array([*asked.values()]), padded([*asked]))
            self._logits.update(zip(asked, self._network.logits(states), strict=True))

    def first_choices(self, steps: list[Step]) -> Moves:
        """The network's own line, until a card shows or no move is left."""
        moves: Moves = ()
        while steps and len(moves) < self._settings.depth:
            best = max(steps)
            moves = (*moves, best.move)
            steps = [] if best.ends_line else self._steps(best.child, moves)
        return moves

    def likeliest(
        self, steps: list[Step], wanted: int, score: Callable[[Words, Words], float] | None = None
    ) -> list[Line]:
        """Best first, and only the likeliest way to each distinct position.

        Where no line shows a card, a `score` adds the line that gains the most of it, if any does.
        """
        frontier: list[tuple[float, Moves, Step]]
        frontier = sorted((-math.log(step.chance), (step.move,), step) for step in steps)
        node, world = self._root.node, self._context.world
        seen, lines, passed = {hash_of(self._context, node, self._key)}, dict[int, Line](), []
        while frontier and len(lines) < wanted:
            cost, moves, last = heapq.heappop(frontier)
            if last.hashed in seen:
                continue
            seen.add(last.hashed)
            if last.ends_line:
                urgent, hashed = self._urgent(moves, last)
                lines.setdefault(hashed, Line(cost, moves, urgent))
            elif len(seen) < self._settings.positions * (1 if lines else 10):
                passed.append((moves, last.child))
                if self._network and moves not in self._logits:
                    self._ask([passed[-1], *self._coming(frontier, seen)])
                for step in self._steps(last.child, moves):
                    if step.hashed not in seen:
                        longer = cost - math.log(step.chance), (*moves, step.move), step
                        heapq.heappush(frontier, longer)
        if score and not lines and passed:
            moves, end = max(passed, key=lambda each: score(np.array(each[1]), world))
            if score(np.array(end), world) > score(node, world):
                return [Line(0.0, moves, moves)]
        return list(lines.values())

    def _coming(
        self, frontier: list[tuple[float, Moves, Step]], seen: set[int]
    ) -> list[tuple[Moves, Moves]]:
        return [
            (moves, step.child)
            for _, moves, step in heapq.nsmallest(_BATCH, frontier)
            if not (step.ends_line or step.hashed in seen or moves in self._logits)
        ]

    def _urgent(self, moves: Moves, last: Step) -> tuple[Moves, int]:
        """Those of a line's moves that have to be played now, and the hash of where they lead."""
        return moves, last.hashed


def padded(lines: Sequence[Sequence[int]]) -> Words:
    """A row for each line, filled up with -1."""
    rows = np.full((len(lines), max(1, *map(len, lines))), -1)
    for row, line in zip(rows, lines, strict=True):
        row[: len(line)] = line
    return rows
