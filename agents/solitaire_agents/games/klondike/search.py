"""The search on the reduced board."""

from collections.abc import Hashable, Sequence

import numpy as np

from solitaire_agents.games.klondike import board
from solitaire_agents.games.klondike.solver import decide
from solitaire_agents.planning.search import Moves, SearchAgent
from solitaire_envs.arrays import Words
from solitaire_envs.klondike import Klondike


class BoardSearch(SearchAgent):
    _game: Klondike

    def _signature(self, node: Words) -> Hashable:
        # Each observation numbers the talon's places afresh.
        return np.delete(node, board.PLACES).tobytes()

    def _essence(self, node: Moves) -> Hashable:
        """`node`, with the waste's size left out where every size reaches the same cards."""
        waste, world = node[board.WASTE], self._desk.world
        if world[board.FOLDED] and (
            waste % world[board.STRIDE] == 0 or waste == node[board.PLACES].bit_count()
        ):
            return (*node[: board.WASTE], 0, *node[board.WASTE + 1 :])
        return node

    def _exact_line(self, state: Words, node: Words) -> Sequence[int]:
        if node[board.UNSEEN]:
            return ()
        actions = decide(self._game, state, self._settings.exact_budget, None).actions
        return self._simulator.moves[actions].tolist()  # type: ignore[no-any-return]

    def _plays_itself(self, node: Words) -> bool:
        return board.is_won(node, self._desk.world)
