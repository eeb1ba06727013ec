"""Following cards from pile to pile, and finding them in a scene.

A deck may have copies of a card, so each card goes by a *number*. `cards[number]` is its face.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from solitaire_envs.game import Game
from solitaire_envs.game.filling import deck_of
from solitaire_envs.game.positions import BoardForm, Piles, Stack
from solitaire_envs.render.scene import Scene

STRIP = -1
"""Stands for a scene's strip among its piles."""
Place = tuple[str, int]
"""The name of a line, and a depth in it."""


class Spot(NamedTuple):
    """A card's place in a scene."""

    pile: int
    depth: int
    is_top: bool


def places_of(form: BoardForm, numbered: Piles, numbers: Collection[int]) -> dict[int, Place]:
    return {
        number: (name, depth)
        for name, stack in zip(form.lines, form.stacks(numbered), strict=True)
        for depth, number in enumerate(stack.cards)
        if number in numbers
    }


def place_text(form: BoardForm, place: Place, sizes: dict[str, int]) -> str:
    """Such as "column 3" for its top card, "waste, card 2 from the top" or "row 7, card 1"."""
    name, depth = place
    line = form.lines[name]
    if line.marks:
        return f"{name}, card {depth + 1}"
    above = depth if line.hides == "last" else sizes[name] - 1 - depth
    return f"{name}, card {above + 1} from the top" if above and not line.tops else name


def spots_of(
    form: BoardForm, scene: Scene, places: dict[int, Place], cards: list[int]
) -> dict[int, list[Spot]]:
    """Where the scene shows those cards of `places` that it does show; the strip comes last."""
    rows = [(n, pile.name, pile.cards) for n, pile in enumerate(scene.piles)]
    shown, copies = defaultdict[int | None, list[tuple[Place, Spot]]](list), Counter(cards)
    for pile, name, row in (*rows, (STRIP, form.rest, scene.strip)):
        for depth, card in enumerate(row):
            is_top = pile != STRIP and depth == len(row) - 1
            shown[card.face].append(((name, depth), Spot(pile, depth, is_top)))
    found = {
        number: [s for at, s in shown[cards[number]] if copies[cards[number]] == 1 or at == place]
        for number, place in places.items()
    }
    return {number: spots for number, spots in found.items() if spots}


def placed_cards(game: Game, form: BoardForm, piles: Piles) -> set[int]:
    """The cards outside the foundations that an observation places, in a deck without copies."""
    cards, deck = set[int](), deck_of(game, form)
    if len(set(deck)) < len(deck) or game.shows_hidden_cards:
        return cards
    for line, stack in zip(form.lines.values(), form.stacks(piles), strict=True):
        shown = stack.up if line.hides != "last" else stack.cards[: len(stack.up)]
        cards.update(() if line.tops else shown)
    return cards


def follow(form: BoardForm, before: Piles, now: Piles, cards: list[int]) -> list[Stack]:
    """The stacks of `now` as numbers. Copies of a card arrive in the order in which they left."""
    left, kept = defaultdict[int, list[int]](list), []
    for line, old, new in zip(form.lines.values(), *map(form.stacks, (before, now)), strict=True):
        step = -1 if line.hides == "last" else 1  # a stock is taken from its front
        numbers, faces = list(old.cards[::step]), new.cards[::step]
        same = 0
        for number, face in zip(numbers, faces, strict=False):
            if face != (cards[number] if number >= 0 else number):
                break
            same += 1
        for number in numbers[same:][::step]:
            left[cards[number] if number >= 0 else number].append(number)
        kept.append((step, numbers[:same], faces[same:], new.hidden))
    return [
        Stack([*same, *(left[f].pop(0) if f >= 0 else f for f in arrived)][::step], hidden)
        for step, same, arrived, hidden in kept
    ]
