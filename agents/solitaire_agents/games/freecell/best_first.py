"""The solver's kernels: best-first search over a set of visited positions, whose keys are exact.

A position is what each card lies on, as sets. A card that does not fit the one beneath it has not
moved since the search began, so the first position says where it is.
"""

from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.simulator import copy_words, digest
from solitaire_agents.games.freecell.features import safe_cards
from solitaire_envs.arrays import Words
from solitaire_envs.card_sets import DECK, FIRST_SUITS, children, next_up
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.freecell import state as words
from solitaire_envs.freecell.actions import (
    FIRST_ACTIONS,
    TO_CELL,
    TO_EMPTY,
    TO_FIRST_PARENT,
    TO_FOUNDATION,
    TO_SECOND_PARENT,
    parent_of,
    split,
)
from solitaire_envs.freecell.rules import run_heads

# A node. The first five words are its key. STEP is its parent, its count of quiet moves and the
# action that made it; NEXT is the node after it in its queue.
HOME, CELLS, BASES, FIRST, SECOND, TOPS, STEP, NEXT = range(8)
NODE_WORDS, _KEY = 8, 5
NODES, CHEAPEST, CUT, WON_AT, CELL_COUNT, PATIENCE, STYLE, COUNTERS = range(8)
COSTS = 2048
# Weights for cards not home, blockers, misfits, cards on the next ones, cells and columns in use.
STYLES = np.array(
    [
        [2, 3, 2, 1, 3, 4],
        [0, 1, 4, 0, 4, 6],
        [4, 0, 0, 2, 2, 2],
        [0, 2, 0, 0, 6, 9],
        [1, 0, 5, 1, 1, 1],
        [0, 1, 0, 3, 4, 4],
        [0, 0, 1, 0, 3, 4],
    ]
)
MOST_CHILDREN = 256
SEARCHING, SOLVED, EXHAUSTED = range(3)


class Tree(NamedTuple):
    nodes: Words
    slots: Words
    queues: Words
    """For each cost, its latest open node, or -1."""
    dealt_on: Words
    counters: Words


@inlined
def _beneath(tree: Tree, node: Words, card: int) -> int:
    """For a card in a column; -1 if it is at the bottom."""
    if (node[FIRST] | node[SECOND]) >> card & 1:
        return parent_of(card, TO_FIRST_PARENT + (node[SECOND] >> card & 1))
    return -1 if node[BASES] >> card & 1 else int(tree.dealt_on[card])


@inlined
def _is_quiet(node: Words, action: int) -> bool:
    card, target = split(action)
    fitted = node[CELLS] | node[BASES] | node[FIRST] | node[SECOND]
    return bool(action >= 0 and target != TO_FOUNDATION and fitted >> card & 1)


@inlined
def _move(tree: Tree, node: Words, action: int) -> None:
    card, target = split(action)
    bit = 1 << card
    if node[CELLS] & bit:
        node[TOPS] |= bit
    else:
        node[TOPS] |= 1 << _beneath(tree, node, card) + 1 >> 1
    for word in (CELLS, BASES, FIRST, SECOND):
        node[word] &= ~bit
    node[target] |= bit  # the targets are in the order of a node's words
    if target >= TO_FIRST_PARENT:
        node[TOPS] &= ~(1 << parent_of(card, target))
    elif target != TO_EMPTY:
        node[TOPS] &= ~bit


@kernel
def step(tree: Tree, node: Words, action: int, line: Words) -> int:
    """Play an action (-1 for none) and then the safe cards. Lists the moves, and counts them."""
    total = 0
    while True:
        if action >= 0:
            line[total], total = action, total + 1
            _move(tree, node, action)
        safe = safe_cards(node[HOME]) & (node[TOPS] | node[CELLS])
        if not safe:
            return total
        action = lowest(safe)


@inlined
def _cost(tree: Tree, node: Words) -> int:
    tops, wanted, blockers, buried = node[TOPS], next_up(node[HOME]), 0, 0
    while tops:
        card, tops, higher, above = lowest(tops), tops & tops - 1, 0, 0
        while card >= 0:
            blocking = higher >> (card | 3) + 1
            blockers, higher = (
                blockers + count(blocking),
                higher & (2 << (card | 3)) - 1 | 1 << card,
            )
            buried, above = buried + above * (wanted >> card & 1), above + 1
            card = _beneath(tree, node, card)
    misfits = 52 - count(node[HOME] | node[CELLS] | node[BASES] | node[FIRST] | node[SECOND])
    weights = STYLES[tree.counters[STYLE]]
    cost = weights[0] * (52 - count(node[HOME])) + weights[1] * blockers + weights[2] * misfits
    cost += weights[3] * buried + weights[4] * count(node[CELLS]) + weights[5] * count(node[BASES])
    return int(min(COSTS - 1, cost))


