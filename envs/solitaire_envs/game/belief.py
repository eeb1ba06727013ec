"""What to show an agent that must not learn the cards which its player has forgotten.

An observation places every card that has ever been face up, such as those deep in the waste. If
the player does not know them, an agent that saw the true ones could work out the stock.
"""

from collections.abc import Iterable

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.game.filling import fillings
from solitaire_envs.game.positions import UNKNOWN
from solitaire_envs.game.rules import Game
from solitaire_envs.game.tracking import placed_cards


class Belief:
    """Follows one game, in a deck without copies, with stand-ins for the cards not yet seen."""

    state: Words

    def __init__(
        self, game: Game, truth: Words, unknown: Iterable[int], rng: np.random.Generator
    ) -> None:
        form = game.board_form
        assert form
        self._game, self._form, self._rng, self._unknown = game, form, rng, set(unknown)
        piles = game.piles_of(truth)
        for line in form.others:
            self._unknown -= set(piles.named[line.name].cards if line.tops else ())
        self._look(truth)
        self._deal(truth)

    def follow(self, truth: Words, action: int) -> None:
        """`truth` is the state after `action`."""
        if self.state is truth:
            return
        if self._look(truth):
            self._deal(truth)
        else:
            self._game.kernels.play(self.state, action)

    def _look(self, truth: Words) -> bool:
        """Learn the cards in view, and say whether any was new."""
        scene, before = self._game.scene(truth), len(self._unknown)
        for cards in (scene.strip, *(pile.cards for pile in scene.piles)):
            self._unknown.difference_update([card.face for card in cards])
        return len(self._unknown) < before

    def _deal(self, truth: Words) -> None:
        game, piles, unknown = self._game, self._game.piles_of(truth), self._unknown
        if unknown & placed_cards(game, self._form, piles):
            blanked = piles.with_cards(UNKNOWN if c in unknown else c for c in piles.cards)
            self.state = next(fillings(game, self._form, blanked, self._rng, trusted=True))[1]
        else:
            self.state = truth  # its observations tell nothing that the player does not know
