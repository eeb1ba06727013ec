"""Spider's search. Lines are long and many, so a best-first tree lists them by their values."""

import functools
from typing import Any

import numpy as np

from solitaire_agents.games.spider.evaluation import ROWS, VERSION
from solitaire_agents.games.spider.planner import ROLLOUT_POSITIONS, Planner, chance_of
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
from solitaire_envs.spider import Spider
from solitaire_envs.spider.actions import DEAL, split
from solitaire_envs.support.checks import whole_number

DEFAULT_POSITIONS = 20_000
_POSITIONS_A_ROLLOUT = {1: 40, 2: 80, 4: 80}
"""By suits: `positions` over this is the default `rollouts`. One suit leaves few games in doubt."""
_LISTED = 400  # the tree's best lines, from which the race takes some that differ
_FEWEST_ROLLOUTS = 4 * FIRST_SAMPLES
_SPREAD = 0.25  # of rival rollouts' values, in logits, where wins and losses would span 1
_TRUST = 0.3  # the weight of the tree's own values, beside the rollouts'
_LOGITS_A_VALUE = 25.0  # the scale of a race's logits, where wins and losses are equally likely


class TreeGuidance(Guidance):
    """Without a scorer, small trees choose the lines of a rollout."""

    value_model = SpiderValues
    values_ignore = "relaxed", "patience", "thoughtful"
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
        score, world = self.guide.simulator.score_kernel(self.reward), self.guide.context.world
        results = np.empty((len(nodes), len(lines)))
        for sample, node in enumerate(nodes):
            ends, chances = self._planner.roll_out(
                node, lines, terms.horizon, terms.seed, at + sample
            )
            if terms.score and score:
                chances = terms.bonus * chances + [score(end, world) for end in ends]
            results[sample] = chances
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
    """Lists the best lines among `positions`, and races them."""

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
        value_network = value_network if evaluation in (None, "") else evaluation
        if rollouts is None and scorer is None:
            rollouts = self._positions // _POSITIONS_A_ROLLOUT[game.suits]
            # Without values, a race plays whole games, and one game would take minutes.
            if rollouts < _FEWEST_ROLLOUTS or value_network is False:
                rollouts = 0
        self._slope = 0.25
        """Of the chance of winning against its logit, in the present decision."""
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
        if self._races_values and found:
            chance = chance_of(abs(found[0][0]))
            self._slope = chance * (1 - chance)
        with self.guidance.allowance(root, self._rollouts_for_the_stakes()) as rollouts:
            if rollouts and root.unseen > 1 and len(rivals := _varied(lines)) > 1:
                wanted = max(2, min(self._settings.lines, rollouts // (2 * FIRST_SAMPLES)))
                return decision_for(*self._choose(root, rivals[:wanted], rollouts), priors)
        first = tuple(np.flatnonzero(root.allowed)[:1].tolist())
        return decision_for(lines[0].moves if lines else first, priors, {})

    @property
    def _races_values(self) -> bool:
        """Whether rollouts end in the tree's values, which differ far less than wins and losses."""
        return self.guidance.has_values and not self.guidance.scorer

    def _rollouts_for_the_stakes(self) -> int:
        """Little can be gained in a game that is nearly won or lost."""
        share = int(self._rollouts * (4 * self._slope) ** 0.6)
        return share if share >= min(_FEWEST_ROLLOUTS, self._rollouts / 2) else 0

    def _unit(self) -> float:
        return _SPREAD * self._slope if self._races_values else 1.0

    def _handicap(self, line: Line) -> float:
        return _TRUST * line.cost / _SPREAD if self._races_values else 0.0


def _varied(lines: list[Line]) -> list[Line]:
    """The best lines tend to be small changes to one idea. So one is kept of each length, for each
    column that a line's last move comes from."""
    kinds: dict[tuple[int, int], Line] = {}
    for line in lines:
        column = -1 if line.moves[-1] == DEAL else split(line.moves[-1])[0]
        kinds.setdefault((column, len(line.moves)), line)
    return list(kinds.values())
