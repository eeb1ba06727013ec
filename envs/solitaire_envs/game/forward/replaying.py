"""Whether forward moves stand for table moves, which a subclass's own kernels can make untrue."""

from __future__ import annotations

import functools
import warnings
from typing import TYPE_CHECKING

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.game.kernels import STATUS

if TYPE_CHECKING:
    from solitaire_envs.game.rules import Game

_DEALS, _MOVES = 30, 100


def mismatch(forward: Game, state: Words, action: int) -> str | None:
    """How a legal forward move differs from its table moves, if it does."""
    table, name = forward.table_rules, forward.action_names[action]
    stepped, goal = table.adopt(state), state.copy()
    for step in forward.table_moves(state, action):
        if stepped[STATUS] or not table.observe(stepped)[1][step]:
            needed = table.action_names[step]
            return f"the forward move {name} needs {needed}, which the table does not allow then"
        table.kernels.play(stepped, step)
    forward.kernels.play(goal, action)
    same = np.array_equal(table.observe(stepped)[0], table.observe(table.adopt(goal))[0])
    if not same or stepped[STATUS] != goal[STATUS]:
        return f"the forward move {name} ends elsewhere on the table"
    return None


@functools.lru_cache(64)
def unless_mismatched(forward: Game, table: Game) -> Game:
    """Inherited forward rules, if random games agree with the table. Otherwise the table's."""
    rng = np.random.default_rng(0)
    for deal in range(_DEALS if forward != table else 0):
        state = forward.deal_state(deal)
        observation, mask = forward.observe(state)
        for _ in range(_MOVES):
            if state[STATUS] or forward.kernels.observe(state, observation, mask):
                break
            action = int(rng.choice(np.flatnonzero(mask)))
            if cause := mismatch(forward, state, action):
                warnings.warn(
                    f"{type(table).__name__} has changed the rules so that {cause}. Agents will "
                    "think in table moves, and play less well, unless it has its own forward_rules",
                    stacklevel=2,
                )
                return table
            forward.kernels.play(state, action)
    return forward
