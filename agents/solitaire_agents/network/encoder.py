"""What a game supplies to the structured network."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

import numpy as np

from solitaire_envs.arrays import Bytes, Floats, Words

_MODULES = {
    "Klondike": "solitaire_agents.games.klondike.encoder",
    "Crossword": "solitaire_agents.games.crossword.encoder",
}


class Encoder(NamedTuple):
    """Turns observations into categorical features of moves, and dense features of items.

    Items are what the value is summed over: Klondike's cards, and Crossword's lines.
    """

    rows: int
    """The size of the embedding table. The position's own rows come first."""
    position_rows: int
    move_features: int
    position_features: int
    items: tuple[int, int]
    space: tuple[int, int]
    move_kernel: Callable[[Bytes, Words, Words, Words, Words], None]
    item_kernel: Callable[[Bytes, Words, Words, Floats], None]
    rare_rows: range = range(0)
    """A new network seldom tries the moves that have one of these features."""

    def encode_moves(self, observations: Bytes, owners: Words, actions: Words) -> Words:
        """A row of embedding numbers for each action, made in `observations[owners]`."""
        out = np.empty((len(actions), self.move_features), np.int64)
        self.move_kernel(observations, owners, actions, np.zeros(self.space, np.int64), out)
        return out

    def encode_items(self, observations: Bytes) -> tuple[Words, Floats]:
        """Each position's embedding numbers, and its items' features."""
        positions = np.empty((len(observations), self.position_features), np.int64)
        items = np.zeros((len(observations), *self.items), np.float32)
        self.item_kernel(observations, np.zeros(self.space, np.int64), positions, items)
        return positions, items


def encoder_for(game: str) -> Encoder:
    """The encoder of the game whose class has this name."""
    if game not in _MODULES:
        raise ValueError(f"{game} has no structured network: train it with --policy mlp")
    encoder: Encoder = import_module(_MODULES[game]).ENCODER
    return encoder
