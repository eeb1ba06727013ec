"""Passing values between related nodes, and the gradient of that.

Each unit of a node becomes `relu(sum(weight[relation] * relu(unit[relation])))`, where a relation
to a group gives the sum over its members. Units do not mix here, so this costs little beside a
dense layer. Values have a whole number of blocks of 32 units, as in `network.table`.
"""

import numpy as np

from solitaire_agents.network.cards.graph import FIRST_NODE, GROUPS, RELATIONS, Graph
from solitaire_agents.network.lanes import WIDTH, add_product, add_scaled, gate, load, store
from solitaire_agents.network.table import aligned
from solitaire_envs.arrays import Floats
from solitaire_envs.compiled import inlined, kernel

_RELATIONS = len(RELATIONS)  # as a constant, so that the loops over them are unrolled


@inlined
def _fill_slots(graph: Graph, game: int, block: int, values: Floats, slots: Floats) -> None:
    blocks, first, zero = len(values) // len(graph.owners), graph.starts[game], load(slots, 0)
    for slot in range(FIRST_NODE):
        store(slots, slot, zero)
    for node in range(first, graph.starts[game + 1]):
        value = load(values, node * blocks + block)
        value = gate(value, value)
        store(slots, FIRST_NODE + node - first, value)
        for member in range(GROUPS):
            group = graph.groups[node, member]
            store(slots, group, add_scaled(load(slots, group), value, 1.0))


@kernel
def _mix(graph: Graph, values: Floats, weights: Floats, slots: Floats, out: Floats) -> None:
    blocks, relations = len(values) // len(graph.owners), graph.relations
    for game in range(len(graph.starts) - 1):
        for block in range(blocks):
            _fill_slots(graph, game, block, values, slots)
            for node in range(graph.starts[game], graph.starts[game + 1]):
                total = load(slots, 0)
                for relation in range(_RELATIONS):
                    heard = load(slots, relations[node, relation])
                    total = add_product(total, heard, load(weights, relation * blocks + block))
                store(out, node * blocks + block, gate(total, total))


@kernel
def _unmix(
    graph: Graph,
    values: Floats,
    weights: Floats,
    mixed: Floats,
    slopes: Floats,
    space: Floats,
    value_slopes: Floats,
    weight_slopes: Floats,
) -> None:
    blocks, relations = len(values) // len(graph.owners), graph.relations
    slots, slot_slopes = space[: len(space) // 2], space[len(space) // 2 :]
    for game in range(len(graph.starts) - 1):
        first, stop = graph.starts[game], graph.starts[game + 1]
        for block in range(blocks):
            _fill_slots(graph, game, block, values, slots)
            for slot in range(FIRST_NODE + stop - first):
                store(slot_slopes, slot, load(slots, 0))
            for node in range(first, stop):
                slope = gate(
                    load(slopes, node * blocks + block), load(mixed, node * blocks + block)
                )
                for relation in range(_RELATIONS):
                    slot, row = relations[node, relation], relation * blocks + block
                    total = add_product(load(weight_slopes, row), slope, load(slots, slot))
                    store(weight_slopes, row, total)
                    total = add_product(load(slot_slopes, slot), slope, load(weights, row))
                    store(slot_slopes, slot, total)
            for node in range(first, stop):
                total = load(slot_slopes, FIRST_NODE + node - first)
                for member in range(GROUPS):
                    total = add_scaled(total, load(slot_slopes, graph.groups[node, member]), 1.0)
                row = node * blocks + block
                store(value_slopes, row, gate(total, load(values, row)))


def _blocks(array: Floats) -> Floats:
    return np.ascontiguousarray(array, np.float32).reshape(-1, WIDTH)


def _space(rows: int) -> Floats:
    return aligned(np.zeros((rows, WIDTH), np.float32))


def mix(graph: Graph, values: Floats, weights: Floats, out: Floats) -> None:
    """`values` and `out` have a row for each node, and `weights` one for each relation."""
    _mix(graph, _blocks(values), _blocks(weights), _space(graph.slots), out.reshape(-1, WIDTH))


def unmix(
    graph: Graph, values: Floats, weights: Floats, mixed: Floats, slopes: Floats, out: Floats
) -> Floats:
    """From the `slopes` of `mixed`, put those of `values` in `out`, and give those of `weights`."""
    given = map(_blocks, (values, weights, mixed, slopes))
    weight_slopes = _space(weights.size // WIDTH)
    _unmix(graph, *given, _space(2 * graph.slots), out.reshape(-1, WIDTH), weight_slopes)  # type: ignore[call-arg]
    return weight_slopes.reshape(weights.shape)
