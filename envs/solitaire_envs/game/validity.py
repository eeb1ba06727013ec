"""Checking many states in compiled code, and the parts from which games build `is_valid`."""

import functools
from collections.abc import Callable
from typing import Any

from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, specialise
from solitaire_envs.compiled.word_runs import overlapping, set_of
from solitaire_envs.game.kernels import FORMAT, LOST, PLAYING, STATUS

is_valid: Any = None  # bound by `specialise`


@inlined
def differ(state: Words, blank: Words, first: int, stop: int) -> bool:
    """Whether a state and a blank one differ in any word from `first` up to `stop`."""
    changes = 0
    for word in range(first, stop):
        changes |= state[word] ^ blank[word]
    return changes != 0


@inlined
def cards_in(state: Words, at: int, room: int, filled: int) -> int:
    """The set of cards in those of `room` words (8 to 63) that the set `filled` names.

    It has bits beyond the deck's if one of them is no card, or if any other word is not 0.
    """
    cards = 0
    for skip in range(0, room, 8):
        first = min(skip, room - 8)
        chosen, used = filled >> first, overlapping(state, at + first, 8, -1)
        if (used & ~chosen) | overlapping(state, at + first, 8, ~63):
            return -1
        cards |= set_of(state, at + first, 8, chosen)
    return cards


def _count_valid(states: Words, blank: Words) -> int:
    for row in range(len(states)):
        state = states[row]
        if state[FORMAT] != blank[FORMAT] or not PLAYING <= state[STATUS] <= LOST:
            return row
        if not is_valid(state, blank):
            return row
    return len(states)


@functools.cache
def validator(is_valid: Any) -> Callable[[Words, Words], int]:
    """A kernel (states, blank) that counts the states before the first one that it doubts."""
    return specialise(_count_valid, is_valid=is_valid)
