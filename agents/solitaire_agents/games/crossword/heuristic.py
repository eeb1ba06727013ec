"""A greedy Crossword player that thinks about one card at a time."""

import numpy as np

from solitaire_agents.agent import checked_inputs
from solitaire_agents.games.crossword.optimal import top_is_odd
from solitaire_envs.arrays import Bools, Bytes
from solitaire_envs.crossword import STOP, Crossword

_FILLED, _ODD, _ODD_LINES, _RESERVE = map(
    Crossword.layout.span, ("grid.filled", "grid.odd", "odd_lines", "reserve")
)

# What a line is worth, by its parity and its empty cells. An odd line matters more the fewer
# chances remain to mend it, and a finished even line is safe for good.
_WORTH = np.array([[1.0, 0, 0, 0, 0, 0, 0, 0], [-100, -4, -2.5, -2, -1.7, -1.5, -1.4, -1.3]])
# A reserve card is the only even card to be had on demand, so the spare ones are kept.
_RESERVE_COST = 10.0
_SPARE_RESERVE = 3  # nine of the twelve must be placed


class HeuristicAgent:
    """Makes the move that leaves its row and column in the best state."""

    def __init__(self, game: Crossword) -> None:
        self._game = game

    def reseed(self, seed: int | None) -> None:
        pass

    def reset(self) -> None:
        pass

    def act(self, observation: Bytes, mask: Bools) -> int:
        observation, _ = checked_inputs(self._game, observation, mask)
        filled = observation[_FILLED].reshape(7, 7)
        parity = observation[_ODD_LINES].reshape(2, 7)
        empty = 7 - np.stack([filled.sum(axis=1), filled.sum(axis=0)]).astype(np.int64)
        now, after = _WORTH[parity, empty], np.maximum(empty - 1, 0)
        keep, flip = (np.add.outer(*(_WORTH[p, after] - now)).ravel() for p in (parity, 1 - parity))
        covered = observation[_ODD].astype(bool)  # a leftover takes this value away
        # Those that must be placed go down first, while there is room to space them.
        hurry = observation[_RESERVE].sum() > _SPARE_RESERVE
        cost = -_RESERVE_COST if hurry else _RESERVE_COST
        merit = np.concatenate(
            [
                np.where(covered != top_is_odd(observation), flip, keep),
                np.where(covered, flip, keep) - cost,
            ]
        )
        legal = np.asarray(mask[:STOP], bool)
        return int(np.where(legal, merit, -np.inf).argmax()) if legal.any() else STOP
