"""The fair Klondike search: it sees observations alone, and samples the rest.

Nothing is learned between one shown card and the next, so it decides once for each. It lists the
likeliest lines that end in showing a card, and races them on the same sampled arrangements.
"""

import heapq
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from solitaire_agents.games.klondike import board, rollouts
from solitaire_agents.games.klondike.scorer import SCORES, new_scratch
from solitaire_agents.games.klondike.solver import decide
from solitaire_envs.arrays import Bools, Bytes, Floats, Words
from solitaire_envs.checks import whole_number
from solitaire_envs.klondike import DRAW, Klondike

DEFAULT_ROLLOUTS = 3000
MOST_LINES = 16
MOST_EXPANSIONS = 300
PATIENCE = (30, 0.7)  # a rollout's backtracks, and its discount for each shown card taken back
PRIOR = 0.008  # what a unit of the scorer's log-probability is worth, against 100 samples
_NEGLIGIBLE = 0.003  # a gain in the chance of winning that is not worth more samples
_EXACT_BUDGET = 50_000
_FIRST_SAMPLES = 12
_SLICE = 256  # samples between looks at Ctrl-C


class _Line(NamedTuple):
    cost: float
    """Minus the scorer's log-probability."""
    moves: tuple[int, ...]
    start: tuple[int, ...]
    """The node before the last move."""


