"""The compiled functions that a game supplies, and the words with which every state starts."""

from collections.abc import Callable
from typing import NamedTuple

from solitaire_envs.arrays import Bools, Bytes, Words

# Every state is a flat int64 array that starts with these two words.
FORMAT, STATUS = 0, 1
PLAYING, WON, LOST = 0, 1, 2
WIN_REWARD = -1  # any other reward is the index of the score whose change it pays


class Kernels(NamedTuple):
    """A game's rules. They trust their arguments."""

    start: Callable[[Words, Bytes], None]
    """(state, deck): deal the deck, keeping the state's format and options."""

    play: Callable[[Words, int], None]
    """(state, action): make a move that the mask allows, and set the status if that ends it."""

    observe: Callable[[Words, Bytes, Bools], bool]
    """(state, observation, mask): overwrite both, and say whether no move is left."""

    score: Callable[[Words, int], float]
    """(state, index): the score of that index in `score_names`."""


class Planning(NamedTuple):
    """Optional kernels that make searching, solving and sampling fast. They trust their states."""

    legal: Callable[[Words, Words], int]
    """(state, actions): list the mask's actions in rising order, and count them. The count is 0
    where `observe` would say that no move is left. `actions` has room for every action."""

    key: Callable[[Words, Words], None]
    """(state, out): write `key_size` words. Under table rules, positions that can arise from one
    position share a key only if both can be won or neither can."""

    key_size: int

    unpack: Callable[[Bytes, Words], bool]
    """(observation, state): set a blank state to what the observation shows, with the unseen cards
    in a fixed order. Safe on any bytes; says whether the state is then a valid one."""

    resample: Callable[[Words, int], None]
    """(state, seed): shuffle the unseen cards uniformly among their places."""

    unseen: Callable[[Words], int]
    """(state): how many cards the observation does not place."""
    expand: Callable[[Words, int, Words], int] | None = None
    """(state, action, out): list a legal action's `table_moves`, 256 at most, and count them."""
