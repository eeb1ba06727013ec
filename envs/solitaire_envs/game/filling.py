"""Dealing a position's unknown cards at random, so that every valid filling is equally likely."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, islice
from typing import TYPE_CHECKING

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.cards import is_red
from solitaire_envs.game.positions import UNKNOWN, BoardForm, Choose, Piles, Stack

if TYPE_CHECKING:
    from solitaire_envs.game.rules import Game

_MOST_TRIES = 3000
_MOST_COMBINATIONS = 400_000  # enough for any four cards of 52


def deck_of(game: Game, form: BoardForm) -> Sequence[int]:
    return game.deck if form.deck is None else form.deck


def spare_cards(piles: Piles, deck: Sequence[int]) -> list[int]:
    """The cards that the UNKNOWN places hold between them, in order."""
    return sorted((Counter(deck) - Counter(piles.cards)).elements())


def fillings(
    game: Game, form: BoardForm, piles: Piles, rng: np.random.Generator, *, trusted: bool = False
) -> Iterator[tuple[list[int], Words]]:
    """Without end: `piles.cards` with none UNKNOWN, and the valid state that they make.

    `trusted` piles come from a valid state, and have no unknown card in a face-up run.
    """
    spare, stacks = spare_cards(piles, deck_of(game, form)), form.stacks(piles)
    lines = list(form.lines.values())
    choosers = [
        (_foundations if line.tops else line.choose) if UNKNOWN in stack.cards else None
        for line, stack in zip(lines, stacks, strict=True)
    ]
    # The rules may forbid a card where it lies face up, but never where it lies face down.
    may_fail = not trusted and any(
        UNKNOWN in stack.up and line.hides != "last"
        for line, stack in zip(lines, stacks, strict=True)
    )
    shape = form.piles(
        [Stack(s.cards) if line.tops else s for line, s in zip(lines, stacks, strict=True)],
        piles.counts,
    )
    failures, cause = 0, "no way of dealing the unknown cards fits the rules"
    while failures < (_MOST_TRIES if may_fail or any(choosers) else 1):
        failures += 1
        if (cards := _dealt(stacks, choosers, spare, rng)) is None:
            continue
        state = game.blank_state()
        try:
            game.place_piles(shape.with_cards(cards), state)
            if may_fail or not trusted:
                game.check_state(state)
        except ValueError as error:
            cause = str(error)
            continue
        failures, trusted = 0, True
        yield cards, state
    raise ValueError(cause)


def _dealt(
    stacks: list[Stack], choosers: list[Choose | None], spare: list[int], rng: np.random.Generator
) -> list[int] | None:
    """None if two piles chose the same card, or one chose a card that lies elsewhere."""
    cards, left = list[int](), spare.copy()
    for stack, choose in zip(stacks, choosers, strict=True):
        chosen = choose(stack, spare, rng) if choose else stack.cards
        for old, new in zip(stack.cards, chosen, strict=True) if choose else ():
            if new != old:
                if new not in left:
                    return None
                left.remove(new)
        cards += chosen
    rest = iter(rng.permutation(left).tolist())
    return [next(rest) if card == UNKNOWN else card for card in cards]


def alternating_from(depth: int) -> Choose:
    """For a column whose face-up cards, from `depth` on, build down in alternating colours."""

    def choose(stack: Stack, spare: list[int], rng: np.random.Generator) -> list[int]:
        cards, run = list(stack.cards), range(stack.hidden + depth, len(stack.cards))
        if len(run) < 2:
            return cards
        anchor = next((at for at in run if cards[at] != UNKNOWN), run[0])
        # After a random first card, the choice must not narrow, or some runs would be likelier.
        pool: Sequence[int] = range(52) if cards[anchor] == UNKNOWN else spare
        if cards[anchor] == UNKNOWN:
            cards[anchor] = spare[rng.integers(len(spare))]
        for at in run:
            rank, red = (
                cards[anchor] // 4 + anchor - at,
                is_red(cards[anchor]) ^ ((anchor - at) % 2),
            )
            fits = [card for card in pool if card // 4 == rank and is_red(card) == red]
            if cards[at] == UNKNOWN and fits:
                cards[at] = fits[rng.integers(len(fits))]
        return cards

    return choose


def _foundations(stack: Stack, spare: list[int], rng: np.random.Generator) -> list[int]:
    """The stack has a hidden place for each covered card, and then the top cards."""
    choices = _foundation_choices(tuple(stack.down), tuple(stack.up), tuple(spare))
    if not choices:
        raise ValueError("no cards in place of the foundations' ?? account for the missing cards")
    return choices[rng.integers(len(choices))]


@functools.lru_cache(16)
def _foundation_choices(
    covered: tuple[int, ...], tops: tuple[int, ...], spare: tuple[int, ...]
) -> list[list[int]]:
    named, count = [top for top in tops if top != UNKNOWN], tops.count(UNKNOWN)
    size = len(covered) - sum(top // 4 for top in named)  # the cards under the unknown tops
    able = sorted({top for top in spare if size - 12 * (count - 1) <= top // 4 <= size})
    choices = []
    for chosen in islice(combinations_with_replacement(able, count), _MOST_COMBINATIONS):
        if sum(top // 4 for top in chosen) != size:
            continue
        under = Counter(card for top in (*named, *chosen) for card in range(top & 3, top, 4))
        under -= Counter(covered)
        if under.total() == covered.count(UNKNOWN) and under + Counter(chosen) <= Counter(spare):
            rest = iter([*under.elements(), *chosen])
            choices.append([next(rest) if c == UNKNOWN else c for c in (*covered, *tops)])
    return choices
