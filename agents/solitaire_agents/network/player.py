"""A trained network playing greedily, without torch. The tests hold it equal to torch's."""

from collections.abc import Callable
from typing import Any

import numpy as np

from solitaire_agents.agent import checked_batch, checked_inputs
from solitaire_agents.engine.features import Features
from solitaire_agents.network import legacy
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.cards.player import CardScorer, count_layers, shapes_of
from solitaire_agents.network.catalog import knows_the_rules, observation_of
from solitaire_agents.network.encoder import PENALTY, Encoded, encoder_for
from solitaire_agents.network.protocol import Evaluation
from solitaire_agents.network.scoring import PackedNetwork, forward, new_network, share
from solitaire_agents.network.table import actor_rows, aligned, blocks_for
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Doubles, Floats, Words
from solitaire_envs.compiled import kernel


@kernel
def _score(network: PackedNetwork, encoded: Encoded, owners: Words, out: Floats) -> None:
    positions, moves = encoded.positions, encoded.moves
    for index in range(len(owners)):
        if index == 0 or owners[index] != owners[index - 1]:
            share(network, positions[owners[index]], positions.shape[1])
        out[index] = -PENALTY
        if not encoded.dropped[index]:
            out[index] = forward(network, moves[index], moves.shape[1])


def network_of(archive: Archive, features: Features) -> PackedNetwork:
    """A weights file's move network, as kernels take it."""
    width = _width(archive)
    shapes = {"embedding": (features.rows, width), "bias": (width,), "out.weight": (1, 2 * width)}
    _check_actor(archive, shapes)
    return new_network(aligned(actor_rows(archive.arrays)), features.rows, blocks_for(width))


def _width(archive: Archive) -> int:
    return len(np.atleast_1d(archive.arrays.get("actor.hidden.bias", ()))) or 1


def _check_actor(archive: Archive, shapes: dict[str, Any]) -> None:
    width = _width(archive)
    shapes = shapes | {"hidden.weight": (width, width), "hidden.bias": (width,)}
    found = {name: a.shape for name, a in archive.arrays.items() if name.startswith("actor.")}
    if found != {f"actor.{name}": shape for name, shape in shapes.items()}:
        raise ValueError(
            f"the weights' arrays are not those of a network for {archive.description['game']}"
        )


