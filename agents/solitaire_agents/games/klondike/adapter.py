"""Forward moves under table rules, where the stock has to be looked at."""

from collections.abc import Collection

import numpy as np

from solitaire_agents.planning.adapter import TableAdapter
from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.klondike import DRAW, Klondike
from solitaire_envs.klondike.state import TALON, TALON_SIZE, UNSEEN, WASTE_SIZE

_STOCK, _WASTE = Klondike.layout.span("cards.stock"), Klondike.layout.span("cards.waste")
_STOCK_SIZE = Klondike.layout.span("stock")
_FANNED = 3  # the waste's cards that the table shows
_WHY = "looks through the stock first: with unlimited passes, it can plan with every card known"


class StockAdapter(TableAdapter):
    """With unlimited passes it first looks through the stock, which forward moves take as known."""

    _table: Klondike
    _looking = False

    def reset(self) -> None:
        self._looking = False
        super().reset()

    def _opening_move(self, observation: Bytes) -> int | None:
        if self._table.passes is None:
            stock, waste = observation[_STOCK], observation[_WASTE]
            size = np.count_nonzero(observation[_STOCK_SIZE])
            unknown = size > stock.sum() or any(stock[c] or waste[c] for c in self.unknown)
            # A look that has emptied the stock ends by turning the waste over.
            self._looking = bool(unknown or (self._looking and not size and waste.any()))
        self.opening_reason = _WHY if self._looking else ""
        return DRAW if self._looking else None

    def play_opening(self, state: Words, forgotten: Collection[int]) -> bool:
        if self._table.passes is not None:
            return False
        talon, looked = state[TALON : TALON + state[TALON_SIZE]].tolist(), False
        unknown = {place for place, card in enumerate(talon) if card in forgotten}
        while True:
            drawn = int(state[WASTE_SIZE])
            unknown -= {*range(drawn - _FANNED, drawn)}
            if not (state[UNSEEN] or unknown or (looked and drawn == len(talon))):
                return True
            self._table.kernels.play(state, DRAW)
            looked = True

    def _is_stuck(self, legal: Bools, mask: Bools) -> bool:
        no_draw = self._table.passes is None or not mask[DRAW]
        return bool(legal[DRAW] and no_draw and np.count_nonzero(legal) == 1)
