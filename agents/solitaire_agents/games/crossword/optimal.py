"""A player that reaches every variation's ceiling. docs/crossword.md has the proof."""

import numpy as np

from solitaire_agents.agent import checked_inputs
from solitaire_envs.arrays import Bools, Bytes
from solitaire_envs.crossword import STOP, Crossword

# One layout for an even centre card and one for an odd. `o` and `O` are for the 20 odd cards, and
# `r` for nine reserve cards. The capitals are a rectangle, held back when there is no reserve.
LAYOUTS = tuple(
    "".join(picture.split())
    for picture in (
        """
        r e r o o O O
        o o o r e o e
        o e o e r e r
        e r o e e E O
        r e r o o o o
        e r o e e o e
        e o e e e e o
        """,
        """
        r E r e o e O
        e O o r e o O
        r o o o o e r
        o r e o e r e
        o e r o r e e
        o e e e o e e
        o e e o o o e
        """,
    )
)
_FILLED, _ODD, _TOP = map(Crossword.layout.span, ("grid.filled", "grid.odd", "top"))
_CENTRE, _FROM_RESERVE = 24, 49


def top_is_odd(observation: Bytes) -> bool:
    """Whether the stock shows an ace, three, five, seven or nine."""
    card = int(observation[_TOP].argmax())
    return bool(observation[_TOP][card]) and card < 40 and card // 4 % 2 == 0


class OptimalAgent:
    def __init__(self, game: Crossword) -> None:
        self._game = game

    def reseed(self, seed: int | None) -> None:
        pass

    def reset(self) -> None:
        pass

    def act(self, observation: Bytes, mask: Bools) -> int:
        observation, _ = checked_inputs(self._game, observation, mask)
        filled, odd = observation[_FILLED].tolist(), observation[_ODD].tolist()
        layout, legal = LAYOUTS[odd[_CENTRE]], np.asarray(mask).tolist()
        card_is_odd = top_is_odd(observation)
        if all(filled):
            # An odd leftover mends a cell that got an even card; an even one changes nothing.
            for cell, kind in enumerate(layout):
                if legal[cell] and not odd[cell] and (kind in "oO") == card_is_odd:
                    return cell
            return STOP
        for cell, kind in enumerate(layout):
            if kind == "r" and legal[_FROM_RESERVE + cell]:
                return _FROM_RESERVE + cell
        for kinds in self._preferences(card_is_odd, layout, filled, odd):
            for cell, kind in enumerate(layout):
                if kind in kinds and legal[cell]:
                    return cell
        # The deal is lost, or someone else has played away from the layout.
        return int(legal.index(True))

    def _preferences(
        self, card_is_odd: bool, layout: str, filled: list[int], odd: list[int]
    ) -> tuple[str, ...]:
        """The kinds of cell for the card, best first."""
        if self._game.reserve or self._game.leftovers:
            return ("oO",) if card_is_odd else ("erE", "oO")
        # The first card that overflows into the rectangle settles which way it is filled.
        placed = [
            bool(odd[c]) == (k == "O") for c, k in enumerate(layout) if k in "OE" and filled[c]
        ]
        as_drawn = placed[0] if placed else card_is_odd
        return ("o" if card_is_odd else "er", "O" if card_is_odd == as_drawn else "E")
