"""The search on the reduced board, and its tuning."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.engine.simulator import NEARLY_WINS, WINS
from solitaire_agents.games.klondike import board, value_features
from solitaire_agents.games.klondike.postponing import PostponingLister
from solitaire_agents.games.klondike.solver import decide
from solitaire_agents.kit import SearchSettings, kit_for
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.catalog import objective_of, shipped_archive
from solitaire_agents.planning import rollouts
from solitaire_agents.planning.guidance import Guidance
from solitaire_agents.planning.guide import guide_for
from solitaire_agents.planning.lines import Line, Root
from solitaire_agents.planning.rollouts import Terms
from solitaire_agents.planning.search import SearchAgent
from solitaire_envs.arrays import Doubles, Words
from solitaire_envs.klondike import Klondike


class Tuning(NamedTuple):
    """Rollouts play worse than the search will, so they underrate leaving a choice open."""

    settings: dict[str, Any]
    """Changes to the kit's."""
    lasting_prior: float = 0.0
    """What each unit of a line's cost takes from its chance of winning."""
    early_move: float = 0.0
    """What each move made before the card shows takes from it."""
    rivals: int = 0
    """How many likelier lines race the winner again, this time followed by it."""


_WITH_VALUES = {"prior": 0.0025, "negligible": 0.003}
_FEW_LINES = {"lines": 8, "positions": 150}  # with the whole talon in reach, they are few and close
# With unlimited passes: by the draw, and whether values cut the rollouts short.
_TUNINGS = {
    (3, True): Tuning(_WITH_VALUES | {"lines": 20, "positions": 200}, 0.001, 0.002, 4),
    (1, True): Tuning(_WITH_VALUES | _FEW_LINES, 0.001, 0.0, 4),
    (3, False): Tuning({}),
    (1, False): Tuning(_FEW_LINES),
}
_LIMITED_PASSES = Tuning({})
# A dollar is a small part of what a game can pay, so finer differences count.
_FOR_DOLLARS = Tuning({"rollouts": 12_000, "horizon": 1.5, "prior": 0.0015, "negligible": 0.001})
_POLICY_SHARE = 1 / 3  # of the samples, where the quicker network plays the rest
_FAR = 6  # unseen cards, with fewer of which every rollout is played to its very end
_MOST_DOLLARS = 5.0 * 52 - 52


class BoardGuidance(Guidance):
    """With limited passes and no values, `policy` shares the rollouts with a smaller and quicker
    network. Their errors partly cancel."""

    value_features = value_features.FEATURES
    caches_orders = True
    game: Klondike

    def __init__(self, game: Klondike, *options: Any) -> None:
        super().__init__(game, *options)
        self._quick = None
        if game.passes and not self.has_values and self._is_shipped(self.scorer):
            simulator, context = guide_for(game, shipped_archive("scorer", game))
            stack = rollouts.new_stack(simulator, kit_for(game).search, self.caches_orders)
            self._quick = context._replace(world=self.guide.context.world), stack

    def _is_shipped(self, scorer: Any) -> bool:
        policy = self._scorer_for(None)
        return isinstance(scorer, Archive) and scorer.digest() == policy.digest()  # type: ignore[union-attr]

    def forget_orders(self) -> None:
        super().forget_orders()
        if self._quick:
            self._quick[1].orders[:] = 0

    def play_out(self, state: Words, nodes: Words, lines: Words, terms: Terms, at: int) -> Doubles:
        if not self._quick or not terms.backtracks:
            return super().play_out(state, nodes, lines, terms, at)
        results, own = np.empty((len(nodes), len(lines))), math.ceil(len(nodes) * _POLICY_SHARE)
        results[:own] = super().play_out(state, nodes[:own], lines, terms, at)
        rest = nodes[own:], lines, at + own, results[own:]
        context, memory = self._quick
        rollouts.play_out(context, memory, terms, self._value, *rest)
        return results

    def shipped_values(self) -> Archive | None:
        if self.game.thoughtful:
            return None
        archive = shipped_archive("judge", self.game, self.objective)
        is_for_these_passes = archive.description["options"]["passes"] == self.game.passes
        fits = is_for_these_passes and objective_of(archive) == self.objective
        return archive if fits else None

    def most_reward(self) -> float:
        return _MOST_DOLLARS if self.objective == "vegas" else 1.0


class BoardSearch(SearchAgent):
    guidance_class = BoardGuidance
    lister_class = PostponingLister
    _game: Klondike
    _lister: PostponingLister

    def _settings_for(self, guidance: Guidance) -> SearchSettings:
        game = self._game
        self._tuning = _LIMITED_PASSES if game.passes else _TUNINGS[game.draw, guidance.has_values]
        if guidance.objective == "vegas" and guidance.has_values:
            self._tuning = _FOR_DOLLARS
        return super()._settings_for(guidance)._replace(**self._tuning.settings)

    def _terms(self, root: Root, seed: int, first: int) -> Terms:
        terms = super()._terms(root, seed, first)
        if root.unseen < _FAR:
            return terms._replace(horizon=0)
        return terms if terms.score else terms._replace(goal=WINS + NEARLY_WINS)

    def _handicap(self, line: Line) -> float:
        return self._tuning.lasting_prior * line.cost + self._tuning.early_move * len(line.urgent)

    def _confirm(self, root: Root, best: Line, lines: list[Line], rollouts: int) -> Line:
        rivals = (
            self._lister.rivals(best, lines)[: self._tuning.rivals] if self._tuning.rivals else []
        )
        return self._race(root, [*rivals, best], rollouts)[0] if rivals else best

    def _signature(self, node: Words) -> Hashable:
        # Each observation numbers the talon's places afresh.
        return np.delete(node, board.PLACES).tobytes()

    def _exact_line(self, root: Root) -> Sequence[int]:
        if root.node[board.UNSEEN]:
            return ()
        actions = decide(self._game, root.state, self._settings.exact_budget, None).actions
        return self._simulator.moves[actions].tolist()  # type: ignore[no-any-return]

    def _plays_itself(self, root: Root) -> bool:
        return board.is_won(root.node, self._world)
