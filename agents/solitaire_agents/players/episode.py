"""One game, played by an agent from its deal to its end."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import gymnasium as gym

from solitaire_agents.agent import Agent, UnplayedError, as_action, game_seen_by
from solitaire_agents.support.blame import describe
from solitaire_agents.support.environments import unwrap
from solitaire_envs import Deal
from solitaire_envs.arrays import Bools, Bytes

MOST_ILLEGAL_IN_A_ROW = 20


class Move(NamedTuple):
    """A legal move, what the agent saw before it, and what it earned."""

    observation: Bytes
    mask: Bools
    action: int
    reward: float


class Episode:
    """Deals at once, and plays as it is iterated over. An agent's failure ends it, and is kept."""

    def __init__(self, env: gym.Env[Any, Any], agent: Agent, deal: Deal | None = None) -> None:
        self._env, self.agent = env, agent
        self.observation, info = env.reset(options={"deal": deal})
        self.deal: Deal = info["deal"] if deal is None else deal
        self.actions: list[int] = []
        """The legal ones."""
        self.illegal_moves = 0
        self.result = ""
        """At the end: won, lost, conceded, truncated, illegal or error."""
        self.message = ""
        """What went wrong, for the last two."""

    def __iter__(self) -> Iterator[Move]:
        with self.watching():
            self.agent.reset()
            yield from self._moves()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """End the game as an error if the block raises."""
        try:
            yield
        except (KeyboardInterrupt, GeneratorExit, UnplayedError):
            raise
        except BaseException as error:  # `sys.exit` and `CancelledError` are no Exceptions
            self.result, self.message = "error", describe(error)

    def finish(self) -> "Episode":
        for _ in self:
            pass
        return self

    def _moves(self) -> Iterator[Move]:
        inner, in_a_row = unwrap(self._env), 0
        own = game_seen_by(self.agent, inner.game)
        is_usual = own == inner.game
        while not self.result:
            if is_usual:
                seen, mask = self.observation, inner.action_masks()
            else:
                seen, mask = own.observe(inner.get_state())
            action = self.agent.act(seen, mask)
            if action is None:
                self.result = "conceded"
                return
            if type(action) is not int:
                action = as_action(action)
            self.observation, reward, terminated, truncated, info = self._env.step(action)
            in_a_row = in_a_row + 1 if info["illegal_action"] else 0
            if terminated:
                self.result = "won" if info["is_success"] else "lost"
            elif in_a_row == MOST_ILLEGAL_IN_A_ROW:
                last = inner.action_name(action)
                self.result = "illegal"
                self.message = f"{in_a_row} illegal moves in a row, the last {last}"
            elif truncated:
                self.result = "truncated"
            if in_a_row:
                self.illegal_moves += 1
            else:
                self.actions.append(action)
                yield Move(seen, mask, action, float(reward))
