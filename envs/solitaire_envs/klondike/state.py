"""Klondike's state: 71 int64 words.

    0      format          1      status
    2-5    options: draw, passes (0 for unlimited), forward, thoughtful
    6      turn-overs so far                  7    standard score
    8      the set of cards on the foundations
    9-11   sizes of the talon, of the waste, and of the unseen end of the stock
    12-18  each column's set of face-up cards: a run's order follows from its ranks
    19-25  each column's count of face-down cards
    26-49  the talon: the waste from its bottom, then the stock in the order drawn
    50-70  face-down cards, deepest first; column c has room for c of them

Unused places hold 0, so equal positions have equal states.
"""

from dataclasses import dataclass
from itertools import pairwise

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES, is_red
from solitaire_envs.game import STATUS, WON

VERSION = 1
DRAW_COUNT, PASSES, FORWARD, THOUGHTFUL, TURNOVERS, SCORE, FOUNDATION = range(2, 9)
TALON_SIZE, WASTE_SIZE, UNSEEN = range(9, 12)
RUNS, DOWN_COUNTS, TALON, DOWN_CARDS, SIZE = 12, 19, 26, 50, 71
DOWN_AT = tuple(DOWN_CARDS + column * (column - 1) // 2 for column in range(7))

LARGEST_COUNTER = 2**40


@dataclass
class Position:
    """A state as lists of cards. Piles run from the bottom, and the stock in the order drawn."""

    face_down: list[list[int]]
    face_up: list[list[int]]
    foundation: list[int]
    waste: list[int]
    stock: list[int]
    unseen_stock: int = 0
    turnovers: int = 0
    score: int = 0

    @classmethod
    def of(cls, state: Words) -> "Position":
        words = state.tolist()
        talon = words[TALON : TALON + words[TALON_SIZE]]
        return cls(
            [words[at : at + words[DOWN_COUNTS + column]] for column, at in enumerate(DOWN_AT)],
            [_members(run) for run in words[RUNS : RUNS + 7]],
            _members(words[FOUNDATION]),
            talon[: words[WASTE_SIZE]],
            talon[words[WASTE_SIZE] :],
            words[UNSEEN],
            words[TURNOVERS],
            words[SCORE],
        )

    def write(self, state: Words) -> None:
        """Overwrite all of `state` but its format and options. The result is not validated."""
        talon = self.waste + self.stock
        if len(talon) > 24:
            raise ValueError(f"the stock and waste hold {len(talon)} cards, and 24 is the most")
        state[TURNOVERS:] = 0
        state[STATUS] = WON if len(self.foundation) == 52 else 0
        state[TURNOVERS], state[SCORE] = self.turnovers, self.score
        state[FOUNDATION] = _set_of(self.foundation)
        state[TALON_SIZE : UNSEEN + 1] = len(talon), len(self.waste), self.unseen_stock
        state[TALON : TALON + len(talon)] = talon
        for column, (down, up) in enumerate(zip(self.face_down, self.face_up, strict=True)):
            if len(down) > column:
                raise ValueError(f"column {column + 1} cannot have {len(down)} cards face down")
            state[RUNS + column], state[DOWN_COUNTS + column] = _set_of(up), len(down)
            state[DOWN_AT[column] : DOWN_AT[column] + len(down)] = down


def _members(cards: int) -> list[int]:
    """The cards of a set, highest first."""
    members = []
    while cards:
        members.append(cards.bit_length() - 1)
        cards ^= 1 << members[-1]
    return members


def _set_of(cards: list[int]) -> int:
    return sum(1 << card for card in set(cards))


def check(state: Words) -> None:
    """Raise a ValueError that names the first thing wrong with a state."""
    words = state.tolist()
    _check_ranges(words)
    position = Position.of(state)
    piles = [*position.face_down, *position.face_up, position.foundation]
    cards = sorted(card for pile in [*piles, position.waste, position.stock] for card in pile)
    if cards != list(range(52)):
        card = next(card for card in range(52) if cards.count(card) != 1 or card == 51)
        raise ValueError(
            f"a state holds each card once, but this has {len(cards)} cards "
            f"and {cards.count(card)} of {NAMES[card]}"
        )
    if (words[FOUNDATION] >> 4) & ~words[FOUNDATION]:
        raise ValueError("a foundation has a gap in it")
    check_runs(position.face_down, position.face_up)
    if (words[STATUS] == WON) != (len(position.foundation) == 52):
        raise ValueError("a game is won exactly when all 52 cards are on the foundations")


def check_runs(face_down: list[list[int]], face_up: list[list[int]]) -> None:
    for column, (down, up) in enumerate(zip(face_down, face_up, strict=True), 1):
        if down and not up:
            raise ValueError(f"column {column} has a face-down card on top")
        for under, over in pairwise(up):
            if under // 4 != over // 4 + 1 or is_red(under) == is_red(over):
                raise ValueError(f"in column {column}, {NAMES[over]} cannot lie on {NAMES[under]}")


def _check_ranges(words: list[int]) -> None:
    stock = words[TALON_SIZE] - words[WASTE_SIZE]
    all_seen = words[THOUGHTFUL] or words[TURNOVERS] or (words[FORWARD] and not words[PASSES])
    limits = [
        ("the talon's size", TALON_SIZE, 24),
        ("the waste's size", WASTE_SIZE, words[TALON_SIZE]),
        ("the count of unseen stock cards", UNSEEN, 0 if all_seen else stock),
        ("the count of turn-overs", TURNOVERS, (words[PASSES] or LARGEST_COUNTER) - 1),
        ("the score", SCORE, LARGEST_COUNTER),
        *((f"column {c + 1}'s face-down count", DOWN_COUNTS + c, c) for c in range(7)),
        *(("a set of cards", at, 2**52 - 1) for at in (FOUNDATION, *range(RUNS, RUNS + 7))),
        *(("a card", at, 51) for at in range(TALON, SIZE)),
    ]
    for name, at, most in limits:
        if not 0 <= words[at] <= most:
            raise ValueError(f"{name} (word {at} of the state) is {words[at]}, not 0 to {most}")
