"""The fair search: it sees observations alone, and samples the rest. docs/search.md describes it.

Nothing is learned between one shown card and the next, so it decides once for each. It lists the
likeliest lines that end in showing a card, and races them on the same sampled arrangements.
"""

import copy
import functools
import math
from collections import deque
from collections.abc import Hashable, Sequence
from contextlib import nullcontext, suppress
from typing import Any, ClassVar, NamedTuple

import numpy as np

from solitaire_agents.agent import checked_batch, checked_inputs
from solitaire_agents.engine.compiling import announced
from solitaire_agents.engine.simulator import count_unseen
from solitaire_agents.kit import SearchSettings, kit_for
from solitaire_agents.network.protocol import Evaluation
from solitaire_agents.planning.batched import OutOfEvaluationsError
from solitaire_agents.planning.guidance import Guidance
from solitaire_agents.planning.lines import Line, Lister, Moves, Root, Step, padded
from solitaire_agents.planning.race import FIRST_SAMPLES, race
from solitaire_agents.planning.rollouts import Terms
from solitaire_agents.planning.solver import decide
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Doubles, Words
from solitaire_envs.support.checks import whole_number

_UNGUIDED_PROGRESS = 0.5  # random rollouts seldom win, so they need more to go on
TEMPERATURE = 0.01  # the chance of winning that one unit of a logit stands for
_LEAD, _UNRACED, _UNLISTED = 0.01, 5.0, 100.0  # in logits
_FEWEST_ESTIMATES, _MOST_ESTIMATES = 16, 256


class Decision(NamedTuple):
    plan: Moves
    """The moves to make, up to the next shown card."""
    logits: dict[int, float]
    """Of some first moves. The plan's is the highest."""