@inlined
def _slot(tree: Tree, number: int) -> tuple[int, int]:
    """Where a node is listed, or could be, and its entry: a part of its hash, and its number."""
    hashed, slots = digest(tree.nodes[number], _KEY, 1), tree.slots
    mark, slot = hashed >> 32 << 32 | 1 << 62, hashed >> 32 & len(slots) - 1
    while slots[slot]:
        if slots[slot] >> 32 == mark >> 32:
            other, differences = slots[slot] & 0xFFFFFFFF, 0
            for word in range(_KEY):
                differences |= tree.nodes[other, word] ^ tree.nodes[number, word]
            if not differences:
                break
        slot = slot + 1 & len(slots) - 1
    return slot, mark | number


@kernel
def index(tree: Tree) -> None:
    for number in range(1, tree.counters[NODES]):
        slot, entry = _slot(tree, number)
        tree.slots[slot] = entry


@kernel
def _try(tree: Tree, parent: int, action: int, line: Words) -> None:
    counters, number = tree.counters, tree.counters[NODES]
    node = tree.nodes[number]
    copy_words(tree.nodes[parent], node, NODE_WORDS)
    quiet = (node[STEP] >> 9 & 0xFFFF) + 1 if _is_quiet(node, action) else 0
    if 0 < counters[PATIENCE] < quiet:
        counters[CUT] = 1
        return
    quiet *= step(tree, node, action, line) == 1
    slot, entry = _slot(tree, number)
    if not tree.slots[slot]:
        tree.slots[slot], cost = entry, _cost(tree, node)
        node[STEP] = parent << 25 | min(quiet, 0xFFFF) << 9 | action + 1
        node[NEXT], tree.queues[cost] = tree.queues[cost], number
        counters[NODES], counters[CHEAPEST] = number + 1, min(cost, counters[CHEAPEST])
        counters[WON_AT] = number if node[HOME] == DECK else counters[WON_AT]


@kernel
def begin(tree: Tree, state: Words, line: Words) -> None:
    """Node 0 is the state, and node 1 is that after its safe cards."""
    root, counters = tree.nodes[0], tree.counters
    root[HOME], root[CELLS], root[BASES] = (
        state[words.FOUNDATION],
        state[words.CELLS],
        state[words.BASES],
    )
    root[FIRST], root[SECOND] = state[words.ON_FIRST], state[words.ON_SECOND]
    root[TOPS], root[STEP], tree.queues[:] = state[words.TOPS], 0, -1
    for card in range(52):
        tree.dealt_on[card] = int(state.view(np.uint8)[words.BENEATH + card]) - 1
    counters[NODES], counters[CHEAPEST], counters[CELL_COUNT] = 1, COSTS, state[words.CELL_COUNT]
    _try(tree, 0, -1, line)


@kernel
def search(tree: Tree, line: Words, stop: int) -> int:
    """Carry on until the search is decided, or there are `stop` nodes."""
    counters = tree.counters
    while not counters[WON_AT] and counters[NODES] < stop:
        while counters[CHEAPEST] < COSTS and tree.queues[counters[CHEAPEST]] < 0:
            counters[CHEAPEST] += 1
        if counters[CHEAPEST] == COSTS:
            return EXHAUSTED
        parent = tree.queues[counters[CHEAPEST]]
        node = tree.nodes[parent]
        tree.queues[counters[CHEAPEST]] = node[NEXT]
        tops, cells = node[TOPS], node[CELLS]
        free, empty = counters[CELL_COUNT] - count(cells), 8 - count(node[BASES])
        to_parent = run_heads(tops, node[FIRST], node[SECOND], free + 1 << empty) | cells
        to_empty = run_heads(tops, node[FIRST], node[SECOND], free + 1 << empty >> 1)
        movers = (
            (tops | cells) & next_up(node[HOME]),
            tops if free else 0,
            to_empty & ~node[BASES] | cells if empty else 0,
            to_parent & children(tops & FIRST_SUITS),
            to_parent & children(tops & ~FIRST_SUITS),
        )
        for target in (TO_CELL, TO_EMPTY, TO_FIRST_PARENT, TO_SECOND_PARENT, TO_FOUNDATION):
            cards = movers[target]
            while cards:
                _try(tree, parent, FIRST_ACTIONS[target] + lowest(cards), line)
                cards &= cards - 1
    return SOLVED if counters[WON_AT] else SEARCHING


@kernel
def trace(tree: Tree, line: Words, out: Words) -> int:
    """Write the winning line's forward moves so that they end with `out`, and count them."""
    number, first, spare = tree.counters[WON_AT], len(out), tree.nodes[tree.counters[NODES]]
    while number:
        number, action = tree.nodes[number, STEP] >> 25, (tree.nodes[number, STEP] & 511) - 1
        copy_words(tree.nodes[number], spare, NODE_WORDS)
        total = step(tree, spare, action, line)
        if total > first:
            return -1
        first -= total
        copy_words(line, out[first:], total)
    return len(out) - first
