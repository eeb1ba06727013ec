"""A teacher's games, for a warm start."""

from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from solitaire_agents.agent import Agent
from solitaire_agents.players.episode import Episode
from solitaire_agents.support.environments import unwrap
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Floats, Words


class Demonstrations(NamedTuple):
    """A row for each of a teacher's moves, and an entry in `wins` for each of its games."""

    observations: Bytes
    masks: Bools
    actions: Words
    returns: Floats
    states: Words
    wins: list[bool]
    chances: Floats | None = None
    """The teacher's probability for every action. Where it is known, networks in torch learn it."""


def demonstrate(
    teacher: Agent, env: gym.Env[Any, Any], game: Game, steps: int, gamma: float
) -> Demonstrations:
    """At least `steps` of the teacher's moves, from whole new games, as `game` sees them."""
    moves: list[int] = []
    returns: list[float] = []
    states, wins, inner = [], list[bool](), unwrap(env)
    while len(moves) < steps:
        episode, rewards = Episode(env, teacher), []
        before = inner.get_state()
        for move in episode:
            moves.append(move.action)
            rewards.append(move.reward)
            states.append(before)
            before = inner.get_state()
        if episode.message or episode.illegal_moves:
            cause = episode.message or "it played an illegal action"
            raise ValueError(f"the agent to imitate failed on deal {episode.deal}: {cause}")
        for step in range(len(rewards) - 2, -1, -1):
            rewards[step] += gamma * rewards[step + 1]
        returns += rewards
        wins.append(episode.result == "won")
        if len(wins) >= 100 and not moves:
            raise ValueError("the agent to imitate concedes every game before its first move")
    observations, masks = game.observe_states(np.array(states))
    gains = np.array(returns, np.float32)
    return Demonstrations(observations, masks, np.array(moves), gains, np.array(states), wins)
