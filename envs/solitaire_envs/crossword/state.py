"""Crossword's state: 82 int64 words.

0      format          1      status
2-4    options: reserve, spaced_faces, leftovers
5, 6   sizes of the stock and of the reserve
7-11   sets that follow from the rest, kept because every step needs them: filled cells, odd
       cells, odd lines, full lines, the cards in the stock
12     the set of cells with a face-down card
13-25  for each rank, the set of cells that show it        26-29  the same for each suit
30-81  the stock from its bottom; unused places hold 0
"""

from dataclasses import dataclass

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.crossword.grid import CENTRE, COLUMN, GRID, ROW, beside
from solitaire_envs.game import STATUS, WON

VERSION = 1
RESERVE, SPACED, LEFTOVERS, STOCK_SIZE, RESERVE_SIZE = range(2, 7)
FILLED, ODD, ODD_LINES, FULL_LINES, STOCK_CARDS, FACE_DOWN = range(7, 13)
RANKS, SUITS, STOCK, SIZE = 13, 26, 30, 82

LINES = (*(ROW << (7 * row) for row in range(7)), *(COLUMN << column for column in range(7)))
ALL_LINES = (1 << 14) - 1


def value_of(card: int) -> int:
    return card // 4 + 1 if card < 40 else 0


@dataclass
class Position:
    """A state in plain terms. The stock runs from its top."""

    face_up: dict[int, int]
    """The card on each cell that shows one."""
    face_down: set[int]
    stock: list[int]
    reserve: int

    @classmethod
    def of(cls, state: Words) -> "Position":
        words = state.tolist()
        ranks = {cell: rank for rank in range(13) for cell in cells_of(words[RANKS + rank])}
        suits = {cell: suit for suit in range(4) for cell in cells_of(words[SUITS + suit])}
        return cls(
            {cell: 4 * rank + suits.get(cell, 0) for cell, rank in ranks.items()},
            set(cells_of(words[FACE_DOWN])),
            words[STOCK : STOCK + words[STOCK_SIZE]][::-1],
            words[RESERVE_SIZE],
        )

    def write(self, state: Words) -> None:
        """Overwrite all of `state` but its format and options. The result is not validated."""
        words = [0] * SIZE
        words[STOCK_SIZE], words[RESERVE_SIZE] = len(self.stock), self.reserve
        words[STOCK : STOCK + len(self.stock)] = self.stock[::-1]
        words[STOCK_CARDS] = sum(1 << card for card in set(self.stock))
        words[FILLED] = words[FACE_DOWN] = sum(1 << cell for cell in self.face_down)
        for cell, card in self.face_up.items():
            for at in (FILLED, RANKS + card // 4, SUITS + card % 4):
                words[at] |= 1 << cell
            words[ODD] |= (value_of(card) % 2) << cell
        for index, line in enumerate(LINES):
            words[ODD_LINES] |= ((words[ODD] & line).bit_count() % 2) << index
            words[FULL_LINES] |= ((words[FILLED] & line) == line) << index
        state[STOCK_SIZE:] = words[STOCK_SIZE:]
        state[STATUS] = WON if words[FILLED] == GRID and not words[ODD_LINES] else 0


def cells_of(cells: int) -> list[int]:
    members = []
    while cells:
        members.append((cells & -cells).bit_length() - 1)
        cells &= cells - 1
    return members


def check(state: Words) -> None:
    """Raise a ValueError that names the first thing wrong with a state."""
    words = state.tolist()
    deck = 40 if words[RESERVE] else 52
    limits = [
        ("the stock's size", STOCK_SIZE, deck - 1),
        ("the reserve's size", RESERVE_SIZE, 52 - deck),
        *(("a set of cells", at, GRID) for at in range(FACE_DOWN, STOCK)),
        *(("a card", at, deck - 1) for at in range(STOCK, SIZE)),
    ]
    for name, at, most in limits:
        if not 0 <= words[at] <= most:
            raise ValueError(f"{name} (word {at} of the state) is {words[at]}, not 0 to {most}")
    position, rebuilt = Position.of(state), state.copy()
    position.write(rebuilt)
    if rebuilt[STOCK_SIZE:].tolist() != words[STOCK_SIZE:] or position.face_down & {
        *position.face_up
    }:
        raise ValueError("the state's sets of cells and lines disagree with its cards")
    if (words[STATUS] == WON) != (rebuilt[STATUS] == WON):
        raise ValueError("a game is won exactly when the grid is full and every line is even")
    _check_cards(position, words, deck)


def _check_cards(position: Position, words: list[int], deck: int) -> None:
    cards = [*position.face_up.values(), *position.stock]
    for card in cards:
        if cards.count(card) > 1 or card >= deck:
            raise ValueError(f"{NAMES[card]} appears twice, or is a face card outside the reserve")
    if not (words[FILLED] >> CENTRE) & 1:
        raise ValueError("the centre cell is empty")
    # Only leftovers cover cards up, and they also need no spacing.
    covered = (deck - len(cards), 52 - deck - position.reserve - len(position.face_down))
    if any(covered) and (min(covered) < 0 or not words[LEFTOVERS] or words[FILLED] != GRID):
        raise ValueError("the grid, stock and reserve do not add up to one deck")
    if words[SPACED] and not any(covered):
        for cell in position.face_down:
            if (beside(1 << cell) & words[FACE_DOWN]) != 1 << cell:
                raise ValueError("two reserve cards lie side by side")
