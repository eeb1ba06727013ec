"""The backward passes of the move network and its critic, and Adam."""

from typing import NamedTuple

import numpy as np

from solitaire_agents.network.lanes import WIDTH, add_scaled, dot, gate, load, store
from solitaire_agents.network.scoring import (
    FIRST,
    LOWER,
    SECOND,
    SHARED_SLOPE,
    UPPER,
    ZEROS,
    Network,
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


class Sums(NamedTuple):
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
def add_move(network: Network, rows: Words, size: int, slope: float, sums: Sums) -> None:
    """After `share`, add `slope` times the gradient of a move's score. `add_position` ends it."""
    forward(network, rows, size)
    table, floats, blocks, out = network.table, network.floats, network.blocks, sums.actor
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
                even = add_scaled(even, load(sums.transposed, at + unit * blocks), units[unit])
                following = load(sums.transposed, at + (unit + 1) * blocks)
                odd = add_scaled(odd, following, units[unit + 1])
        lower = gate(add_scaled(even, odd, 1.0), load(floats, FIRST * blocks + block))
        _add(floats, SHARED_SLOPE * blocks + block, lower, 1.0)
        for index in range(size):
            _add(out, rows[index] * blocks + block, lower, 1.0)


@inlined
def add_position(network: Network, rows: Words, size: int, sums: Sums) -> None:
    """Pass what its moves have gathered to the rows of their position."""
    floats, blocks = network.floats, network.blocks
    for block in range(blocks):
        slope = load(floats, SHARED_SLOPE * blocks + block)
        store(floats, SHARED_SLOPE * blocks + block, load(floats, ZEROS))
        _add(sums.actor, named(network, FIRST_BIAS, block), slope, 1.0)
        for index in range(size):
            _add(sums.actor, rows[index] * blocks + block, slope, 1.0)


@kernel
def value_of(critic: Network, rows: Words, size: int) -> float:
    value = critic.table[named(critic, CRITIC_OFFSET, 0), 0]
    for block in range(critic.blocks):
        bias = load(critic.table, named(critic, CRITIC_BIAS, block))
        hidden = add_rows(critic, bias, rows, size, block)
        store(critic.floats, LOWER * critic.blocks + block, gate(hidden, hidden))
        value += dot(gate(hidden, hidden), load(critic.table, named(critic, CRITIC_OUT, block)))
    return float(value)


@kernel
def add_value(critic: Network, rows: Words, size: int, slope: float, sums: Sums) -> None:
    """Add `slope` times the gradient of a position's value."""
    value_of(critic, rows, size)
    sums.critic[named(critic, CRITIC_OFFSET, 0), 0] += slope
    for block in range(critic.blocks):
        hidden = load(critic.floats, LOWER * critic.blocks + block)
        lower = gate(load(critic.table, named(critic, CRITIC_OUT, block)), hidden)
        _add(sums.critic, named(critic, CRITIC_OUT, block), hidden, slope)
        _add(sums.critic, named(critic, CRITIC_BIAS, block), lower, slope)
        for index in range(size):
            _add(sums.critic, rows[index] * critic.blocks + block, lower, slope)


@kernel
def ascend(
    table: Floats, parts: Floats, moments: Floats, rate: float, first: int, stop: int
) -> None:
    """Adam's step for some rows, on the sum of the gradient's `parts`, which it clears."""
    step, tiny = np.float32(rate), np.float32(1e-12)  # `tiny` keeps slow subnormal numbers away
    total, mean, square = parts[0], moments[0], moments[1]
    for row in range(first, stop):
        for part in range(1, len(parts)):
            _add(total, row, load(parts[part], row), 1.0)
            _add(parts[part], row, load(parts[part], row), -1.0)
        for unit in range(WIDTH):
            slope, total[row, unit] = total[row, unit] + tiny, 0.0
            mean[row, unit] += np.float32(0.1) * (slope - mean[row, unit])
            square[row, unit] += np.float32(0.002) * (slope * slope - square[row, unit])
            # The constant damps rows that are seldom met, which Adam would otherwise throw about.
            damped = np.sqrt(square[row, unit]) + np.float32(0.01)
            table[row, unit] += step * mean[row, unit] / damped
