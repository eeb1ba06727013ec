"""The move network's forward pass: summed embeddings, two ReLU layers, and a score from both."""

from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.calling import WORD, WORDS, Address, address_of, call
from solitaire_agents.engine.features import Features
from solitaire_agents.engine.simulator import KernelAddresses, Simulator
from solitaire_agents.network.lanes import WIDTH, add_scaled, dot, gate, load, store
from solitaire_agents.network.table import (
    FIRST_BIAS,
    FIRST_OUT,
    SECOND_BIAS,
    SECOND_LAYER,
    SECOND_OUT,
    aligned,
)
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.compiled import inlined, kernel

# Rows of `PackedNetwork.floats`, in blocks like the table's. The backward pass uses the last 3.
ZEROS, SHARED, FIRST, SECOND, UPPER, LOWER, SHARED_SLOPE = range(7)


class PackedNetwork(NamedTuple):
    """Weights, and room for one move's activations. With no blocks, it stands for no network."""

    table: Floats
    embeddings: int
    blocks: int
    floats: Floats


class Describer(NamedTuple):
    """A game's features, as kernels use them."""

    shortlist: Address
    describe_position: Address
    describe_move: Address
    position_features: int
    move_features: int
    kinds: int
    kind_rows: int
    featureless_row: int
    bounds: Words
    """Each feature's first row and greatest value: the position's, then a move's."""


class Context(NamedTuple):
    """All that one thread needs to list and score the moves of a node."""

    kernels: KernelAddresses
    describer: Describer
    network: PackedNetwork
    world: Words
    moves: Words
    rows: Words
    """The embedding rows of each move, and last those of the position."""
    scores: Floats


def new_network(table: Floats, embeddings: int, blocks: int) -> PackedNetwork:
    floats = np.zeros(((SHARED_SLOPE + 1) * max(1, blocks), WIDTH), np.float32)
    return PackedNetwork(table, embeddings, blocks, aligned(floats))


def no_network() -> PackedNetwork:
    return new_network(np.zeros((0, WIDTH), np.float32), 0, 0)


def describer_of(features: Features | None) -> Describer:
    if features is None:
        return Describer(0, 0, 0, 0, 0, 0, 0, 0, np.zeros((2, 1), np.int64))
    shortlist, sizes = features.shortlist, (*features.position_sizes, *features.move_sizes)
    return Describer(
        address_of(shortlist, WORDS, WORDS, WORDS, WORD) if shortlist else 0,
        address_of(features.describe_position, WORDS, WORDS, WORDS),
        address_of(features.describe_move, WORDS, WORDS, WORD, WORDS),
        len(features.position_sizes),
        len(features.move_sizes),
        features.kinds,
        sum(features.move_sizes),
        features.rows - 1 if features.featureless_kind else 0,
        np.array([features.first_rows, np.array(sizes) - 1], np.int64),
    )


def new_context(
    simulator: Simulator,
    kernels: KernelAddresses,
    features: Features | None,
    network: PackedNetwork,
) -> Context:
    describer, most = describer_of(features), len(simulator.moves)
    longest = max(describer.position_features, describer.move_features)
    return Context(
        kernels,
        describer,
        network,
        np.zeros(simulator.world_size + (features.space if features else 0), np.int64),
        np.zeros(most, np.int64),
        np.zeros((most + 1, longest), np.int64),
        np.zeros(most, np.float32),
    )


@inlined
def _to_rows(describer: Describer, skip: int, size: int, shift: int, values: Words) -> None:
    # Clamping keeps a slip in a kit's features from reading outside the table.
    firsts, greatest = describer.bounds[0][skip:], describer.bounds[1][skip:]
    for feature in range(size):
        values[feature] = shift + firsts[feature] + max(0, min(values[feature], greatest[feature]))


@inlined
def position_rows(describer: Describer, node: Words, world: Words, out: Words) -> None:
    call(describer.describe_position, node, world, out)
    _to_rows(describer, 0, describer.position_features, 0, out)


