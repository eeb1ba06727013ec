"""Moves as gestures on the table, worked out from their texts and the scene alone.

A move's text is a word (`draw`), `SOURCE>TARGET`, `SOURCE>TARGET:COUNT`, or a pair `CARD+CARD`.
Each part is a card in view or a pile's code. Any other move has no gesture, and gets a button.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from solitaire_envs.cards import NAMES
from solitaire_envs.game.wording import MoveParts
from solitaire_envs.render.page import piles_of
from solitaire_envs.render.scene import Pile, Scene

CELL = "C"
"""The code of a pile that holds one card."""


class Spot(NamedTuple):
    """A card on the table, or with index 0, an empty place."""

    pile: int
    card: int


class _Reading(NamedTuple):
    """One way to make a move by hand."""

    start: str
    end: str = ""
    cards: int = 0


class Gesture(msgspec.Struct, frozen=True):
    move: str
    source: Spot
    targets: list[Spot]
    """Where it may be dropped, the likeliest first. A move of one word has none."""
    instant: bool
    """No other move of the game starts here, so one tap is enough."""
    from_hand: bool
    """It plays whatever card tops its pile, so a tap on the target is enough."""


class Gestures:
    def __init__(self, scene: Scene, all_moves: tuple[str, ...]) -> None:
        self._piles = piles_of(scene)
        self._cards: dict[str, list[Spot]] = defaultdict(list)
        self._places: dict[str, list[Spot]] = defaultdict(list)
        for number, pile in enumerate(self._piles):
            self._places[pile.code].append(Spot(number, max(0, len(pile.cards) - 1)))
            for index, card in enumerate(pile.cards):
                if card.face is not None:
                    self._cards[NAMES[card.face]].append(Spot(number, index))
        self._readings, self._starts = _read_all(all_moves)

    @property
    def all_instant(self) -> bool:
        """Whether every move of the game is made by one tap."""
        return set(self._starts.values()) == {1}

    def of(self, move: str) -> Iterator[Gesture]:
        for start, end, count in self._readings[move]:
            targets = self._targets(start, end)
            for pile, top in self._cards.get(start) or self._places.get(start) or []:
                source = Spot(pile, top - max(0, count - 1))
                if source.card >= 0 and (targets or not end):
                    from_hand = bool(end) and not count and start not in self._cards
                    yield Gesture(move, source, targets, self._starts[start] == 1, from_hand)

    def meant(self, source: Spot, target: int | None) -> list[str]:
        """The moves, legal or not, that take `source` to the pile `target`, or else anywhere."""
        gestures = [g for move in self._readings for g in self.of(move) if _starts_at(g, source)]
        if target is None:
            return [gesture.move for gesture in gestures]
        heights = {g.move: spot.card for g in gestures for spot in g.targets if spot.pile == target}
        return sorted(heights, key=heights.__getitem__, reverse=True)

    def pile(self, spot: Spot) -> Pile:
        if not 0 <= spot.pile < len(self._piles):
            raise ValueError(f"the table has no pile {spot.pile}")
        pile = self._piles[spot.pile]
        if not 0 <= spot.card < max(1, len(pile.cards)):
            raise ValueError(f"pile {spot.pile} has no card {spot.card}")
        return pile

    def _targets(self, start: str, end: str) -> list[Spot]:
        if not end:
            return []

        def unlikeliness(spot: Spot) -> tuple[bool, bool]:
            pile = self._piles[spot.pile]
            return pile.hint != start[-1], bool(pile.cards)

        places = sorted(self._places.get(end, ()), key=unlikeliness)
        if end == CELL:
            places = [spot for spot in places if not self._piles[spot.pile].cards] or places
        return self._cards.get(end) or places


def _starts_at(gesture: Gesture, spot: Spot) -> bool:
    """A move of one word is made on any card of its pile."""
    return gesture.source == spot if gesture.targets else gesture.source.pile == spot.pile


@functools.lru_cache(64)
def _read_all(moves: tuple[str, ...]) -> tuple[dict[str, list[_Reading]], Counter[str]]:
    """Each move's readings, and how many readings begin with each word."""
    readings = {move: _read(move) for move in moves}
    return readings, Counter(reading.start for each in readings.values() for reading in each)


def _read(move: str) -> list[_Reading]:
    start, sign, end, count = MoveParts.of(move)
    if sign == "+":
        return [_Reading(start, end), _Reading(end, start)]
    return [_Reading(start, end, count)]
