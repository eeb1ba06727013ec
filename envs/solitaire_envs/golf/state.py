"""Golf's state: 66 int64 words.

    0      format          1      status
    2-4    options: wrap, queens on kings, thoughtful
    5      the set of cards in the waste      6    the waste's top card
    7      the stock's size                   8-14 each column's height
    15-49  five places for each column, deepest first
    50-65  the stock from its bottom, so that the next card to be drawn is last

Unused places hold 0, so equal positions have equal states.
"""

from dataclasses import dataclass

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.game import PLAYING, STATUS, WON

VERSION = 1
WRAP, QUEENS_ON_KINGS, THOUGHTFUL, WASTE, WASTE_TOP, STOCK_SIZE = range(2, 8)
HEIGHTS, COLUMNS, STOCK, SIZE = 8, 15, 50, 66


@dataclass
class Position:
    """A state as lists of cards. Piles run from the bottom, and the stock in the order drawn."""

    columns: list[list[int]]
    waste: list[int]
    """A state forgets the order of all but the last."""
    stock: list[int]

    @classmethod
    def of(cls, state: Words) -> "Position":
        words = state.tolist()
        top = words[WASTE_TOP]
        return cls(
            [words[COLUMNS + 5 * column :][: words[HEIGHTS + column]] for column in range(7)],
            [*(card for card in range(52) if (words[WASTE] >> card) & 1 and card != top), top],
            words[STOCK : STOCK + words[STOCK_SIZE]][::-1],
        )

    def write(self, state: Words) -> None:
        """Overwrite all of `state` but its format and options. The result is not validated."""
        if not self.waste:
            raise ValueError("the waste needs a top card")
        if len(self.stock) > 16:
            raise ValueError(f"the stock holds {len(self.stock)} cards, and 16 is the most")
        state[WASTE:] = 0
        state[STATUS] = PLAYING if any(self.columns) else WON
        state[WASTE], state[WASTE_TOP] = sum(1 << card for card in set(self.waste)), self.waste[-1]
        state[STOCK_SIZE] = len(self.stock)
        state[STOCK : STOCK + len(self.stock)] = self.stock[::-1]
        for column, cards in enumerate(self.columns):
            if len(cards) > 5:
                raise ValueError(f"column {column + 1} holds {len(cards)} cards, and 5 is the most")
            state[HEIGHTS + column] = len(cards)
            state[COLUMNS + 5 * column : COLUMNS + 5 * column + len(cards)] = cards


def check(state: Words) -> None:
    """Raise a ValueError that names the first thing wrong with a state."""
    words = state.tolist()
    limits = [
        ("the waste's set of cards", WASTE, 2**52 - 1),
        ("the stock's size", STOCK_SIZE, 16),
        *((f"column {column + 1}'s height", HEIGHTS + column, 5) for column in range(7)),
        *(("a card", at, 51) for at in (WASTE_TOP, *range(COLUMNS, SIZE))),
    ]
    for name, at, most in limits:
        if not 0 <= words[at] <= most:
            raise ValueError(f"{name} (word {at} of the state) is {words[at]}, not 0 to {most}")
    if not (words[WASTE] >> words[WASTE_TOP]) & 1:
        raise ValueError(f"the waste's top card, {NAMES[words[WASTE_TOP]]}, is not in the waste")
    position = Position.of(state)
    cards = [card for pile in (*position.columns, position.waste, position.stock) for card in pile]
    for card in range(52):
        if cards.count(card) != 1:
            raise ValueError(
                f"a state holds each card once, not {cards.count(card)} of {NAMES[card]}"
            )
    if (words[STATUS] == WON) == any(position.columns):
        raise ValueError("a game is won exactly when the columns are empty")