@inlined
def move_rows(describer: Describer, node: Words, world: Words, move: int, out: Words) -> None:
    kind = call(describer.describe_move, node, world, move, out)
    skip, size = describer.position_features, describer.move_features
    shift = max(0, min(kind, describer.kinds - 1)) * describer.kind_rows
    _to_rows(describer, skip, size, shift, out)
    if kind == describer.kinds and describer.featureless_row:
        for feature in range(size):
            out[feature] = describer.featureless_row


@inlined
def add_rows(network: PackedNetwork, total: Floats, rows: Words, size: int, block: int) -> Floats:
    for index in range(size):
        total = add_scaled(total, load(network.table, rows[index] * network.blocks + block), 1.0)
    return total


@inlined
def named(network: PackedNetwork, row: int, block: int) -> int:
    """Where a block of one of the rows after the embeddings lies in the table."""
    return (network.embeddings + row) * network.blocks + block


@inlined
def share(network: PackedNetwork, rows: Words, size: int) -> None:
    """Sum what all the moves of a position have in common."""
    for block in range(network.blocks):
        bias = load(network.table, named(network, FIRST_BIAS, block))
        total = add_rows(network, bias, rows, size, block)
        store(network.floats, SHARED * network.blocks + block, total)


@inlined
def forward(network: PackedNetwork, rows: Words, size: int) -> float:
    """One move's score, after `share`. Both layers' activations stay in `floats`."""
    table, floats, blocks = network.table, network.floats, network.blocks
    for block in range(blocks):
        first = add_rows(network, load(floats, SHARED * blocks + block), rows, size, block)
        store(floats, FIRST * blocks + block, gate(first, first))
    score = np.float32(0.0)
    for block in range(blocks):
        # Two sums, so that each addition need not wait for the one before.
        even, odd = load(table, named(network, SECOND_BIAS, block)), load(floats, ZEROS)
        for source in range(blocks):
            units = floats[FIRST * blocks + source]
            at = named(network, SECOND_LAYER + WIDTH * source, block)
            for unit in range(0, WIDTH, 2):
                even = add_scaled(even, load(table, at + unit * blocks), units[unit])
                odd = add_scaled(odd, load(table, at + (unit + 1) * blocks), units[unit + 1])
        second = add_scaled(even, odd, 1.0)
        second = gate(second, second)
        store(floats, SECOND * blocks + block, second)
        first = load(floats, FIRST * blocks + block)
        direct = dot(first, load(table, named(network, FIRST_OUT, block)))
        score += direct + dot(second, load(table, named(network, SECOND_OUT, block)))
    return score  # type: ignore[return-value]


@inlined
def is_legal(context: Context, node: Words, move: int) -> bool:
    found = False
    for index in range(call(context.kernels.legal, node, context.world, context.moves)):
        found |= context.moves[index] == move
    return found


@inlined
def shortlist(context: Context, node: Words, total: int) -> int:
    if total > 1 and context.describer.shortlist:
        return call(context.describer.shortlist, node, context.world, context.moves, total)
    return total


@inlined
def list_moves(context: Context, node: Words) -> int:
    """Put the moves that the network chooses among in `context.moves`, and count them."""
    return shortlist(context, node, call(context.kernels.legal, node, context.world, context.moves))


@kernel
def score_moves(context: Context, node: Words, total: int) -> int:
    """Fill `context.rows` and `context.scores` for the listed moves, and give the best's index."""
    describer, scores, position = (
        context.describer,
        context.scores,
        context.rows[len(context.moves)],
    )
    position_rows(describer, node, context.world, position)
    for index in range(total):
        move_rows(describer, node, context.world, context.moves[index], context.rows[index])
    share(context.network, position, describer.position_features)
    best = 0
    for index in range(total):
        scores[index] = forward(context.network, context.rows[index], describer.move_features)
        best = index if scores[index] > scores[best] else best
    return best


@inlined
def to_probabilities(scores: Floats, total: int, best: int) -> None:
    """Replace the scores by their softmax."""
    top, weight = scores[best], np.float32(0.0)
    for index in range(total):
        scores[index] = np.exp(max(scores[index] - top, np.float32(-30.0)))
        weight += scores[index]
    for index in range(total):
        scores[index] /= weight
