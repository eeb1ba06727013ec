"""Anyone's network as an agent."""

from contextlib import suppress
from typing import Any

import numpy as np

from solitaire_agents.agent import checked_batch, game_seen_by, legal_actions
from solitaire_agents.network.protocol import CheckedNetwork, Evaluation, as_network, has_memory
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Doubles, Words


def network_agent(network: Any, game: Game, name: str) -> "GreedyAgent | RecurrentAgent":
    kind = RecurrentAgent if has_memory(network) else GreedyAgent
    agent = kind(as_network(network, game_seen_by(network, game), name))
    copy_statements(network, agent)
    return agent


def copy_statements(source: Any, agent: Any) -> None:
    """Pass on what a user's object says of itself to the agent that is made from it."""
    for name in ("version", "observation"):
        if isinstance(stated := getattr(source, name, None), str | int | float):
            with suppress(AttributeError):  # the agent may be frozen
                setattr(agent, name, getattr(agent, name, stated))


def _best_actions(network: CheckedNetwork, observations: Bytes, masks: Bools) -> Words:
    logits = network.logits(observations, masks)
    best: Words = logits.argmax(axis=1)
    for row in np.flatnonzero(logits[np.arange(len(best)), best] == -np.inf):
        best[row] = legal_actions(masks[row])[0]  # the network rules out every legal move
    return best


def _one_row(observation: Bytes, mask: Bools) -> tuple[Bytes, Bools]:
    return np.asarray(observation)[None], np.asarray(mask, np.bool_)[None]


class GreedyAgent:
    """Takes the legal action with the highest logit."""

    def __init__(self, network: CheckedNetwork) -> None:
        self._network = network

    def reseed(self, seed: int | None) -> None:
        pass

    def reset(self) -> None:
        pass

    def act(self, observation: Bytes, mask: Bools) -> int:
        return int(self.act_batch(*_one_row(observation, mask))[0])

    def act_batch(self, observations: Bytes, masks: Bools) -> Words:
        """The network is not asked where only one move is legal, which in some games is often."""
        observations, masks = checked_batch(self._network.game, observations, masks)
        rows, actions = np.divmod(np.flatnonzero(masks), masks.shape[1])
        asked = np.bincount(rows, minlength=len(masks)) != 1
        best = np.empty(len(masks), np.int64)
        best[rows] = actions
        if asked.any():
            best[asked] = _best_actions(self._network, observations[asked], masks[asked])
        return best

    def evaluate(self, observations: Bytes, masks: Bools) -> Evaluation:
        return self._network.evaluate(observations, masks)

    def probabilities(self, observation: Bytes, mask: Bools) -> Doubles:
        legal, chances = legal_actions(mask), np.zeros(len(mask))
        logits = np.nan_to_num(self._network.logits(*_one_row(observation, mask))[0, legal])
        chances[legal] = np.exp(logits.astype(np.float64) - logits.max())
        return chances / chances.sum()  # type: ignore[no-any-return]


class RecurrentAgent:
    """The same for a network with memory, which sees each position of one game once, in order."""

    def __init__(self, network: CheckedNetwork) -> None:
        self._network = network
        self.reset()

    def reseed(self, seed: int | None) -> None:
        self.reset()

    def reset(self) -> None:
        self._network.network.reset()

    def act(self, observation: Bytes, mask: Bools) -> int:
        return int(_best_actions(self._network, *_one_row(observation, mask))[0])


class BatchAgent:
    """Completes an object that has only `act_batch`."""

    def __init__(self, player: Any) -> None:
        self._player = player

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._player, name)

    def reset(self) -> None:
        if hasattr(self._player, "reset"):
            self._player.reset()

    def act(self, observation: Bytes, mask: Bools) -> int:
        return int(self._player.act_batch(*_one_row(observation, mask))[0])
