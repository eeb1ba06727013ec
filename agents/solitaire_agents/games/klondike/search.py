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

_HORIZON = 0.6
_JUDGED: dict[int, dict[str, Any]] = {
    1: {"rollouts": 3000, "prior": 0.003, "lasting_prior": 0.001, "rivals": 4},
    3: {"rollouts": 5000, "prior": 0.002, "lasting_prior": 0.001, "patience": 0.002, "rivals": 4},
}


class BoardSearch(SearchAgent):
    _game: Klondike

    def _settings_for(self, game: Any) -> SearchSettings:
        settings = super()._settings_for(game)
        if game.passes:
            return settings
        settings = settings._replace(policy_share=1.0)
        if game.draw == 1:  # with the whole talon in reach, lines are few
            settings = settings._replace(lines=8, positions=150, negligible=0.004)
        return settings._replace(**_JUDGED[game.draw]) if self._horizon_for(game) else settings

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
