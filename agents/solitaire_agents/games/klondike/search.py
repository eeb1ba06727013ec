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


class BoardSearch(SearchAgent):
    _game: Klondike

    def _settings_for(self, game: Any) -> SearchSettings:
        settings = super()._settings_for(game)
        if game.draw == 3 or game.passes:
            return settings
        # With the whole talon in reach, lines are few, and too close for the scorer to judge.
        return settings._replace(lines=8, positions=150, negligible=0.004, policy_share=1.0)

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
