"""The quiet moves since the last progress, which work like chess's repetition rules.

A game describes each move by its *change*: `PROGRESS` if it cannot be undone, or else the
exclusive or of the `mark`s of what it takes away and what it adds. Moves that lead back to a
position have changes that cancel, so no position needs to be stored, and no hidden card is read.

A state that uses this starts with format, status, `PATIENCE` (0 under table moves) and `QUIET`. Its
last `patience` words, from the end, are the changes that would lead back to each earlier position.
They are read eight at a time, so at least seven words must come before them.
"""

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined
from solitaire_envs.compiled.word_runs import equal_to
from solitaire_envs.deals.shuffling import outputs, splitmix

PATIENCE, QUIET, FIRST_FREE_WORD = 2, 3, 4
PROGRESS = 0
_MARKS = 1 << 62


@inlined
def mark(fact: int) -> int:
    """A word that looks random, for a number that stands for a fact about a position."""
    return splitmix(0, fact, _MARKS)


def marks(facts: Words) -> Words:
    """`mark` for an array, with nothing to compile."""
    return np.array(outputs(0, facts) % np.uint64(_MARKS), np.int64)


@inlined
def allows(state: Words, change: int) -> bool:
    """Whether forward moves allow a move with this change. They allow all while `QUIET` is 0."""
    repeats = 0
    for skip in range(0, state[QUIET], 8):
        equal = equal_to(state, len(state) - 8 - skip, 8, change)
        repeats |= equal >> max(0, skip + 8 - state[QUIET])
    return bool((change == PROGRESS) | ((state[QUIET] < state[PATIENCE]) & (repeats == 0)))


@inlined
def forget(state: Words) -> None:
    for earlier in range(state[QUIET]):
        state[len(state) - 1 - earlier] = 0
    state[QUIET] = 0


@inlined
def record(state: Words, change: int) -> None:
    """Note a forward move that `allows` has passed."""
    if change == PROGRESS:
        forget(state)
        return
    state[QUIET] += 1
    for earlier in range(state[QUIET]):
        state[len(state) - 1 - earlier] ^= change


def refusal(state: Words) -> str:
    """Why forward moves mask a move that the table would allow."""
    if state[QUIET] >= state[PATIENCE]:
        return f"after {state[QUIET]} moves without progress, the next one must make some"
    return "it would repeat a position since the last progress"
