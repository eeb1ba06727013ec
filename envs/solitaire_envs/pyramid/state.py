"""Pyramid's state: 63 int64 words.

    0      format          1      status
    2-4    options: passes (0 for unlimited), clear all, thoughtful
    5      passes left, counting this one (0 for unlimited)
    6      the set of cards that have left    7    the set of places that hold a card
    8-10   sizes of the talon, of the waste, and of the unseen end of the stock
    11-38  the card at each place, row by row from the apex
    39-62  the talon: the waste from its bottom, then the stock in the order drawn

Unused places hold 0, so equal positions have equal states.
"""

from dataclasses import dataclass

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES, RANKS
from solitaire_envs.game import PLAYING, STATUS, WON

VERSION = 1
PASSES, CLEAR_ALL, THOUGHTFUL, PASSES_LEFT, FOUNDATION, PLACES = range(2, 8)
TALON_SIZE, WASTE_SIZE, UNSEEN = range(8, 11)
PYRAMID, TALON, SIZE = 11, 39, 63
MOST_PASSES = 255
ROW_OF = tuple(row for row in range(7) for _ in range(row + 1))


def first_place(row: int) -> int:
    return row * (row + 1) // 2


def resting_on(place: int) -> tuple[int, ...]:
    """The two places that cover a place, or none for the last row."""
    row = ROW_OF[place]
    return (place + row + 1, place + row + 2) if row < 6 else ()


@dataclass
class Position:
    """A state as lists of cards. The waste runs from the bottom, the stock in the order drawn."""

    pyramid: list[int | None]
    """None where the card has left."""
    waste: list[int]
    stock: list[int]
    foundation: list[int]
    unseen_stock: int
    passes_left: int

    @classmethod
    def of(cls, state: Words) -> "Position":
        words = state.tolist()
        talon = words[TALON : TALON + words[TALON_SIZE]]
        return cls(
            [
                words[PYRAMID + place] if (words[PLACES] >> place) & 1 else None
                for place in range(28)
            ],
            talon[: words[WASTE_SIZE]],
            talon[words[WASTE_SIZE] :],
            [card for card in range(52) if (words[FOUNDATION] >> card) & 1],
            words[UNSEEN],
            words[PASSES_LEFT],
        )

    def is_won(self, clear_all: bool) -> bool:
        return self.pyramid == [None] * 28 and not (clear_all and self.waste + self.stock)

    def write(self, state: Words) -> None:
        """Overwrite all of `state` but its format and options. The result is not validated."""
        talon = self.waste + self.stock
        if len(talon) > 24:
            raise ValueError(f"the stock and waste hold {len(talon)} cards, and 24 is the most")
        state[PASSES_LEFT:] = 0
        state[STATUS] = WON if self.is_won(state[CLEAR_ALL]) else PLAYING
        state[PASSES_LEFT] = self.passes_left
        state[FOUNDATION] = sum(1 << card for card in set(self.foundation))
        state[TALON_SIZE : UNSEEN + 1] = len(talon), len(self.waste), self.unseen_stock
        state[TALON : TALON + len(talon)] = talon
        for place, card in enumerate(self.pyramid):
            if card is not None:
                state[PLACES] |= 1 << place
                state[PYRAMID + place] = card


def check(state: Words) -> None:
    """Raise a ValueError that names the first thing wrong with a state."""
    _check_ranges(state.tolist())
    position = Position.of(state)
    cards = [*position.pyramid, *position.waste, *position.stock, *position.foundation]
    for card in range(52):
        if cards.count(card) != 1:
            raise ValueError(
                f"a state holds each card once, not {cards.count(card)} of {NAMES[card]}"
            )
    for place in range(21):
        for cover in (position.pyramid[other] for other in resting_on(place)):
            if position.pyramid[place] is None and cover is not None:
                raise ValueError(
                    f"{NAMES[cover]} rests on a gap in row {ROW_OF[place] + 1}, "
                    "but a covered card cannot leave"
                )
    left = [card // 4 for card in position.foundation]
    for low in range(6):
        if left.count(low) != left.count(11 - low):
            raise ValueError(
                f"ranks {RANKS[low]} and {RANKS[11 - low]} leave in pairs, "
                f"but {left.count(low)} and {left.count(11 - low)} of them are gone"
            )
    if (state[STATUS] == WON) != position.is_won(state[CLEAR_ALL]):
        raise ValueError("a game is won exactly when no card is left to clear")


def _check_ranges(words: list[int]) -> None:
    under_top = max(words[TALON_SIZE] - words[WASTE_SIZE] - 1, 0)
    limits = [
        ("the count of passes left", PASSES_LEFT, min(words[PASSES], 1), words[PASSES]),
        ("the set of cards that have left", FOUNDATION, 0, 2**52 - 1),
        ("the set of places", PLACES, 0, 2**28 - 1),
        ("the talon's size", TALON_SIZE, 0, 24),
        ("the waste's size", WASTE_SIZE, 0, words[TALON_SIZE]),
        ("the count of unseen stock cards", UNSEEN, 0, 0 if words[THOUGHTFUL] else under_top),
        *(("a card", at, 0, 51) for at in range(PYRAMID, SIZE)),
    ]
    for name, at, low, high in limits:
        if not low <= words[at] <= high:
            raise ValueError(f"{name} (word {at} of the state) is {words[at]}, not {low} to {high}")
