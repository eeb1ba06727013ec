"""Forward moves under table rules, where the stock has to be looked at."""

import numpy as np

from solitaire_agents.planning.adapter import TableAdapter
from solitaire_envs.arrays import Bools, Bytes
from solitaire_envs.klondike import DRAW, Klondike

_STOCK = Klondike.layout.span("cards.stock")
_STOCK_SIZE, _WASTE_SIZE = Klondike.layout.span("stock"), Klondike.layout.span("waste")


class StockAdapter(TableAdapter):
    """With unlimited passes it first looks through the stock, which forward moves take as known."""

    _table: Klondike
    _looking = False

    def reset(self) -> None:
        self._looking = False
        super().reset()

    def _opening_move(self, observation: Bytes) -> int | None:
        if self._table.passes is None:
            unseen = np.count_nonzero(observation[_STOCK_SIZE]) > observation[_STOCK].sum()
            self._looking = bool(unseen or (self._looking and observation[_WASTE_SIZE].any()))
        return DRAW if self._looking else None

    def _is_stuck(self, legal: Bools, mask: Bools) -> bool:
        no_draw = self._table.passes is None or not mask[DRAW]
        return bool(legal[DRAW] and no_draw and np.count_nonzero(legal) == 1)
