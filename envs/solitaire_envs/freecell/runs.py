"""The moves of one card by which a run moves on a table."""

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, highest, lowest
from solitaire_envs.freecell.actions import (
    FIRST_ACTIONS,
    STOP,
    TO_CELL,
    TO_EMPTY,
    TO_FIRST_PARENT,
    split,
)
from solitaire_envs.freecell.rules import column_of, play, run_of
from solitaire_envs.freecell.state import CELL_COUNT, CELLS

MOST_MOVES = 256


@inlined
def _onto(parent: int) -> int:
    return TO_FIRST_PARENT + ((parent >> 1) & 1)


@kernel
def expand(state: Words, action: int, out: Words) -> int:
    """Move a run by the free cells, and by as few empty columns as it can."""
    card, target = split(action)
    if action == STOP or (state[CELLS] >> card) & 1:
        out[0] = action
        return 1
    free, total = state[CELL_COUNT] - count(state[CELLS]), 0
    # Runs still to be moved, each with its target, are stacked at the end of `out`.
    top = len(out) - 1
    out[top] = (run_of(state, card, column_of(state, card)) << 3) | target
    while top < len(out):
        run, target, top = out[top] >> 3, out[top] & 7, top + 1
        if count(run) > free + 1:
            half, upper = free + 1, run
            while 2 * half < count(run):
                half *= 2
            for _ in range(half):
                upper ^= 1 << highest(upper)
            top -= 3
            out[top], out[top + 1] = (upper << 3) | TO_EMPTY, ((run ^ upper) << 3) | target
            out[top + 2] = (upper << 3) | _onto(lowest(run ^ upper))
            continue
        riders = run ^ (1 << highest(run))
        while riders:
            out[total], total = FIRST_ACTIONS[TO_CELL] + lowest(riders), total + 1
            riders &= riders - 1
        while run:
            out[total], total = FIRST_ACTIONS[target] + highest(run), total + 1
            target, run = _onto(highest(run)), run ^ (1 << highest(run))
    return total


@kernel
def _expand_line(state: Words, actions: Words, spare: Words, out: Words) -> int:
    total = 0
    for action in actions:
        for index in range(expand(state, action, spare)):
            out[total], total = spare[index], total + 1
        play(state, action)
    return total


def expand_line(state: Words, actions: Words) -> list[int]:
    """The table moves for legal forward moves, made one after another."""
    spare, out = np.empty(MOST_MOVES, np.int64), np.empty(96 * len(actions), np.int64)
    return out[: _expand_line(state.copy(), actions, spare, out)].tolist()  # type: ignore[no-any-return]
