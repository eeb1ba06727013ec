"""A player made of rules of thumb, which a kernel turns into points for each move."""

from collections.abc import Callable

import numpy as np

from solitaire_agents.agent import checked_inputs, read_state
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Words


class GreedyAgent:
    """`rate(state, space, action)` must read no unseen card. `prepare(state, space, ...)` is a
    kit's `describe_position`, and leaves in `space` what the rules look at."""

    def __init__(
        self,
        game: Game,
        prepare: Callable[[Words, Words, Words], None],
        rate: Callable[[Words, Words, int], int],
        space: int,
    ) -> None:
        self._game, self._prepare, self._rate, self._space = game, prepare, rate, space
        self.act(*game.observe(game.deal_state(0)))  # loads the kernels

    def reseed(self, seed: int | None) -> None:
        pass

    def reset(self) -> None:
        pass

    def act(self, observation: Bytes, mask: Bools) -> int:
        game = self._game
        observation, actions = checked_inputs(game, observation, mask)
        state, space = read_state(game, observation), np.zeros(self._space, np.int64)
        legal = actions[game.observe(state)[1][actions]].tolist()
        if len(legal) < 2:
            return int((legal or actions)[0])
        self._prepare(state, space, np.empty(64, np.int64))
        return int(max(legal, key=lambda action: self._rate(state, space, action)))