class SearchAgent:
    """Plays forward moves. A kit may subclass it, and override the methods from `_decide` on."""

    guidance_class: ClassVar[type[Guidance]] = Guidance
    lister_class: ClassVar[type[Lister]] = Lister
    plans_from_forced_moves: ClassVar[bool] = False

    def __init__(
        self,
        game: Game,
        seed: int | None,
        rollouts: int | None = None,
        scorer: Any = None,
        value_network: Any = None,
        evaluations: int | None = None,
        reward: str = "progress",
    ) -> None:
        self._game = game
        self._options = {"rollouts": rollouts, "scorer": scorer, "value_network": value_network}
        self._options |= {"evaluations": evaluations, "reward": reward}
        if rollouts is not None:
            whole_number("rollouts", rollouts, 0, 10_000_000)
        self._plan: deque[int] = deque()
        self._trail: dict[Hashable, None] = {}
        """The positions since a card last showed; the last is the one expected next."""
        with announced("the search"):
            guidance = self.guidance_class(game, scorer, value_network, evaluations, reward)
            self.guidance, self._settings = guidance, self._settings_for(guidance)
            self._rollouts = self._settings.rollouts if rollouts is None else int(rollouts)
            self._simulator, self._world = guidance.guide.simulator, guidance.guide.context.world
            self._lister = self.lister_class(guidance.guide, self._settings, guidance.network)
            self.reseed(0)
            self._load_kernels()
        self.reseed(seed)
        self.reset()

    def __reduce__(self) -> tuple[Any, ...]:
        # Its kernels' addresses mean nothing in another process.
        state = {"_rng": self._rng, "_plan": self._plan, "_trail": self._trail}
        return functools.partial(type(self), **self._options), (self._game, None), state

    def _load_kernels(self) -> None:
        """So that the first game's time is like any other's."""
        observation, mask = self._game.observe(self._game.deal_state(0))
        root = self._root(observation, self._read(observation), mask)
        steps = self._lister.start(root)
        if self._rollouts and steps:
            self._lister.likeliest(steps, 1)
            self._race(root, [Line(0.0, (steps[0].move,), ())] * 2, 2)
            decide(self._game, root.state, 1)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    def reset(self) -> None:
        self._plan.clear()
        self._trail.clear()
        if self.guidance.budget:
            self.guidance.budget.reset()

    def act(self, observation: Bytes, mask: Bools) -> int:
        observation, actions = checked_inputs(self._game, observation, mask)
        if len(actions) == 1 and not self._plan and not self.plans_from_forced_moves:
            self._trail.clear()
            return int(actions[0])
        node, moves = self._read(observation), self._simulator.moves[actions]
        if next(reversed(self._trail), None) != (here := self._signature(node)):
            self._plan.clear()
            self._trail = {here: None}
        if not self._plan or self._plan[0] not in moves:
            self._plan = deque(self._decide(self._root(observation, node, actions)).plan)
        if not self._plan:
            return int(actions[-1])
        move = self._plan.popleft()
        self._simulator.play(node, self._world, move)
        self._trail.pop(expected := self._signature(node), None)
        self._trail[expected] = None
        return int(actions[np.argmax(moves == move)])

    def evaluate(self, observations: Bytes, masks: Bools) -> Evaluation:
        """Search each position as if a game began there, and leave the present game as it is.

        The highest logit is that of the move to make. A value is the reward to come if the chosen
        line is played and rollouts without backtracks finish the game.
        """
        observations, masks = checked_batch(self._game, observations, masks)
        logits, values = np.full(masks.shape, -np.inf, np.float32), np.zeros(len(masks), np.float32)
        rng, trail, budget = self._rng, self._trail, self.guidance.budget
        try:
            for row, mask in enumerate(masks):
                self._rng, self._trail = copy.deepcopy(rng), {}
                with budget.set_aside() if budget else nullcontext():
                    values[row] = self._evaluate(observations[row], mask, logits[row])
        finally:
            self._rng, self._trail = rng, trail
        return logits, values if self.guidance.can_estimate else None

    def _evaluate(self, observation: Bytes, mask: Bools, logits: Any) -> float:
        observation, actions = checked_inputs(self._game, observation, mask)
        root = self._root(observation, self._read(observation), actions)
        self._trail[self._signature(root.node)] = None
        plan, known = self._decide(root, ranks_all=True)
        moves, lowest = self._simulator.moves[actions].tolist(), min(known.values(), default=0.0)
        logits[actions] = [known.get(move, lowest - _UNLISTED) for move in moves]
        if not plan:
            logits[actions[-1]] = 0.0
        if not self.guidance.can_estimate:
            return 0.0
        samples = min(max(_FEWEST_ESTIMATES, self._rollouts // 10), _MOST_ESTIMATES)
        terms, so_far = self.guidance.fair_terms(root, self._new_seed())
        return float(self._play_out(root, padded([plan]), terms, 0, samples).mean()) - so_far

    def _read(self, observation: Bytes) -> Words:
        simulator = self._simulator
        node = simulator.blank.copy()
        if simulator.read is None:
            simulator.enter(node, self._world, self._game.sample_state(observation, self._rng))
        elif not simulator.read(node, self._world, observation):
            self._game.sample_state(observation)  # raises, and names the cause
        return node

    def _root(self, observation: Bytes, node: Words, actions: Any) -> Root:
        state = self._game.sample_state(observation, 0)  # refuses an impossible observation
        allowed = np.zeros_like(self._lister.any_move)
        allowed[self._simulator.moves[actions]] = True
        return Root(observation, state, node, allowed, count_unseen(self._game, state))

    def _new_seed(self) -> int:
        return int(self._rng.integers(2**62))

    def _decide(self, root: Root, ranks_all: bool = False) -> Decision:
        """Without `ranks_all`, only the plan matters."""
        steps = self._lister.start(root)
        fresh = [step for step in steps if self._signature(np.array(step.child)) not in self._trail]
        steps = fresh or steps
        priors = {step.move: math.log(step.chance) for step in steps}
        if self._rollouts and steps and not self._plays_itself(root):
            line = self._exact_line(root) if root.unseen <= 1 else ()
            if line and root.allowed[line[0]]:
                return decision_for(tuple(line), {line[0]: 0.0}, priors)
            if line is not None or self.guidance.objective != "win":
                with self.guidance.allowance(root, self._rollouts) as rollouts:
                    lines: list[Line] = []
                    with suppress(OutOfEvaluationsError):
                        lines = self._candidates(steps, rollouts) if rollouts else []
                    if lines:
                        return decision_for(*self._choose(root, lines, rollouts), priors)
        return decision_for(self._lister.first_choices(steps), priors, {})

    def _candidates(self, steps: list[Step], rollouts: int) -> list[Line]:
        wanted = max(2, min(self._settings.lines, rollouts // (3 * FIRST_SAMPLES)))
        lines = self._lister.likeliest(steps, wanted, self.guidance.objective_score)
        if lines or not self._settings.progress:
            return lines
        # No card will show and no win is in sight, so the lines are single moves.
        return sorted(Line(-math.log(step.chance), (step.move,), (step.move,)) for step in steps)

    def _choose(
        self, root: Root, lines: list[Line], rollouts: int
    ) -> tuple[Moves, dict[int, float]]:
        """The plan, and the logits of the lines' first moves."""
        best, behind = self._race(root, lines, rollouts)
        logits: dict[int, float] = {}
        for at in np.argsort(behind, kind="stable"):
            logits.setdefault(plan_of(root, lines[at])[0], -behind[at] / TEMPERATURE)
        return plan_of(root, self._confirm(root, best, lines, rollouts)), logits

    def _race(self, root: Root, lines: list[Line], rollouts: int) -> tuple[Line, Doubles]:
        rows, seed = padded([line.moves for line in lines]), self._new_seed()
        self.guidance.forget_orders()
        unit = self._unit()

        def play(alive: Words, first: int, samples: int) -> Doubles:
            terms = self._terms(root, seed, first)
            return self._play_out(root, rows[alive], terms, first, samples) / unit

        winner, behind = race(
            play,
            np.array([line.cost for line in lines]),
            np.array([self._handicap(line) for line in lines]),
            rollouts,
            self._settings,
            is_settled=root.unseen <= 1 and self.guidance.is_guided,
            is_score=self.guidance.rollout_score != 0,
        )
        return lines[winner], behind * unit

    def _play_out(self, root: Root, rows: Words, terms: Terms, first: int, samples: int) -> Doubles:
        """A result for each sample and line."""
        nodes = np.tile(root.node, (samples, 1))
        if self._simulator.arrange is None and root.unseen > 1:
            nodes[:] = [self._read(root.observation) for _ in nodes]
        return self.guidance.play_out(root.state, nodes, rows, terms, first)

    def _settings_for(self, guidance: Guidance) -> SearchSettings:
        settings = kit_for(self._game).search
        if guidance.is_guided or settings.progress:
            return settings
        return settings._replace(progress=_UNGUIDED_PROGRESS)

    def _terms(self, root: Root, seed: int, first: int) -> Terms:
        """For the rollouts from sample `first` on."""
        settings, horizon = self._settings, 0
        if self.guidance.has_values:
            # A value network's errors do not average out, so it is asked later as the samples grow.
            horizon = max(1, round(settings.horizon * math.log2(4 + first / 2)))
        return Terms(
            seed,
            int(settings.backtracks),
            float(settings.hindsight),
            horizon,
            progress=float(settings.progress),
            score=self.guidance.rollout_score,
            bonus=self.guidance.bonus,
        )

    def _unit(self) -> float:
        """How far apart the results of a race tend to lie, where a win and a loss are 1 apart."""
        return 1.0

    def _handicap(self, line: Line) -> float:
        """What a line must make up in the race, however many the samples."""
        return 0.0

    def _confirm(self, root: Root, best: Line, lines: list[Line], rollouts: int) -> Line:
        """A last look at the winner of the race."""
        return best

    def _signature(self, node: Words) -> Hashable:
        """What identifies a position from one observation to the next."""
        return self._game.observe(node)[0].tobytes()

    def _exact_line(self, root: Root) -> Sequence[int] | None:
        """The solver's moves where no card is in doubt, or None if the game cannot be won."""
        verdict, actions, _ = decide(self._game, root.state, self._settings.exact_budget)
        return None if verdict == "unwinnable" else actions

    def _plays_itself(self, root: Root) -> bool:
        """Whether any moves will win."""
        return False


def plan_of(root: Root, line: Line) -> Moves:
    return line.urgent if root.allowed[line.urgent[0]] else line.moves


def decision_for(plan: Moves, logits: dict[int, float], priors: dict[int, float]) -> Decision:
    """The plan's first move leads, and the moves that have only `priors` come last, in order."""
    floor = min(logits.values(), default=0.0) - _UNRACED
    logits = {move: floor + prior for move, prior in priors.items()} | logits
    if plan:
        rivals = (logit + _LEAD for move, logit in logits.items() if move != plan[0])
        logits[plan[0]] = max([logits.get(plan[0], 0.0), *rivals])
    return Decision(plan, logits)
