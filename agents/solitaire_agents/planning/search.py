"""The fair search: it sees observations alone, and samples the rest.

Nothing is learned between one shown card and the next, so it decides once for each. It lists the
likeliest lines that end in showing a card, and races them on the same sampled arrangements.
"""

import heapq
import math
from collections import deque
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.agent import checked_inputs
from solitaire_agents.compiling import announced
from solitaire_agents.kit import kit_for
from solitaire_agents.planning import rollouts as kernels
from solitaire_agents.planning.guide import guide_for, guiding_archive
from solitaire_agents.planning.solver import decide
from solitaire_agents.simulator import count_unseen
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.checks import whole_number

_MOST_EXPANSIONS = 300
_NEGLIGIBLE = 0.003  # a gain in the chance of winning that is not worth more samples
_FIRST_SAMPLES = 12
_SLICE = 256  # samples between looks at Ctrl-C
_UNGUIDED_PROGRESS = 0.5  # random rollouts seldom win, so they need more to go on

Moves = tuple[int, ...]


class _Line(NamedTuple):
    cost: float
    """Minus the network's log-probability."""
    moves: Moves


class _Step(NamedTuple):
    chance: float
    child: Moves
    move: int
    ends_line: bool


class SearchAgent:
    """Plays forward moves. A decision may use `rollouts` at most; 0 is the network alone."""

    def __init__(
        self, game: Game, seed: int | None, rollouts: int | None = None, scorer: str | None = None
    ) -> None:
        self._game, self._settings = game, kit_for(game).search
        budget = self._settings.rollouts if rollouts is None else rollouts
        self._budget = whole_number("rollouts", budget, 0, 10_000_000)
        self._scorer, archive = scorer, guiding_archive(game, scorer)
        self.fingerprint = f"{archive and archive.digest()} {self._budget} {tuple(self._settings)}"
        if archive is None and not self._settings.progress:
            self._settings = self._settings._replace(progress=_UNGUIDED_PROGRESS)
        self._plan: deque[int] = deque()
        self._trail: dict[Hashable, None] = {}
        """The positions since a card last showed; the last is the one expected next."""
        with announced("the search"):
            self._simulator, self._desk = guide_for(game, archive)
            self._stack = kernels.new_stack(self._simulator, self._settings)
            self._any_move = np.ones(len(game.action_names), np.bool_)
            self._children = np.empty((len(self._any_move), len(self._simulator.blank)), np.int64)
            self._outcomes = np.empty(len(self._any_move), np.int64)
            self._load_kernels()
        self.reseed(seed)

    def __reduce__(self) -> tuple[Any, ...]:
        # Its kernels' addresses mean nothing in another process.
        arguments = self._game, None, self._budget, self._scorer
        return (
            type(self),
            arguments,
            {"_rng": self._rng, "_plan": self._plan, "_trail": self._trail},
        )

    def _load_kernels(self) -> None:
        """So that the first game's time is like any other's."""
        self.reseed(0)
        state = self._game.deal_state(0)
        observation = self._game.observe(state)[0]
        node = self._read(observation)
        lines = [_Line(0.0, (step.move,)) for step in self._expand(node, self._any_move)[:1]]
        if self._budget and lines:
            self._race(lines * 2, observation, node, certain=True)
            decide(self._game, state, 1)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    def reset(self) -> None:
        self._plan.clear()
        self._trail.clear()

    def act(self, observation: Bytes, mask: Bools) -> int:
        observation, actions = checked_inputs(self._game, observation, mask)
        if len(actions) == 1 and not self._plan:
            self._trail.clear()
            return int(actions[0])
        node, moves = self._read(observation), self._simulator.moves[actions]
        if next(reversed(self._trail), None) != (here := self._signature(node)):
            self._plan.clear()
            self._trail = {here: None}
        if not self._plan or self._plan[0] not in moves:
            allowed = np.zeros_like(self._any_move)
            allowed[moves] = True
            self._plan = deque(self._choose(observation, node, allowed))
        if not self._plan:
            return int(actions[-1])
        move = self._plan.popleft()
        self._simulator.play(node, self._desk.world, move)
        self._trail.pop(expected := self._signature(node), None)
        self._trail[expected] = None
        return int(actions[np.argmax(moves == move)])

    # A kit with a reduced form of its game overrides these four.

    def _signature(self, node: Words) -> Hashable:
        """What identifies a position from one observation to the next."""
        return self._game.observe(node)[0].tobytes()

    def _essence(self, node: Moves) -> Hashable:
        """What is the same for positions that are as good as each other."""
        self._simulator.key(np.array(node), self._desk.world, self._stack.key)
        return self._stack.key.tobytes()

    def _exact_line(self, state: Words, node: Words) -> Sequence[int] | None:
        """The solver's moves from a state with no card in doubt; None if all thought is in vain."""
        verdict, actions, _ = decide(self._game, state, self._settings.exact_budget)
        return None if verdict == "unwinnable" else actions

    def _plays_itself(self, node: Words) -> bool:
        """Whether any moves will win."""
        return False

    def _read(self, observation: Bytes) -> Words:
        simulator = self._simulator
        node = simulator.blank.copy()
        if simulator.read is None:
            simulator.enter(node, self._desk.world, self._game.sample_state(observation, self._rng))
        elif not simulator.read(node, self._desk.world, observation):
            self._game.sample_state(observation)  # raises, and names the cause
        return node

    def _choose(self, observation: Bytes, node: Words, allowed: Bools) -> Sequence[int]:
        state = self._game.sample_state(observation, 0)  # refuses an impossible observation
        steps = self._expand(node, allowed)
        fresh = [step for step in steps if self._signature(np.array(step.child)) not in self._trail]
        steps = fresh or steps
        if self._budget and steps and not self._plays_itself(node):
            certain = count_unseen(self._game, state) <= 1
            line = self._exact_line(state, node) if certain else ()
            if line and allowed[line[0]]:
                return line
            if line is not None and (lines := self._likeliest_lines(node, steps)):
                return self._race(lines, observation, node, certain).moves
        return self._first_choices(steps)

    def _first_choices(self, steps: list[_Step]) -> list[int]:
        """The network's own line, until a card shows or no move is left."""
        moves: list[int] = []
        while steps and len(moves) < self._settings.depth:
            best = max(steps)
            moves.append(best.move)
            steps = [] if best.ends_line else self._expand(best.child, self._any_move)
        return moves

    def _expand(self, node: Moves | Words, allowed: Bools) -> list[_Step]:
        desk, children, outcomes = self._desk, self._children, self._outcomes
        total = kernels.expand(desk, np.asarray(node), allowed, children, outcomes)
        columns = (
            column[:total].tolist() for column in (desk.scores, children, desk.moves, outcomes)
        )
        return [
            _Step(chance, tuple(child), move, outcome != 0)
            for chance, child, move, outcome in zip(*columns, strict=True)
        ]

    def _likeliest_lines(self, node: Words, steps: list[_Step]) -> list[_Line]:
        """Best first, and only the likeliest way to each distinct position.

        Where no card will show and no win is in sight, the lines are single moves.
        """
        frontier: list[tuple[float, Moves, Moves, bool]]
        frontier = sorted((-math.log(s.chance), (s.move,), s.child, s.ends_line) for s in steps)
        singles = [_Line(cost, moves) for cost, moves, _, _ in frontier]
        seen, lines = {self._essence(tuple(node.tolist()))}, list[_Line]()
        wanted = max(2, min(self._settings.lines, self._budget // (3 * _FIRST_SAMPLES)))
        while frontier and len(lines) < wanted:
            cost, moves, here, ends_line = heapq.heappop(frontier)
            key = self._essence(here)
            if key in seen:
                continue
            seen.add(key)
            if ends_line:
                lines.append(_Line(cost, moves))
            elif len(seen) < _MOST_EXPANSIONS * (1 if lines else 10):
                for chance, child, move, ends in self._expand(here, self._any_move):
                    heapq.heappush(frontier, (cost - math.log(chance), (*moves, move), child, ends))
        return lines or (singles if self._stack.progress else [])

    def _race(self, lines: list[_Line], observation: Bytes, node: Words, certain: bool) -> _Line:
        """Successive halving, which also drops a line once it can hardly beat the leader."""
        rows = np.full((len(lines), max(len(line.moves) for line in lines)), -1)
        for row, line in zip(rows, lines, strict=True):
            row[: len(line.moves)] = line.moves
        costs = np.array([line.cost for line in lines])
        seed, left = int(self._rng.integers(2**62)), self._budget
        alive, values = np.arange(len(lines)), np.empty((0, len(lines)))
        settled = certain and self._desk.network.blocks  # every sample would go the same way
        while len(alive) > 1 and left >= len(alive) and not (settled and len(values)):
            samples = min(max(_FIRST_SAMPLES, len(values) // 2), _SLICE, left // len(alive))
            fresh = np.empty((1 if settled else samples, len(alive)))
            roots = np.tile(node, (len(fresh), 1))
            if self._simulator.arrange is None and not certain:
                roots[:] = [self._read(observation) for _ in roots]
            kernels.evaluate(self._desk, self._stack, roots, rows[alive], seed, len(values), fresh)
            values, left = np.concatenate([values, fresh]), left - fresh.size
            taken = len(values)
            prior = self._settings.prior * costs[alive] * math.sqrt(100 / taken)
            merit = values.mean(axis=0) - prior
            order = np.argsort(-merit, kind="stable")
            alive, values, merit = alive[order], values[:, order], merit[order]
            error = np.sqrt(((values - values[:, :1]).var(axis=0) + 1 / taken) / taken)
            hopeful = merit + 2 * error > merit[0] + _NEGLIGIBLE
            hopeful[0] = True
            hopeful[max(2, round(len(lines) ** (left / self._budget) * 1.3)) :] = False
            alive, values = alive[hopeful], values[:, hopeful]
        return lines[int(alive[0])]