class SearchAgent:
    """Plays forward moves. A decision may use `rollouts` at most; 0 is the scorer alone."""

    def __init__(self, table: Floats, seed: int | None, rollouts: int = DEFAULT_ROLLOUTS) -> None:
        self._table = table
        self._budget = whole_number("rollouts", rollouts, 0, 10_000_000)
        self._plan: deque[int] = deque()
        self._expected: tuple[int, ...] = ()
        self._scratch = new_scratch()
        self._compile()
        self.reseed(seed)

    def _compile(self) -> None:
        """Load the kernels now, so that the first game's time is like any other's."""
        game = Klondike(moves="forward", thoughtful=True)
        observation = game.observe(game.deal_state(0))[0]
        node, world = board.read_board(observation)
        self.reseed(0)
        line = _Line(0.0, self._scorers_line(tuple(node.tolist()), world)[:1], tuple(node.tolist()))
        if self._budget:
            self._race([line, line], node, world)
            decide(observation, False, 1000)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    def reset(self) -> None:
        self._plan.clear()

    def act(self, observation: Bytes, mask: Bools) -> int:
        if np.count_nonzero(mask) == 1 and not self._plan:
            return int(np.argmax(mask))
        observation = Klondike.layout.check(observation)
        node, world = board.read_board(observation)
        if not self._plan or _signature(node) != self._expected:
            self._plan = deque(self._choose(observation, node, world))
        if not self._plan:
            return DRAW
        move = self._plan.popleft()
        board.play(node, world, move)
        self._expected = _signature(node)
        return board.action_of(move, mask)

    def _choose(self, observation: Bytes, node: Words, world: Words) -> tuple[int, ...]:
        if self._budget and not board.is_won(node, world):
            if _is_certain(world) and not node[board.UNSEEN]:
                verdict, moves, _ = decide(observation, False, _EXACT_BUDGET)
                if verdict == "winnable":
                    return _with_draws(moves, node, world)
            lines = self._likeliest_lines(node, world)
            if lines:
                return self._race(lines, node, world).moves
        return self._scorers_line(tuple(node.tolist()), world)

    def _scorers_line(self, node: tuple[int, ...], world: Words) -> tuple[int, ...]:
        """The scorer's first choices, until a card shows or no move is left."""
        moves, ends = [], 0
        while not ends and (choices := self._expand(node, world)):
            *child, move, ends = max(choices)[1]
            node = tuple(child)
            moves.append(move)
        return tuple(moves)

    def _expand(self, node: tuple[int, ...], world: Words) -> list[tuple[float, list[int]]]:
        out = np.empty(rollouts.EXPANSION_SHAPE, np.int64)
        total = rollouts.expand(self._table, np.array(node), world, *self._scratch, out)
        return list(zip(self._scratch[1][SCORES].tolist(), out[:total].tolist(), strict=False))

    def _likeliest_lines(self, node: Words, world: Words) -> list[_Line]:
        """Best first, and only the likeliest way to each distinct position."""
        root = tuple(node.tolist())
        frontier: list[tuple[float, tuple[int, ...], tuple[int, ...], tuple[int, ...] | None]]
        frontier, seen, lines = [(0.0, (), root, None)], set(), list[_Line]()
        wanted = max(2, min(MOST_LINES, self._budget // (3 * _FIRST_SAMPLES)))
        while frontier and len(lines) < wanted:
            cost, moves, here, start = heapq.heappop(frontier)
            key = _essence(here, world)
            if key in seen:
                continue
            seen.add(key)
            if start is not None:
                lines.append(_Line(cost, moves, start))
            elif len(seen) < MOST_EXPANSIONS * (1 if lines else 10):
                for chance, (*child, move, ends) in self._expand(here, world):
                    entry = (cost - math.log(chance), (*moves, move), tuple(child))
                    heapq.heappush(frontier, (*entry, here if ends else None))
        return lines

    def _race(self, lines: list[_Line], node: Words, world: Words) -> _Line:
        """Successive halving, which also drops a line once it can hardly beat the leader."""
        rows = np.array([(*line.start, line.moves[-1]) for line in lines])
        costs = np.array([line.cost for line in lines])
        seed, left = int(self._rng.integers(2**62)), self._budget
        stack = np.zeros(rollouts.STACK_SHAPE, np.int64)
        memory = np.empty(rollouts.MEMORY, np.int64)
        alive, values = np.arange(len(lines)), np.empty((0, len(lines)))
        certain = _is_certain(world)
        while len(alive) > 1 and left >= len(alive) and not (certain and len(values)):
            samples = min(max(_FIRST_SAMPLES, len(values) // 2), _SLICE, left // len(alive))
            fresh = np.empty((1 if certain else samples, len(alive)))
            rollouts.evaluate(
                self._table,
                node,
                world,
                rows[alive],
                seed,
                len(values),
                PATIENCE,
                stack,
                memory,
                *self._scratch,
                fresh,
            )
            values, left = np.concatenate([values, fresh]), left - fresh.size
            taken = len(values)
            merit = values.mean(axis=0) - PRIOR * costs[alive] * math.sqrt(100 / taken)
            order = np.argsort(-merit, kind="stable")
            alive, values, merit = alive[order], values[:, order], merit[order]
            error = np.sqrt(((values - values[:, :1]).var(axis=0) + 1 / taken) / taken)
            hopeful = merit + 2 * error > merit[0] + _NEGLIGIBLE
            hopeful[0] = True
            hopeful[max(2, round(len(lines) ** (left / self._budget) * 1.3)) :] = False
            alive, values = alive[hopeful], values[:, hopeful]
        return lines[int(alive[0])]


def _is_certain(world: Words) -> bool:
    """Whether the unseen cards can lie in only one way."""
    return int(world[board.HIDDEN]).bit_count() <= 1


def _signature(node: Words) -> tuple[int, ...]:
    """What identifies a position across observations, which number the talon's places afresh."""
    return tuple(np.delete(node, board.PLACES).tolist())


def _essence(node: tuple[int, ...], world: Words) -> tuple[int, ...]:
    """`node`, with the waste's size left out where every size reaches the same cards."""
    waste = node[board.WASTE]
    if world[board.FOLDED] and (
        waste % world[board.STRIDE] == 0 or waste == node[board.PLACES].bit_count()
    ):
        return (*node[: board.WASTE], 0, *node[board.WASTE + 1 :])
    return node


def _with_draws(moves: list[int], node: Words, world: Words) -> tuple[int, ...]:
    """A solver's line, with the draws that limited passes make explicit."""
    if world[board.FOLDED]:
        return tuple(moves)
    node, line = node.copy(), []
    for move in moves:
        card = move >> 1
        if node[board.TALON] >> card & 1:
            earlier = node[board.PLACES] & (1 << world[board.PLACE_OF + card]) - 1
            while node[board.WASTE] != int(earlier).bit_count() + 1:
                board.play(node, world, board.DRAW)
                line.append(board.DRAW)
        board.play(node, world, move)
        line.append(move)
    return tuple(line)
