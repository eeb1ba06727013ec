"""From batches of observations to the move network's inputs."""

import functools
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.engine.calling import FLOATS_2D, WORDS, Address, address_of, call
from solitaire_agents.engine.features import Features
from solitaire_agents.engine.simulator import KernelAddresses, addresses_of, copy_words
from solitaire_agents.kit import kit_for
from solitaire_agents.network.scoring import Describer, describer_of, move_rows, position_rows
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Floats, Words
from solitaire_envs.compiled import inlined, kernel

PENALTY = 1e4
"""A dropped move's logit is minus this."""

# Rows of the working space.
_NODE, _WORLD, _MOVES, _MARKS = range(4)


class Encoded(NamedTuple):
    positions: Words
    """Embedding rows, for each observation."""
    moves: Words
    """Embedding rows, for each action."""
    dropped: Bools
    """The actions that are illegal or off the shortlist. Their rows mean nothing."""
    items: Floats
    """For each observation; of no size unless they were asked for and the game has them."""


@inlined
def _keep(
    kernels: KernelAddresses, describer: Describer, node: Words, moves: Words, space: Words
) -> None:
    """Mark those of `moves` that are legal and on the shortlist."""
    world, listed, marks = space[_WORLD], space[_MOVES], space[_MARKS]
    for index in range(len(moves)):
        marks[moves[index]] = not kernels.legal
    if kernels.legal:
        for index in range(call(kernels.legal, node, world, listed)):
            marks[listed[index]] = 1
    total = 0
    for index in range(len(moves)):
        listed[total] = moves[index]
        total += marks[moves[index]]
    if total > 1 and describer.shortlist:
        for index in range(len(moves)):
            marks[moves[index]] = 0
        for index in range(call(describer.shortlist, node, world, listed, total)):
            marks[listed[index]] = 1


@kernel
def _encode(
    kernels: KernelAddresses,
    describer: Describer,
    describe_items: Address,
    blank: Words,
    observations: Bytes,
    owners: Words,
    moves: Words,
    space: Words,
    out: Encoded,
) -> int:
    """Gives the first observation that cannot be read, or -1."""
    node, world, stop = space[_NODE][: len(blank)], space[_WORLD], 0
    for game in range(len(observations)):
        start = stop
        while stop < min(len(moves), start + len(world)) and owners[stop] == game:
            stop += 1
        copy_words(blank, node, len(blank))
        if not call(kernels.read, node, world, observations[game]):
            return game
        _keep(kernels, describer, node, moves[start:stop], space)
        position_rows(describer, node, world, out.positions[game])
        for index in range(start, stop):
            out.dropped[index] = not space[_MARKS, moves[index]]
            if not out.dropped[index]:
                move_rows(describer, node, world, moves[index], out.moves[index])
        if describe_items:
            call(describe_items, node, world, out.items[game])
    if stop < len(moves):
        raise ValueError("the actions must be distinct, and in the order of their observations")
    return -1


class Encoder:
    def __init__(self, game: Game, features: Features) -> None:
        self.game, self.features = game, features
        simulator = features.simulator(game)
        self._simulator = simulator._replace(read=features.skim or simulator.read)
        self._kernels = addresses_of(self._simulator, "read", *[] if features.skim else ["legal"])
        self._describer = describer_of(features)
        sizes = len(simulator.blank), simulator.world_size + features.space, len(simulator.moves)
        self._space = _MARKS + 1, max(sizes)

    def __reduce__(self) -> tuple[Any, ...]:
        # Addresses mean nothing in another process.
        return encoder_for, (self.game, self.features.version)

    @functools.cached_property
    def _describe_items(self) -> Address:
        kind = self.features.items
        return address_of(kind.describe, WORDS, WORDS, FLOATS_2D) if kind else 0

    def encode(
        self, observations: Bytes, owners: Words, actions: Words, items: bool = False
    ) -> Encoded:
        """Read a batch, and its actions: `owners, actions = masks.nonzero()`."""
        features, batch = self.features, len(observations)
        item_shape = features.items.shape if items and features.items else (0, 0)
        out = Encoded(
            np.empty((batch, len(features.position_sizes)), np.int64),
            np.zeros((len(actions), len(features.move_sizes)), np.int64),
            np.empty(len(actions), np.bool_),
            np.zeros((batch, *item_shape), np.float32),
        )
        unreadable = _encode(
            self._kernels,
            self._describer,
            self._describe_items if items else 0,
            self._simulator.blank,
            self._readable(observations),
            np.ascontiguousarray(owners, np.int64).reshape(len(actions)),
            self._simulator.moves[actions],
            np.zeros(self._space, np.int64),
            out,
        )
        if unreadable >= 0:
            raise ValueError(
                f"no position of {self.game} has this observation: it was altered, or made under "
                "other options"
            )
        return out

    def _readable(self, observations: Bytes) -> Bytes:
        size = self.game.layout.size
        if observations.ndim != 2 or observations.shape[1] != size:
            raise ValueError(f"an observation has {size} values, not {observations.shape[1:]}")
        if self._simulator.read is None:
            states = [self.game.sample_state(observation, 0) for observation in observations]
            return np.array(states, np.int64).reshape(len(states), -1).view(np.uint8)
        return np.require(observations, np.uint8, ["C", "W"])


def features_for(game: Game, version: int | None = None) -> Features:
    """A version of the game's move features: the latest, by default."""
    versions, name = kit_for(game).features, type(game).__name__
    if not versions:
        raise ValueError(
            f"{name} has no move features, which the structured network and --algo reinforce need: "
            "train it with --policy mlp, or give it a kit"
        )
    for features in reversed(versions):
        if version in (None, features.version):
            return features
    raise ValueError(
        f"the weights need version {version} of {name}'s features, and this release has up to "
        f"{versions[-1].version}: upgrade solitaire-rl"
    )


def encoder_for(game: Game, version: int | None = None) -> Encoder:
    return _encoder(game, features_for(game, version))


_encoder = functools.lru_cache(64)(Encoder)
