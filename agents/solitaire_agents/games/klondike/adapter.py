"""Lets an agent that thinks in forward moves play under table rules."""

from collections import deque
from dataclasses import replace

import numpy as np

from solitaire_agents.agent import Agent
from solitaire_envs.arrays import Bools, Bytes
from solitaire_envs.klondike import DRAW, Klondike, Position

_STOCK = Klondike.layout.span("cards.stock")
_STOCK_SIZE, _WASTE_SIZE = Klondike.layout.span("stock"), Klondike.layout.span("waste")


class TableAdapter:
    """With unlimited passes it first looks through the stock, which forward moves take as known.

    It concedes when only moves that go round in circles are left.
    """

    def __init__(self, agent: Agent, game: Klondike) -> None:
        self._agent, self._table, self._forward = agent, game, replace(game, moves="forward")
        self._plan: deque[tuple[bytes, int]] = deque()
        self._looking = False
        # The gaps of a sampled state are never read, so any filling will do.
        self._rng = np.random.default_rng(0)
        if hasattr(agent, "reseed"):
            self.reseed = agent.reseed

    def reset(self) -> None:
        self._plan.clear()
        self._looking = False
        self._agent.reset()

    def act(self, observation: Bytes, mask: Bools) -> int | None:
        # A plan holds only while the game goes as planned: a hint may be ignored, or undone.
        if self._plan and self._plan[0][0] == np.asarray(observation, np.uint8).tobytes():
            return self._plan.popleft()[1]
        self._plan.clear()
        observation = self._table.layout.check(observation)
        if self._table.passes is None:
            unseen = np.count_nonzero(observation[_STOCK_SIZE]) > np.count_nonzero(
                observation[_STOCK]
            )
            self._looking = bool(unseen or (self._looking and observation[_WASTE_SIZE].any()))
            if self._looking:
                return DRAW
        state, forward = self._table.blank_state(), self._forward.blank_state()
        self._table.fill_state(observation, self._rng, state)
        Position.of(state).write(forward)
        seen, legal = self._forward.observe(forward)
        if legal[DRAW] and (self._table.passes is None or not mask[DRAW]) and legal.sum() == 1:
            return DRAW if np.count_nonzero(mask) == 1 and mask[DRAW] else None
        action = self._agent.act(seen, legal)
        if action is None or not legal[action]:
            return action
        *before, last = self._forward.table_moves(forward, action)
        for move, following in zip(before, [*before[1:], last], strict=False):
            self._table.kernels.play(state, move)
            self._plan.append((self._table.observe(state)[0].tobytes(), following))
        return before[0] if before else last
