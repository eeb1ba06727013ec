"""The fair search: it sees observations alone, and samples the rest.

Nothing is learned between one shown card and the next, so it decides once for each. It lists the
likeliest lines that end in showing a card, and races them on the same sampled arrangements.
"""

import math
from collections import deque
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from solitaire_agents.agent import checked_inputs
from solitaire_agents.engine.compiling import announced, uncollected
from solitaire_agents.engine.simulator import NEARLY_WINS, WINS, count_unseen
from solitaire_agents.kit import SearchSettings, kit_for
from solitaire_agents.network.catalog import shipped_archive
from solitaire_agents.planning.guide import guide_for, guiding_archives
from solitaire_agents.planning.judge import judge_for
from solitaire_agents.planning.lines import Line, Lister, Step
from solitaire_agents.planning.rollouts import evaluate, new_stack
from solitaire_agents.planning.solver import decide
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Doubles, Words
from solitaire_envs.support.checks import whole_number

_FIRST_SAMPLES = 12
_SLICE = 256  # samples between looks at Ctrl-C
_UNGUIDED_PROGRESS = 0.5  # random rollouts seldom win, so they need more to go on
_FAR = 6  # unseen cards, with fewer of which a near win is not taken for a win


class SearchAgent:
    """Plays forward moves. A decision may use `rollouts` at most; 0 is the network alone."""

    def __init__(
        self, game: Game, seed: int | None, rollouts: int | None = None, scorer: str | None = None
    ) -> None:
        self._game, self._scorer = game, scorer
        self._settings, self._horizon = self._settings_for(game), self._horizon_for(game)
        budget = self._settings.rollouts if rollouts is None else rollouts
        self._budget = whole_number("rollouts", budget, 0, 10_000_000)
        archives = guiding_archives(game, scorer)
        archives = archives[:1] if self._settings.policy_share == 1 else archives
        standing = kit_for(game)._standing if self._horizon else None
        judging = [shipped_archive("judge", game)] if standing else []
        digests = " ".join(archive.digest() for archive in (*archives, *judging))
        self.fingerprint = f"{digests or None} {self._budget} {(*self._settings, self._horizon)}"
        if not archives and not self._settings.progress:
            self._settings = self._settings._replace(progress=_UNGUIDED_PROGRESS)
        self._plan: deque[int] = deque()
        self._trail: dict[Hashable, None] = {}
        """The positions since a card last showed; the last is the one expected next."""
        with announced("the search"), uncollected():
            guides = [guide_for(game, each) for each in archives] or [guide_for(game, None)]
            judge = judge_for(standing, judging[0]) if standing else None
            room = guides[0].simulator.world_size + (standing.space if standing else 0)
            world = np.zeros(max(room, *(len(guide.desk.world) for guide in guides)), np.int64)
            desks = [guide.desk._replace(world=world) for guide in guides]
            self._simulator, self._desk = guides[0].simulator, desks[0]
            self._players = [
                (desk, new_stack(self._simulator, self._settings, judge)) for desk in desks
            ]
            self._lister = Lister(guides[0]._replace(desk=self._desk), self._settings)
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
        steps = self._lister.steps(node, self._lister.any_move)
        if self._budget and steps:
            self._lister.likeliest(node, steps, 1)
            self._race([Line(0.0, (steps[0].move,), ())] * 2, observation, node, 0)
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
            allowed = np.zeros_like(self._lister.any_move)
            allowed[moves] = True
            self._plan = deque(self._choose(observation, node, allowed))
        if not self._plan:
            return int(actions[-1])
        move = self._plan.popleft()
        self._simulator.play(node, self._desk.world, move)
        self._trail.pop(expected := self._signature(node), None)
        self._trail[expected] = None
        return int(actions[np.argmax(moves == move)])

    # A kit with a reduced form of its game overrides these five.

    def _settings_for(self, game: Game) -> SearchSettings:
        return kit_for(game).search

    def _horizon_for(self, game: Game) -> float:
        """How many more cards a rollout shows before the kit's judge takes over, for each doubling
        of the samples. With 0, every rollout goes to its end."""
        return 0.0

    def _signature(self, node: Words) -> Hashable:
        """What identifies a position from one observation to the next."""
        return self._game.observe(node)[0].tobytes()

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
        steps = self._lister.steps(node, allowed)
        fresh = [step for step in steps if self._signature(np.array(step.child)) not in self._trail]
        steps = fresh or steps
        if self._budget and steps and not self._plays_itself(node):
            unseen = count_unseen(self._game, state)
            line = self._exact_line(state, node) if unseen <= 1 else ()
            if line and allowed[line[0]]:
                return line
            if line is not None and (lines := self._candidates(node, steps)):
                best = self._race(lines, observation, node, unseen)
                if (most := self._settings.rivals) and (
                    rivals := self._lister.put_off(node, best, lines)
                ):
                    best = self._race([*rivals[:most], best], observation, node, unseen)
                return best.urgent if allowed[best.urgent[0]] else best.moves
        return self._lister.first_choices(steps)

    def _candidates(self, node: Words, steps: list[Step]) -> list[Line]:
        """Where no card will show and no win is in sight, the lines are single moves."""
        wanted = max(2, min(self._settings.lines, self._budget // (3 * _FIRST_SAMPLES)))
        lines = self._lister.likeliest(node, steps, wanted)
        if lines or not self._settings.progress:
            return lines
        return sorted(Line(-math.log(step.chance), (step.move,), (step.move,)) for step in steps)

    def _race(self, lines: list[Line], observation: Bytes, node: Words, unseen: int) -> Line:
        """Successive halving, which also drops a line once it can hardly beat the leader."""
        rows = np.full((len(lines), max(len(line.moves) for line in lines)), -1)
        for row, line in zip(rows, lines, strict=True):
            row[: len(line.moves)] = line.moves
        costs, urgent = np.array([(line.cost, len(line.urgent)) for line in lines]).T
        handicaps = self._settings.lasting_prior * costs + self._settings.patience * urgent
        seed, left = int(self._rng.integers(2**62)), self._budget
        alive, values = np.arange(len(lines)), np.empty((0, len(lines)))
        settled = unseen <= 1 and self._desk.network.blocks  # every sample would go the same way
        while len(alive) > 1 and left >= len(alive) and not (settled and len(values)):
            samples = min(max(_FIRST_SAMPLES, len(values) // 2), _SLICE, left // len(alive))
            roots = np.tile(node, (1 if settled else samples, 1))
            if self._simulator.arrange is None and unseen > 1:
                roots[:] = [self._read(observation) for _ in roots]
            fresh = self._play_out(roots, rows[alive], seed, len(values), unseen)
            values, left = np.concatenate([values, fresh]), left - fresh.size
            taken = len(values)
            prior = self._settings.prior * costs[alive] * math.sqrt(100 / taken)
            merit = values.mean(axis=0) - prior - handicaps[alive]
            order = np.argsort(-merit, kind="stable")
            alive, values, merit = alive[order], values[:, order], merit[order]
            error = np.sqrt(((values - values[:, :1]).var(axis=0) + 1 / taken) / taken)
            hopeful = merit + 2 * error > merit[0] + self._settings.negligible
            hopeful[0] = True
            hopeful[max(2, round(len(lines) ** (left / self._budget) * 1.3)) :] = False
            alive, values = alive[hopeful], values[:, hopeful]
        return lines[int(alive[0])]

    def _play_out(self, roots: Words, rows: Words, seed: int, first: int, unseen: int) -> Doubles:
        """A value for each sample and line. Two networks' errors partly cancel, so both play."""
        values, goal = np.empty((len(roots), len(rows))), WINS + NEARLY_WINS * (unseen >= _FAR)
        # The judge's errors do not average out, so it takes over ever later as the samples grow.
        horizon = round(self._horizon * math.log2(4 + first / 2)) * (unseen >= _FAR)
        share = self._settings.policy_share if len(self._players) == 2 else 1.0
        shares = pairwise((0, math.ceil(len(roots) * share), len(roots)))
        for (desk, stack), (start, stop) in zip(self._players, shares, strict=False):
            some, out = roots[start:stop], values[start:stop]
            evaluate(desk, stack, some, rows, seed, first + start, goal, horizon, out)
        return values
