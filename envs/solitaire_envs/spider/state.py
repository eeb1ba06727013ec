"""Spider's state: 66 int64 words, and under forward moves the history after them.

    0-3    format, status, patience and the count of quiet moves
    4-6    options: suits, relaxed, thoughtful
    7      moves made                       8   cards that lie on the next card of their suit
    9      cards in the stock               10  face-down cards in the columns
    11-14  runs completed in each suit
    15-25  where each column starts in the row, and where the last one ends
    26-35  each column's count of face-down cards
    36-45  the length of the run of one suit on top of each column
    46-58  the row: a byte for each of the 104 cards
    59-65  a byte for each of the 52 faces: how many such cards are face down or in the stock

The row lists the columns, each from its deepest card, then the stock in the order dealt, and then
`GONE` for each card of a completed run. A card that is not face up has `DOWN` added.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.game.forward.history import FIRST_FREE_WORD

VERSION = 1
SUIT_COUNT, RELAXED, THOUGHTFUL, MOVES, LINKS, STOCK, FACE_DOWN, COMPLETED = range(
    FIRST_FREE_WORD, FIRST_FREE_WORD + 8
)
STARTS, DOWN_COUNTS, RUNS, SIZE = 15, 26, 36, 66
ROW, HIDDEN = 8 * 46, 8 * 59  # offsets in bytes
DOWN, GONE = 64, 128
CARDS = 104
DEALT_DOWN = (5, 5, 5, 5, 4, 4, 4, 4, 4, 4)

MOST_MOVES = 2**40


@inlined
def copies(suits: int, suit: int) -> int:
    """How many runs of a suit the deck holds: it has the last `suits` of the four."""
    return 8 // suits if suit >= 4 - suits else 0


@inlined
def measure_run(state: Words, column: int) -> None:
    values, first, end = state.view(np.uint8), state[STARTS + column], state[STARTS + column + 1]
    head = end - 1
    while head > first and values[ROW + head - 1] == values[ROW + head] + 4:
        head -= 1
    state[RUNS + column] = end - head if end > first else 0


@kernel
def recount(state: Words) -> None:
    """Work out every count from the row, the columns' starts and the completed runs."""
    values = state.view(np.uint8)
    for face in range(52):
        values[HIDDEN + face] = 0
    state[LINKS] = state[STOCK] = state[FACE_DOWN] = 0
    for column in range(10):
        first, down = state[STARTS + column], 0
        for at in range(ROW + first, ROW + state[STARTS + column + 1]):
            down += values[at] >= DOWN
            if at > ROW + first and values[at] < DOWN and values[at - 1] == values[at] + 4:
                state[LINKS] += 1
        state[DOWN_COUNTS + column] = down
        state[FACE_DOWN] += down
        measure_run(state, column)
    for place in range(CARDS):
        if DOWN <= values[ROW + place] < GONE:
            values[HIDDEN + values[ROW + place] - DOWN] += 1
            state[STOCK] += place >= state[STARTS + 10]
    state[STATUS] = WON if values[ROW] == GONE else PLAYING


class Position(NamedTuple):
    """A state as lists of cards. Columns run from their deepest card, and the stock as dealt."""

    face_down: list[list[int]]
    face_up: list[list[int]]
    stock: list[int]
    completed: list[int]
    """The count of completed runs in each suit."""

    @classmethod
    def of(cls, state: Words) -> "Position":
        row, starts = state.tobytes()[ROW : ROW + CARDS], state[STARTS : STARTS + 11].tolist()
        columns = [row[starts[column] : starts[column + 1]] for column in range(10)]
        return cls(
            [[card - DOWN for card in column if card >= DOWN] for column in columns],
            [[card for card in column if card < DOWN] for column in columns],
            [card % DOWN for card in row[starts[10] :] if card != GONE],
            state[COMPLETED : COMPLETED + 4].tolist(),
        )

    def write(self, state: Words) -> None:
        """Overwrite the cards of `state`, or say what is impossible."""
        self._check_deck(int(state[SUIT_COUNT]))
        self._check_piles()
        row: list[int] = []
        state[STARTS] = 0
        for column, (down, up) in enumerate(zip(self.face_down, self.face_up, strict=True)):
            row += [card + DOWN for card in down] + up
            state[STARTS + column + 1] = len(row)
        row += [card + DOWN for card in self.stock]
        state[HIDDEN // 8 : SIZE] = 0
        state.view(np.uint8)[ROW : ROW + CARDS] = row + [GONE] * (CARDS - len(row))
        state[COMPLETED : COMPLETED + 4] = self.completed
        recount(state)

    def _check_deck(self, suits: int) -> None:
        piles = (*self.face_down, *self.face_up, self.stock)
        counts = Counter(card for pile in piles for card in pile)
        if max(counts, default=0) >= 52 or min(self.completed) < 0:
            raise ValueError("the position holds something that is not a card")
        wanted = [copies(suits, suit) for suit in range(4)]
        faults = [
            f"{held} of {name}, not {wanted[card & 3]}"
            for card, name in enumerate(NAMES)
            if (held := counts[card] + self.completed[card & 3]) != wanted[card & 3]
        ]
        if faults:
            raise ValueError(f"with its completed runs, the position has {'; '.join(faults[:6])}")

    def _check_piles(self) -> None:
        if len(self.stock) not in range(0, 51, 10):
            raise ValueError(f"the stock has {len(self.stock)} cards, not up to five rows of ten")
        for column, (down, up) in enumerate(zip(self.face_down, self.face_up, strict=True), 1):
            if len(down) > DEALT_DOWN[column - 1]:
                raise ValueError(f"column {column} cannot have {len(down)} cards face down")
            if down and not up:
                raise ValueError(f"column {column} has a face-down card on top")
            if up and up[-13:] == list(range(up[-1] + 48, -1, -4)):
                raise ValueError(f"column {column} ends in a whole run, which would have left")


def check(state: Words) -> None:
    """Raise a ValueError that names the first thing wrong with a state's cards."""
    if not 0 <= state[MOVES] <= MOST_MOVES:
        raise ValueError(f"the state's count of moves, {state[MOVES]}, is out of range")
    written = state.copy()
    Position.of(state).write(written)
    if (state[STATUS] == WON) != (written[STATUS] == WON):
        raise ValueError("a game is won exactly when eight runs are complete")
    for word in np.flatnonzero(state[LINKS:] != written[LINKS:]):
        raise ValueError(f"word {LINKS + word} of the state disagrees with its cards' places")
