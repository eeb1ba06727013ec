"""The backward passes of the move network and its critic."""

from typing import NamedTuple

from solitaire_agents.network.lanes import WIDTH, add_scaled, dot, gate, load, store
from solitaire_agents.network.scoring import (
    FIRST,
    LOWER,
    SECOND,
    SHARED_SLOPE,
    UPPER,
    ZEROS,
    PackedNetwork,
    add_rows,
    forward,
    named,
)
from solitaire_agents.network.table import (
    FIRST_BIAS,
    FIRST_OUT,
    SECOND_BIAS,
    SECOND_LAYER,
    SECOND_OUT,
)
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.compiled import inlined, kernel

# A critic's rows after its embeddings. The last has the output's bias in its first place.
CRITIC_BIAS, CRITIC_OUT, CRITIC_OFFSET, CRITIC_ROWS = range(4)


class Gradients(NamedTuple):
    """Where one thread adds up gradients."""

    actor: Floats
    critic: Floats
    transposed: Floats
    """The second layer with a row for each of its own units, which spares the backward pass from
    summing across a vector."""


@inlined
def _add(table: Floats, row: int, vector: Floats, factor: float) -> None:
    store(table, row, add_scaled(load(table, row), vector, factor))


@kernel
def add_move(
    network: PackedNetwork, rows: Words, size: int, slope: float, gradients: Gradients
) -> None:
    """After `share`, add `slope` times the gradient of a move's score. `add_position` ends it."""
    forward(network, rows, size)
    table, floats, blocks, out = network.table, network.floats, network.blocks, gradients.actor
    for block in range(blocks):
        second = load(floats, SECOND * blocks + block)
        _add(out, named(network, FIRST_OUT, block), load(floats, FIRST * blocks + block), slope)
        _add(out, named(network, SECOND_OUT, block), second, slope)
        weights = load(table, named(network, SECOND_OUT, block))
        upper = gate(add_scaled(load(floats, ZEROS), weights, slope), second)
        store(floats, UPPER * blocks + block, upper)
        _add(out, named(network, SECOND_BIAS, block), upper, 1.0)
        for source in range(blocks):
            units = floats[FIRST * blocks + source]
            at = named(network, SECOND_LAYER + WIDTH * source, block)
            for unit in range(WIDTH):
                _add(out, at + unit * blocks, upper, units[unit])
    for block in range(blocks):
        odd = load(floats, ZEROS)
        even = add_scaled(odd, load(table, named(network, FIRST_OUT, block)), slope)
        for source in range(blocks):
            units, at = floats[UPPER * blocks + source], WIDTH * source * blocks + block
            for unit in range(0, WIDTH, 2):
                even = add_scaled(even, load(gradients.transposed, at + unit * blocks), units[unit])
                following = load(gradients.transposed, at + (unit + 1) * blocks)
                odd = add_scaled(odd, following, units[unit + 1])
        lower = gate(add_scaled(even, odd, 1.0), load(floats, FIRST * blocks + block))
        _add(floats, SHARED_SLOPE * blocks + block, lower, 1.0)
        for index in range(size):
            _add(out, rows[index] * blocks + block, lower, 1.0)


@inlined
def add_position(network: PackedNetwork, rows: Words, size: int, gradients: Gradients) -> None:
    """Pass what its moves have gathered to the rows of their position."""
    floats, blocks = network.floats, network.blocks
    for block in range(blocks):
        slope = load(floats, SHARED_SLOPE * blocks + block)
        store(floats, SHARED_SLOPE * blocks + block, load(floats, ZEROS))
        _add(gradients.actor, named(network, FIRST_BIAS, block), slope, 1.0)
        for index in range(size):
            _add(gradients.actor, rows[index] * blocks + block, slope, 1.0)


@kernel
def value_of(critic: PackedNetwork, rows: Words, size: int) -> float:
    value = critic.table[named(critic, CRITIC_OFFSET, 0), 0]
    for block in range(critic.blocks):
        bias = load(critic.table, named(critic, CRITIC_BIAS, block))
        hidden = add_rows(critic, bias, rows, size, block)
        store(critic.floats, LOWER * critic.blocks + block, gate(hidden, hidden))
        value += dot(gate(hidden, hidden), load(critic.table, named(critic, CRITIC_OUT, block)))
    return float(value)


@kernel
def add_value(
    critic: PackedNetwork, rows: Words, size: int, slope: float, gradients: Gradients
) -> None:
    """Add `slope` times the gradient of a position's value."""
    value_of(critic, rows, size)
    gradients.critic[named(critic, CRITIC_OFFSET, 0), 0] += slope
    for block in range(critic.blocks):
        hidden = load(critic.floats, LOWER * critic.blocks + block)
        lower = gate(load(critic.table, named(critic, CRITIC_OUT, block)), hidden)
        _add(gradients.critic, named(critic, CRITIC_OUT, block), hidden, slope)
        _add(gradients.critic, named(critic, CRITIC_BIAS, block), lower, slope)
        for index in range(size):
            _add(gradients.critic, rows[index] * critic.blocks + block, lower, slope)