class NetworkAgent:
    """Takes the legal action with the highest logit, or the highest Q-value."""

    value: Callable[[Bytes], float]
    """The critic's estimate of the reward to come. Only a network with a critic has it."""

    def __init__(self, archive: Archive, game: Game) -> None:
        self.observation = observation_of(archive)
        game = game.with_observation(self.observation)
        self._archive, self._game, self.fingerprint = archive, game, archive.digest()
        self._weights = archive.weights()
        self._encoder = self._cards = None
        if archive.description["policy"] == "structured":
            self._encoder = encoder_for(game, archive.description.get("features", 1))
            self._network = network_of(archive, self._encoder.features)
        elif archive.description["policy"] == "cards":
            shapes: dict[str, Any] = shapes_of(_width(archive), count_layers(self._weights))
            if shapes != {name: array.shape for name, array in self._weights.items()}:
                raise ValueError("the weights' arrays are not those of a card network")
            self._cards = CardScorer(self._weights, game)
        else:
            width, size, actions = _width(archive), game.layout.size, len(game.action_names)
            shapes = {"first.weight": (width, size), "first.bias": (width,)}
            _check_actor(archive, shapes | {"out.weight": (actions, width), "out.bias": (actions,)})
        self._has_old_ties = legacy.has_old_ties(archive.description)
        self._is_q = archive.description.get("algo") == "dqn"
        if "critic.out.bias" in self._weights and not self._is_q and knows_the_rules(archive, game):
            self.value = self._value
        # Loads the kernels, so that the first game's time is like any other's.
        self.probabilities(*game.observe(game.deal_state(0)))

    def __reduce__(self) -> tuple[Any, ...]:
        return NetworkAgent, (self._archive, self._game)

    def reseed(self, seed: int | None) -> None:
        pass

    def reset(self) -> None:
        pass

    def act(self, observation: Bytes, mask: Bools) -> int:
        observation, actions = checked_inputs(self._game, observation, mask)
        if len(actions) == 1:
            return int(actions[0])
        logits = self.logits(observation, actions)
        if self._has_old_ties and np.count_nonzero(logits > logits.max() - legacy.TIE) > 1:
            logits = self._old_logits(observation, actions)
        return int(actions[logits.argmax()])

    def act_batch(self, observations: Bytes, masks: Bools) -> Words:
        """`act` for each row."""
        observations, masks = checked_batch(self._game, observations, masks)
        logits = self._masked_logits(observations, masks)
        best: Words = logits.argmax(axis=1)
        if self._has_old_ties:
            tied = (logits > logits.max(axis=1, keepdims=True) - legacy.TIE).sum(axis=1) > 1
            for row in np.flatnonzero(tied):
                best[row] = self.act(observations[row], masks[row])
        return best

    def evaluate(self, observations: Bytes, masks: Bools) -> Evaluation:
        """Logits, which are -inf where masked, and the critic's values if there is a critic."""
        observations, masks = checked_batch(self._game, observations, masks)
        if self._cards and len(masks):  # its actor and its critic share most of their work
            logits = np.full(masks.shape, -np.inf, np.float32)
            logits[masks], values = self._cards.scores(observations, masks, hasattr(self, "value"))
            return logits, values
        values = self._values(observations) if hasattr(self, "value") else None
        return self._masked_logits(observations, masks), values

    def probabilities(self, observation: Bytes, mask: Bools) -> Doubles:
        """One for each action. Q-values are not a distribution, so there the best gets all."""
        observation, actions = checked_inputs(self._game, observation, mask)
        logits = self.logits(observation, actions).astype(np.float64)
        chances = np.zeros(len(self._game.action_names))
        if self._is_q:
            chances[actions[logits.argmax()]] = 1.0
        else:
            chances[actions] = np.exp(logits - logits.max())
        return chances / chances.sum()  # type: ignore[no-any-return]

    def logits(self, observation: Bytes, actions: Words) -> Floats:
        return self._logits(observation[None], np.zeros_like(actions), actions)

    def _masked_logits(self, observations: Bytes, masks: Bools) -> Floats:
        owners, actions = np.divmod(np.flatnonzero(masks), masks.shape[1])
        logits = np.full(masks.shape, -np.inf, np.float32)
        logits[owners, actions] = self._logits(observations, owners, actions)
        return logits

    def _logits(self, observations: Bytes, owners: Words, actions: Words) -> Floats:
        if self._cards:
            masks = np.zeros((len(observations), len(self._game.action_names)), np.bool_)
            masks[owners, actions] = True
            logits = np.zeros(masks.shape, np.float32)
            if len(masks):
                logits[masks] = self._cards.scores(observations, masks, critic=False)[0]
            return logits[owners, actions]
        if self._encoder is None:
            return self._tower("actor", observations)[owners, actions]
        out = np.empty(len(actions), np.float32)
        # Activations of its own, so that threads may share the agent.
        network = self._network._replace(floats=np.zeros_like(self._network.floats))
        _score(network, self._encoder.encode(observations, owners, actions), owners, out)
        return out

    def _old_logits(self, observation: Bytes, actions: Words) -> Floats:
        assert self._encoder
        encoded = self._encoder.encode(observation[None], np.zeros_like(actions), actions)
        order = self._encoder.features._moves_first
        logits = legacy.old_logits(self._weights, encoded.positions[0], encoded.moves, order)
        return np.where(encoded.dropped, -PENALTY, logits)

    def _value(self, observation: Bytes) -> float:
        return float(self._values(self._game.layout.check(observation)[None])[0])

    def _values(self, observations: Bytes) -> Floats:
        if self._cards:
            no_moves = np.zeros((len(observations), len(self._game.action_names)), np.bool_)
            values = self._cards.scores(observations, no_moves, True)[1] if len(no_moves) else None
            return np.zeros(0, np.float32) if values is None else values
        if self._encoder is None:
            return self._tower("critic", observations)[:, 0]
        weights, nothing = self._weights, np.zeros(0, np.int64)
        has_items = "critic.item.weight" in weights
        encoded = self._encoder.encode(observations, nothing, nothing, items=has_items)
        hidden = weights["critic.embedding"].take(encoded.positions.T, 0).sum(0)
        if has_items:
            pooled = np.maximum(encoded.items @ weights["critic.item.weight"].T, 0).sum(1) / 8
            hidden += pooled @ weights["critic.hidden.weight"].T
        hidden = np.maximum(hidden + weights["critic.hidden.bias"], 0)
        return self._layer("critic.out", hidden)[:, 0]

    def _tower(self, part: str, observations: Bytes) -> Floats:
        first = np.tanh(self._layer(f"{part}.first", observations.astype(np.float32)))
        return self._layer(f"{part}.out", np.tanh(self._layer(f"{part}.hidden", first)))

    def _layer(self, name: str, inputs: Floats) -> Floats:
        return inputs @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]  # type: ignore[no-any-return]
