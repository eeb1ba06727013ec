"""Spider's search. Lines are long and many, so a best-first tree lists them by their values."""

import functools
from collections import Counter
from typing import Any

import numpy as np

from solitaire_agents.games.spider.evaluation import ROWS, VERSION
from solitaire_agents.games.spider.planner import ROLLOUT_POSITIONS, Planner
from solitaire_agents.games.spider.value_learning import SpiderValues
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.catalog import shipped_archive
from solitaire_agents.network.lanes import WIDTH
from solitaire_agents.planning.guidance import Guidance
from solitaire_agents.planning.guide import Scorer
from solitaire_agents.planning.lines import Line, Root
from solitaire_agents.planning.race import FIRST_SAMPLES
from solitaire_agents.planning.rollouts import Terms
from solitaire_agents.planning.search import Decision, SearchAgent, decision_for
from solitaire_agents.planning.values import check_shapes
from solitaire_envs.arrays import Bytes, Doubles, Floats, Words
from solitaire_envs.spider import Spider, rules
from solitaire_envs.spider.actions import DEAL, split
from solitaire_envs.support.checks import whole_number

DEFAULT_POSITIONS = 20_000
_LISTED = 64  # the tree's best lines, from which the race takes some that differ
_ALIKE = 3  # the most in a race that turn a card in the same column
_LOGITS_A_VALUE = 25.0  # the scale of a race's logits, where wins and losses are equally likely


class TreeGuidance(Guidance):
    """Without a scorer, small trees choose the lines of a rollout."""

    value_model = SpiderValues
    _weights: Floats | None = None

    def __init__(self, game: Spider, *options: Any) -> None:
        super().__init__(game, *options)
        self.is_guided = True

    @property
    def weights(self) -> Floats:
        """The tree needs a value network even where the rollouts use none, or the scorer's."""
        return self.shipped_values().arrays["table"] if self._weights is None else self._weights

    @functools.cached_property
    def _planner(self) -> Planner:
        return Planner(self.weights, ROLLOUT_POSITIONS)

    def play_out(self, state: Words, nodes: Words, lines: Words, terms: Terms, at: int) -> Doubles:
        if self.scorer:
            return super().play_out(state, nodes, lines, terms, at)
        simulator, world = self.guide.simulator, self.guide.context.world
        score = simulator.score_kernel(self.reward) if terms.score else None
        results, actions = np.empty((len(nodes), len(lines))), lines.tolist()
        assert simulator.arrange
        for sample, node in enumerate(nodes):
            simulator.arrange(node, world, terms.seed, at + sample)
            for index, line in enumerate(actions):
                end = node.copy()
                for action in line:
                    if action >= 0:
                        rules.play(end, action)
                chance = self._planner.play_on(end, terms.horizon)[1]
                results[sample, index] = (
                    score(end, world) + terms.bonus * chance if score else chance
                )
        return results

    def _scorer_for(self, given: Any) -> Scorer:
        return None if given is None else super()._scorer_for(given)

    def _can_play_for(self, reward: str) -> bool:
        return False  # the tree's values are chances of winning

    def value_version(self) -> int:
        return VERSION

    def shipped_values(self) -> Archive:
        return shipped_archive("evaluation", self.game)

    def _load_values(self, archive: Archive) -> None:
        check_shapes(archive.arrays, {"table": (ROWS, WIDTH)})
        self._weights = archive.arrays["table"].astype(np.float32)
        self._values = lambda states: self._planner.chances(states)


class LineSearch(SearchAgent):
    """Plays the best line among `positions`. With `rollouts`, the best few race first."""

    guidance_class = TreeGuidance
    plans_from_forced_moves = True
    guidance: TreeGuidance

    def __init__(
        self,
        game: Spider,
        seed: int | None,
        positions: int = DEFAULT_POSITIONS,
        evaluation: Any = None,
        rollouts: int | None = None,
        scorer: Any = None,
        value_network: Any = None,
        evaluations: int | None = None,
        reward: str = "progress",
    ) -> None:
        if evaluation is not None and value_network is not None:
            raise ValueError("evaluation is another name for value_network: give only one")
        self._positions = whole_number("positions", positions, 1, 1_000_000)
        rollouts = 0 if rollouts is None and scorer is None else rollouts
        value_network = value_network if evaluation in (None, "") else evaluation
        super().__init__(game, seed, rollouts, scorer, value_network, evaluations, reward)
        self._options["positions"] = positions

    def _load_kernels(self) -> None:
        self._planner = Planner(self.guidance.weights, self._positions)
        observation, mask = self._game.observe(self._game.deal_state(0))
        root = self._root(observation, self._read(observation), mask)
        line = tuple(self._planner.best_lines(root.node, mask, 1)[0][1])
        self._simulator.play(root.node.copy(), self._world, line[0])
        if self._rollouts:
            self._race(root, [Line(0.0, line, line)] * 2, 2)

    def _root(self, observation: Bytes, node: Words, actions: Any) -> Root:
        allowed = np.zeros_like(self._lister.any_move)
        allowed[actions] = True
        allowed &= self._game.observe(node)[1]
        return Root(observation, node, node, allowed, self._game.planning.unseen(node))  # type: ignore[union-attr]

    def _decide(self, root: Root, ranks_all: bool = False) -> Decision:
        if self.guidance.scorer and not self._rollouts:
            return super()._decide(root)
        listed = _LISTED if self._rollouts or ranks_all else 1
        found = self._planner.best_lines(root.node, root.allowed, listed)
        lines = [Line(found[0][0] - value, tuple(line), tuple(line)) for value, line in found]
        priors = {line.moves[0]: -_LOGITS_A_VALUE * line.cost for line in reversed(lines)}
        with self.guidance.allowance(root, self._rollouts) as rollouts:
            if rollouts and len(lines) > 1 and root.unseen > 1:
                wanted = max(2, min(self._settings.lines, rollouts // (2 * FIRST_SAMPLES)))
                return decision_for(*self._choose(root, _varied(lines)[:wanted], rollouts), priors)
        first = tuple(np.flatnonzero(root.allowed)[:1].tolist())
        return decision_for(lines[0].moves if lines else first, priors, {})


def _varied(lines: list[Line]) -> list[Line]:
    """The best lines tend to be small changes to one idea, so only a few of each kind are kept."""
    kept, kinds = [], Counter[int]()
    for line in lines:
        kind = -1 if line.moves[-1] == DEAL else split(line.moves[-1])[0]
        kinds[kind] += 1
        if kinds[kind] <= _ALIKE or kind < 0:
            kept.append(line)
    return kept
