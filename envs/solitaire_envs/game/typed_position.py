"""A game that goes on from a position's text, in which any card may be unknown.

The state holds a random *stand-in* for each unknown card. Every card has a *number*, its place in
the text, by which it is followed from pile to pile. When a move turns an unknown card, the player
names it: the text's place is filled in, the stand-ins are dealt again and the moves are replayed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from solitaire_envs.arrays import Bools, Words
from solitaire_envs.cards import NAMES, card_id
from solitaire_envs.deals.decks import split_cards
from solitaire_envs.game import LOST, STATUS, Game
from solitaire_envs.game.filling import deck_of, fillings, spare_cards
from solitaire_envs.game.knowledge import Knowledge, Turned, has_no_move
from solitaire_envs.game.position_text import read_piles
from solitaire_envs.game.positions import UNKNOWN, Board, BoardForm, Piles, Stack, board_of
from solitaire_envs.game.tracking import (
    STRIP,
    Place,
    Spot,
    follow,
    place_text,
    placed_cards,
    places_of,
    spots_of,
)
from solitaire_envs.render.scene import BACK, Card, Label, Scene

NAMING, AT_RANDOM = "=", "?"
# How many fillings must agree on a label's text, that a move is legal, and that none is left.
_SURE_OF_A_LABEL, _SURE_OF_A_MOVE, _SURE_OF_THE_END = 12, 48, 600
_MOST_REDEALS = 20


def read_position(game: Game, text: str | Board, seed: int | None = 0) -> Knowledge:
    """What a position's text tells. `seed` deals the stand-ins, as in `Game.position_state`."""
    state, form = game.position_state(text, seed), game.board_form
    if form is None:
        return Knowledge(game, state)
    start = read_piles(str(text), form, deck_of(game, form))
    for line in form.others:
        if line.hides == "last":  # agents can be told of the known cards at the front of a stock
            stock = list(start.named[line.name].cards)
            start.named[line.name] = Stack(stock, len(stock) - [*stock, UNKNOWN].index(UNKNOWN))
    cards, state = next(fillings(game, form, start, np.random.default_rng(seed)))
    numbered = start.with_cards(card if card < 0 else n for n, card in enumerate(cards))
    return TypedPosition(game, state, form=form, start=start, cards=cards, before=numbered)


