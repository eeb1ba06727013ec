"""What an agent is."""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Words


@runtime_checkable
class Agent(Protocol):
    """A player that is given observations and masks, and nothing else.

    An agent may also have `reseed(seed)`, which must leave it as if newly made with that seed.
    The benchmark then calls it between games instead of making a new agent. docs/agents.md lists
    the other optional methods.
    """

    def reset(self) -> None:
        """Forget the last game. Called before each one."""

    def act(self, observation: Bytes, mask: Bools) -> int | None:
        """The action to take, or None to concede."""


class UnplayedError(ConnectionError):
    """A game was stopped by no fault of its agent's, as by an outage, and so is not lost."""


def as_action(choice: Any) -> Any:
    """The number in an array or tensor of one element. Anything else is given back as it is."""
    try:
        return choice.item()
    except (AttributeError, ValueError, RuntimeError):
        return choice


def game_seen_by(agent: Any, game: Game) -> Game:
    """`game` with the kind of observation that the agent's `observation` attribute names."""
    kind = getattr(agent, "observation", None)
    return game.with_observation(kind) if isinstance(kind, str) else game


def legal_actions(mask: Bools) -> Words:
    actions = np.asarray(mask).nonzero()[0]
    if not len(actions):
        raise ValueError("the mask allows no action")
    return actions


def checked_inputs(game: Game, observation: Bytes, mask: Bools) -> tuple[Bytes, Words]:
    """An observation that kernels may read, and the mask's actions."""
    if np.shape(mask) != (len(game.action_names),):
        raise ValueError(f"a mask has {len(game.action_names)} values, not {np.shape(mask)}")
    return game.layout.check(observation), legal_actions(mask)


def checked_batch(game: Game, observations: Bytes, masks: Bools) -> tuple[Bytes, Bools]:
    """Writable rows of bytes and of flags. Bytes are taken on trust, as reading them is slow."""
    observations, masks = np.asarray(observations), np.asarray(masks, np.bool_)
    if observations.dtype != np.uint8 or observations.shape[1:] != (game.layout.size,):
        observations = game.layout.check_rows(observations)
    shape = len(observations), len(game.action_names)
    if masks.shape != shape:
        raise ValueError(f"the masks should have shape {shape}, not {masks.shape}")
    return np.require(observations, requirements=["C", "W"]), masks


def read_state(game: Game, observation: Bytes) -> Words:
    """A state that agrees with a checked observation. Its unseen cards lie in no special order."""
    state = game.blank_state()
    if game.planning and game.planning.unpack(observation, state):
        return state
    return game.sample_state(observation, 0)
