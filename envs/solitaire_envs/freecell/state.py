"""FreeCell's state: 33 int64 words, and under forward moves the history after them.

    0-3    format, status, patience and the count of quiet moves
    4      the `cells` option
    5, 6   the sets of cards on the foundations and in the cells
    7, 8   the sets of cards on top of a column, and at the bottom of one
    9, 10  the sets of cards that lie on their first parent, and on their second
    11-18  each column's set of cards
    19-25  a byte for each card in a column: how many cards lie beneath it
    26-32  a byte for each card in a column: 1 + the card that it lies on, or 0

Unused places hold 0, so equal positions have equal states.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.card_sets import FIRST_SUITS, parents
from solitaire_envs.cards import NAMES, is_red
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.game.forward.history import FIRST_FREE_WORD, forget

VERSION = 1
CELL_COUNT, FOUNDATION, CELLS, TOPS, BASES, ON_FIRST, ON_SECOND, COLUMNS = range(
    FIRST_FREE_WORD, FIRST_FREE_WORD + 8
)
SIZE = 33
DEPTH, BENEATH = 8 * 19, 8 * 26  # offsets in bytes
MOST_DEALT = 7
MOST_DEPTH = MOST_DEALT + 11


@inlined
def clear(state: Words) -> None:
    forget(state)
    for word in range(FOUNDATION, SIZE):
        state[word] = 0
    state[STATUS] = PLAYING


@inlined
def lay(state: Words, card: int, column: int, under: int) -> None:
    """Put a card that lies nowhere on a column whose top card is `under`, or -1."""
    values, bit, covered = state.view(np.uint8), 1 << card, (1 << (under + 1)) >> 1
    values[BENEATH + card] = under + 1
    values[DEPTH + card] = values[DEPTH + under] + 1 if covered else 0
    state[COLUMNS + column] |= bit
    state[TOPS] = (state[TOPS] & ~covered) | bit
    state[BASES] |= 0 if covered else bit
    state[ON_FIRST] |= bit if parents(bit) & covered & FIRST_SUITS else 0
    state[ON_SECOND] |= bit if parents(bit) & covered & ~FIRST_SUITS else 0


@inlined
def lift(state: Words, card: int, column: int) -> None:
    """Take a card off the column in which it lies."""
    values, bit = state.view(np.uint8), 1 << card
    state[TOPS] = (state[TOPS] & ~bit) | ((1 << int(values[BENEATH + card])) >> 1)
    values[BENEATH + card] = values[DEPTH + card] = 0
    state[COLUMNS + column] &= ~bit
    for cards in (BASES, ON_FIRST, ON_SECOND):
        state[cards] &= ~bit


@kernel
def _write_column(state: Words, column: int, cards: Words) -> None:
    for depth in range(len(cards)):
        lay(state, cards[depth], column, cards[depth - 1] if depth else -1)


class Position(NamedTuple):
    """A state as lists of cards. Columns run from their deepest card."""

    columns: list[list[int]]
    cells: list[int]
    foundation: list[int]

    @classmethod
    def of(cls, state: Words) -> "Position":
        words, depths = state.tolist(), state.tobytes()[DEPTH:]
        columns = [sorted(_members(cards), key=depths.__getitem__) for cards in words[COLUMNS:][:8]]
        return cls(columns, _members(words[CELLS]), _members(words[FOUNDATION]))

    def write(self, state: Words) -> None:
        """Overwrite all of `state` but its format and options, or say what is impossible."""
        self._check(state[CELL_COUNT])
        state[FOUNDATION:SIZE] = 0
        state[STATUS] = WON if len(self.foundation) == 52 else PLAYING
        state[FOUNDATION] = sum(1 << card for card in self.foundation)
        state[CELLS] = sum(1 << card for card in self.cells)
        for column, cards in enumerate(self.columns):
            _write_column(state, column, np.array(cards, np.int64))

    def _check(self, cells: int) -> None:
        counts = Counter(card for pile in (*self.columns, *self[1:]) for card in pile)
        faults = [f"{counts[c]} of {NAMES[c]}" for c in range(52) if counts[c] != 1]
        if faults:
            raise ValueError(f"a position holds each card once, but this has {', '.join(faults)}")
        if len(self.cells) > cells:
            raise ValueError(f"the cells hold {len(self.cells)} cards, but there are {cells} cells")
        for card in self.foundation:
            if card >= 4 and card - 4 not in self.foundation:
                raise ValueError(f"{NAMES[card]} is on its foundation without {NAMES[card - 4]}")
        for column, cards in enumerate(self.columns, 1):
            for under, over in zip(cards[MOST_DEALT - 1 :], cards[MOST_DEALT:], strict=False):
                if not fits(over, under):
                    raise ValueError(
                        f"in column {column}, {NAMES[over]} cannot lie on {NAMES[under]}: "
                        f"no more than {MOST_DEALT} cards are dealt to a column"
                    )


def fits(card: int, under: int) -> bool:
    return under // 4 == card // 4 + 1 and is_red(under) != is_red(card)


def _members(cards: int) -> list[int]:
    return [card for card in range(52) if (cards >> card) & 1]


def check(state: Words) -> None:
    """Raise a ValueError that names the first thing wrong with a state's cards."""
    written = state.copy()
    Position.of(state).write(written)
    if (state[STATUS] == WON) != (written[STATUS] == WON):
        raise ValueError("a game is won exactly when all 52 cards are on the foundations")
    for word in np.flatnonzero(state[FOUNDATION:] != written[FOUNDATION:]):
        raise ValueError(f"word {FOUNDATION + word} of the state disagrees with its cards' places")