@dataclass(frozen=True, eq=False, kw_only=True)
class TypedPosition(Knowledge):
    """Beside moves, `after` takes "=7H 2C", which names the cards asked for; "?" is any card."""

    form: BoardForm
    start: Piles
    """The text's piles, with the cards that have been named since."""
    cards: list[int]
    """`start.cards`, with the stand-ins."""
    before: Piles
    """The numbers of the cards in each pile, before the last move."""
    tops_before: frozenset[int] = field(default_factory=frozenset)
    trials: list[list[int]] = field(default_factory=list)
    """Other fillings of `start`, made when first needed, which show what depends on a stand-in."""

    @cached_property
    def _unknown(self) -> set[int]:
        return {number for number, card in enumerate(self.start.cards) if card == UNKNOWN}

    @cached_property
    def _numbered(self) -> Piles:
        """The state's piles, with each card's number in its place."""
        piles = self.game.piles_of(self.state)
        stacks = follow(self.form, self.before, piles, self.cards)
        return self.form.piles(stacks, piles.counts)

    def _places(self, piles: Piles) -> dict[int, Place]:
        return places_of(self.form, piles, self._unknown)

    @cached_property
    def _scene(self) -> Scene:
        return super().scene()

    @cached_property
    def _in_view(self) -> dict[int, list[Spot]]:
        """Where the scene shows each stand-in that it does show."""
        if not self._unknown:
            return {}
        return spots_of(self.form, self._scene, self._places(self._numbered), self.cards)

    @cached_property
    def _turned(self) -> list[int]:
        """The unknown cards that the last move uncovered or brought into view."""
        if not self.actions:
            return []
        now, before = self._places(self._numbered), self._places(self.before)
        moved, uncovered = [], []
        for number in sorted(now):
            spot = self._in_view.get(number, [Spot(STRIP, 0, False)])[0]
            line = now[number][0]
            if line != before[number][0] and (spot.pile != STRIP or self.form.lines[line].tops):
                moved.append(number)
            elif spot.is_top and number not in self.tops_before:
                uncovered.append(number)
        return moved + uncovered

    @property
    def _asked(self) -> list[int]:
        by_depth = sorted(self._in_view, key=lambda n: (not self._in_view[n][0].is_top, n))
        return [] if self.is_over else self._turned or by_depth

    @property
    def question(self) -> Turned | None:
        if not self._asked:
            return None
        places, stacks = self._places(self._numbered), self.form.stacks(self._numbered)
        sizes = {
            name: len(stack.cards) for name, stack in zip(self.form.lines, stacks, strict=True)
        }
        names = [place_text(self.form, places[number], sizes) for number in self._asked]
        return Turned(names, [NAMES[card] for card in self.unnamed], bool(self._turned))

    @property
    def unnamed(self) -> list[int]:
        return spare_cards(self.start, deck_of(self.game, self.form))

    @property
    def forgotten(self) -> frozenset[int]:
        unknown = {self.cards[number] for number in self._unknown - self._in_view.keys()}
        return frozenset(unknown & placed_cards(self.game, self.form, self._filled(self.cards)))

    @property
    def knows_face_down_cards(self) -> bool:
        named = self._filled(self.start.cards)
        return not self.game.shows_hidden_cards and any(
            card >= 0
            for line, stack in zip(self.form.lines.values(), self.form.stacks(named), strict=True)
            for card in stack.cards[:: -1 if line.hides == "last" else 1][: stack.hidden]
        )

    @cached_property
    def mask(self) -> Bools:
        mask: Bools = self.game.observe(self.state)[1] & (not self.is_over and not self._turned)
        if mask.any() and self._in_view:
            if len(set(self.unnamed)) > 1:  # even if it is legal, the player cannot point to it
                mask[[a for a in np.flatnonzero(mask).tolist() if self._unseen_card_in(a)]] = False
            for state in self._trial_states():
                mask &= self.game.observe(state)[1]
        return mask

    def _trial_states(self) -> Iterator[Words]:
        if not self.trials:
            dealt = fillings(self.game, self.form, self.start, np.random.default_rng(0))
            self.trials[:] = [cards for cards, _ in islice(dealt, _SURE_OF_A_MOVE)]
        return map(self._state_with, self.trials)

    def scene(self) -> Scene:
        hidden = {spot[:2] for spots in self._in_view.values() for spot in spots}

        def masked(pile: int, cards: tuple[Card, ...]) -> tuple[Card, ...]:
            return tuple(BACK if (pile, at) in hidden else card for at, card in enumerate(cards))

        scene = self._scene
        piles = tuple(p._replace(cards=masked(n, p.cards)) for n, p in enumerate(scene.piles))
        scene = scene._replace(piles=piles, strip=masked(STRIP, scene.strip))
        return self._without_guesses(scene) if hidden else scene

    def _without_guesses(self, scene: Scene) -> Scene:
        """Without the totals that count a stand-in."""
        states = islice(self._trial_states(), _SURE_OF_A_LABEL)
        others = [self.game.scene(state, *self.actions[-1:]) for state in states]
        labels = [
            label if all(label in s.labels for s in others) else Label(label.x, label.y, "?")
            for label in scene.labels
        ]
        varies = [len(set(notes)) > 1 for notes in zip(*(s.notes for s in others), strict=False)]
        notes = [note for at, note in enumerate(scene.notes) if not any(varies[at : at + 1])]
        return scene._replace(labels=tuple(labels), notes=tuple(notes))

    def position_text(self) -> str:
        piles = self._filled(self.start.cards)
        for line in self.form.others:
            if line.tops:
                numbers = self._numbered.named[line.name].cards
                unnamed = {self.cards[n] & 3 for n in numbers if n in self._in_view}
                cards = [self.cards[n] for n in numbers if self.cards[n] & 3 not in unnamed]
                piles.named[line.name] = Stack(cards + [UNKNOWN] * len(unnamed))
        return str(board_of(self.form, piles, shows_hidden=True))

    def _filled(self, cards: list[int]) -> Piles:
        return self._numbered.with_cards(cards[n] if n >= 0 else n for n in self._numbered.cards)

    def conceal(self, text: str) -> str:
        for number in self._in_view:
            text = text.replace(NAMES[self.cards[number]], "the unknown card")
        return text

    @cached_property
    def _never_seen(self) -> list[str]:
        return [NAMES[card] for card in sorted(set(self.unnamed) - set(self.start.cards))]

    def _unseen_card_in(self, action: int) -> str | None:
        return next((c for c in self._never_seen if c in self.game.action_names[action]), None)

    def why_illegal(self, action: int) -> str:
        if self.is_over:
            return super().why_illegal(action)
        if self._turned:
            return "first say which card turned"
        if card := self._unseen_card_in(action):
            return f"{card} is not among the cards that you have seen"
        if self.game.observe(self.state)[1][action]:
            return "that depends on a card that you have not named"
        return self.conceal(super().why_illegal(action))

    def samples(self, rng: np.random.Generator) -> Iterator[Words]:
        for cards, state in fillings(self.game, self.form, self.start, rng):
            yield self._state_with(cards) if self.actions else state

    def _state_with(self, cards: list[int]) -> Words:
        state = self.game.blank_state()
        self.game.place_piles(self._filled(cards), state)
        return state

    def after(self, moves: Iterable[str]) -> Self:
        return super().after(moves)._ready_to_ask()

    def _after(self, move: str) -> Self:
        if move.startswith(NAMING):
            return self._after_naming(split_cards(move.removeprefix(NAMING)) or [""])
        known, action = self, self.game.action_id(move)
        # Links of release 0.2.0 name no cards: they play on with the stand-ins.
        if known._turned:
            known = known._accepting(known._turned)
        if not known.mask[action] and known.game.observe(known.state)[1][action]:
            known = known._accepting(known._in_view)
        name = self.game.action_names[action]
        if not known.mask[action]:
            raise ValueError(f"{name} is not legal: {known.why_illegal(action)}")
        state = known.state.copy()
        self.game.kernels.play(state, action)
        return replace(
            known,
            state=state,
            actions=(*known.actions, action),
            moves=(*known.moves, name),
            before=known._numbered,
            tops_before=frozenset(n for n, spots in known._in_view.items() if spots[0].is_top),
        )._ended()

    def _knowing(self, cards: list[int]) -> Self:
        return replace(self, start=self.start.with_cards(cards), trials=[])

    def _accepting(self, numbers: Iterable[int]) -> Self:
        cards = self.start.cards
        for number in numbers:
            cards[number] = self.cards[number]
        return self._knowing(cards)._ended()

    def _after_naming(self, words: list[str]) -> Self:
        known, said = self._ready_to_ask(), []
        for word in words:
            if not known._asked:
                raise ValueError(f"no card is waiting to be named {word[:20]}".rstrip())
            known = known._naming(known._asked[0], word)
            said.append(AT_RANDOM if word.startswith(AT_RANDOM) else NAMES[card_id(word)])
        return replace(known, moves=(*known.moves, NAMING + " ".join(said)))._ended()

    def _naming(self, number: int, word: str) -> Self:
        rng = np.random.default_rng([len(self.actions), len(self._unknown)])
        if word in (AT_RANDOM, 2 * AT_RANDOM):
            card = next(fillings(self.game, self.form, self.start, rng))[0][number]
        elif (card := card_id(word)) not in self.unnamed:
            raise ValueError(f"it cannot be {NAMES[card]}, which is not among the unknown cards")
        cards = self.start.cards
        cards[number] = card
        try:
            return self._knowing(cards)._redealt(rng)._ready_to_ask()
        except ValueError as error:
            raise ValueError(f"it cannot be {NAMES[card]}: {error}") from None

    def _redealt(self, rng: np.random.Generator) -> Self:
        cards, state = next(fillings(self.game, self.form, self.start, rng))
        for action in self.actions:
            self.game.kernels.play(state, action)
        return replace(self, cards=cards, state=state)

    def _ready_to_ask(self) -> Self:
        """With other stand-ins, if the last move has carried one out of sight to a foundation."""
        known = self
        for seed in range(_MOST_REDEALS):
            if known._in_view.keys() >= set(known._turned):
                return known
            known = self._redealt(np.random.default_rng(seed))
        return self

    def _ended(self) -> Self:
        if not self.actions or self.is_over or not self.is_stuck():
            return self
        state = self.state.copy()
        state[STATUS] = LOST
        return replace(self, state=state)

    def is_stuck(self) -> bool:
        if not super().is_stuck() or self._turned:
            return False
        if not self._unknown or not has_no_move(self.game, self._state_with(self.cards)):
            return True  # in the second case, by the rule against repeating positions
        samples = islice(self.samples(np.random.default_rng(0)), _SURE_OF_THE_END)
        return all(has_no_move(self.game, state) for state in samples)
