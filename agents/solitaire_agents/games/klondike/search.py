"""The search on the reduced board."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from solitaire_agents.games.klondike import board
from solitaire_agents.games.klondike.solver import decide
from solitaire_agents.kit import SearchSettings
from solitaire_agents.planning.search import SearchAgent
from solitaire_envs.arrays import Words
from solitaire_envs.klondike import Klondike

_HORIZON = 0.7


class BoardSearch(SearchAgent):
    _game: Klondike

    def _settings_for(self, game: Any) -> SearchSettings:
        settings = super()._settings_for(game)
        if game.passes:
            return settings
        settings = settings._replace(policy_share=1.0)
        if self._horizon_for(game):
            settings = settings._replace(prior=0.0025, lasting_prior=0.001, rivals=4)
            settings = settings._replace(lines=20, positions=200, negligible=0.003, patience=0.002)
        if game.draw == 1:  # with the whole talon in reach, lines are few and close
            settings = settings._replace(lines=8, positions=150, patience=0.0)
        return settings

    def _horizon_for(self, game: Any) -> float:
        # The judge knows only how the shipped policy fares, with unlimited passes.
        return 0.0 if game.passes or game.thoughtful or self._scorer is not None else _HORIZON

    def _signature(self, node: Words) -> Hashable:
        # Each observation numbers the talon's places afresh.
        return np.delete(node, board.PLACES).tobytes()

    def _exact_line(self, state: Words, node: Words) -> Sequence[int]:
        if node[board.UNSEEN]:
            return ()
        actions = decide(self._game, state, self._settings.exact_budget, None).actions
        return self._simulator.moves[actions].tolist()  # type: ignore[no-any-return]

    def _plays_itself(self, node: Words) -> bool:
        return board.is_won(node, self._desk.world)
