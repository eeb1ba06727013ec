"""Lets an agent that thinks in forward moves play under table rules."""

from collections import deque
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from solitaire_agents.agent import Agent, checked_batch, checked_inputs, game_seen_by, read_state
from solitaire_agents.kit import kit_for
from solitaire_agents.network.encoder import PENALTY
from solitaire_agents.network.protocol import Evaluation
from solitaire_agents.support.environments import game_of
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Doubles, Words


class TableAdapter:
    """Makes each forward move's table moves. It concedes when only going in circles is left."""

    observation = "full"
    """Forward moves are worked out from it. The agent is given the kind that it asks for."""
    probabilities: Callable[[Bytes, Bools], Doubles]
    """If the agent has them: each forward move's goes to the table move that begins it."""
    unknown: Collection[int] = ()
    """Cards whose places the player does not know, even if the observation gives them some."""
    opening_reason = ""
    """Why it made its last move, if that had to come before any forward move."""

    def __init__(self, agent: Agent, game: Game) -> None:
        self._agent: Any = agent
        self._table = game.with_observation(self.observation)
        self._forward = game_seen_by(agent, game.forward_rules)
        self._plan: deque[tuple[bytes, int]] = deque()
        # Forward moves may depend on the moves before, which no observation shows.
        self._expected: tuple[bytes, Words] | None = None
        for name in ("reseed", "version"):
            if hasattr(agent, name):
                setattr(self, name, getattr(agent, name))
        for name in ("probabilities", "value", "evaluate"):
            if hasattr(agent, name):
                setattr(self, name, getattr(self, f"_{name}"))

    def reset(self) -> None:
        self._plan.clear()
        self._expected = None
        self._agent.reset()

    def act(self, observation: Bytes, mask: Bools) -> int | None:
        observation, actions = checked_inputs(self._table, observation, mask)
        if self._is_planned(observation):
            return self._plan.popleft()[1]
        self._plan.clear()
        if (opening := self._opening_move(observation)) is not None:
            return opening
        state = self._forward_state(observation)
        seen, legal = self._forward.observe(state)
        if self._is_stuck(legal, mask):
            return int(actions[0]) if len(actions) == 1 and legal[actions[0]] else None
        action = self._agent.act(seen, legal)
        if action is None or not (0 <= action < len(legal) and legal[action]):
            return action  # type: ignore[no-any-return]
        moves, table = self._forward.table_moves(state, action), self._table.adopt(state)
        for move in moves:
            self._plan.append((self._table.observe(table)[0].tobytes(), move))
            self._table.kernels.play(table, move)
        self._forward.kernels.play(state, int(action))
        self._expected = self._table.observe(table)[0].tobytes(), state
        return self._plan.popleft()[1]

    @property
    def plan(self) -> list[int]:
        """The table moves that finish the forward move under way."""
        return [move for _, move in self._plan]

    def play_opening(self, state: Words, forgotten: Collection[int]) -> bool:
        """Make in `state` the moves that come before any forward move, as `act` would.

        Says whether they show every forgotten card.
        """
        return False

    def _is_planned(self, observation: Bytes) -> bool:
        # A plan holds only while the game goes as planned: a hint may be ignored, or undone.
        return bool(self._plan) and self._plan[0][0] == observation.tobytes()

    def _opening_move(self, observation: Bytes) -> int | None:
        """A table move that must come before any forward move."""
        return None

    def _is_stuck(self, legal: Bools, mask: Bools) -> bool:
        """Whether the last action, which ends a game with no move, is all that is left."""
        return bool(legal[-1] and not mask[-1] and np.count_nonzero(legal) == 1)

    def _forward_state(self, observation: Bytes) -> Words:
        if self._expected and self._expected[0] == observation.tobytes():
            return self._expected[1].copy()
        # The agent is shown no unseen card, so any filling of the gaps will do.
        return self._forward.adopt(read_state(self._table, observation))

    def _probabilities(self, observation: Bytes, mask: Bools) -> Doubles:
        chances = np.zeros(len(mask))
        for line, chance in self.line_probabilities(observation, mask):
            chances[line[0]] += chance
        return chances

    def line_probabilities(self, observation: Bytes, mask: Bools) -> list[tuple[list[int], float]]:
        """The table moves of each forward move, with the agent's probability for it."""
        observation, actions = checked_inputs(self._table, observation, mask)
        state = self._forward_state(observation)
        seen, legal = self._forward.observe(state)
        if self._is_planned(observation):
            return [(self.plan, 1.0)]
        if (opening := self._opening_move(observation)) is not None:
            return [([opening], 1.0)]
        if self._is_stuck(legal, mask):
            return [([action], 1 / len(actions)) for action in actions.tolist()]
        chances = self._agent.probabilities(seen, legal)
        return [
            (self._forward.table_moves(state, action), float(chances[action]))
            for action in np.flatnonzero(legal).tolist()
        ]

    def _evaluate(self, observations: Bytes, masks: Bools) -> Evaluation:
        """A table move gets the logit of the best forward move that it begins."""
        observations, masks = checked_batch(self._table, observations, masks)
        logits = np.where(masks, -2 * PENALTY, -np.inf).astype(np.float32)
        if not len(masks):
            return logits, None
        states = [self._forward.adopt(read_state(self._table, row)) for row in observations]
        seen, legal = map(np.array, zip(*map(self._forward.observe, states), strict=True))
        forward, values = self._agent.evaluate(seen, legal)
        for row, action in np.argwhere(legal).tolist():
            first = self._forward.table_moves(states[row], action)[:1]
            logits[row, first] = np.maximum(logits[row, first], forward[row, action])
        return np.where(masks, logits, -np.inf), values

    def _value(self, observation: Bytes) -> float:
        state = self._forward_state(self._table.layout.check(observation))
        return float(self._agent.value(self._forward.observe(state)[0]))


def on_table(agent: Agent, env: Any) -> Agent:
    """`agent`, which plays a game's forward moves, ready for `env`: an environment or a game."""
    game = game_of(env)
    if not isinstance(agent, Agent):
        raise TypeError(f"an agent has reset() and act(observation, mask), unlike {agent!r:.60}")
    if game.forward_rules == game:
        return agent
    return (kit_for(game.with_observation("full")).adapter or TableAdapter)(agent, game)
