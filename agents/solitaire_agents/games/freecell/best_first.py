"""The solver's kernels: best-first search over a set of visited positions, whose keys are exact.

A position is what each card lies on, as sets. A card that does not fit the one beneath it has not
moved since the search began, so the first position says where it is.
"""

from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.simulator import copy_words
from solitaire_agents.engine.visited import add_row
from solitaire_agents.games.freecell.features import safe_cards
from solitaire_agents.planning.driver import EXHAUSTED, INCOMPLETE, SEARCHING, SOLVED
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
from solitaire_envs.game.forward.history import QUIET, mark

# A node. The first five words are its key. STEP is its parent, its count of quiet moves and the
# action that made it; NEXT is the node after it in its queue.
HOME, CELLS, BASES, FIRST, SECOND, TOPS, STEP, NEXT = range(8)
NODE_WORDS, KEY_SIZE = 8, 5
_QUIET_AT, _PARENT_AT, _MOST_QUIET, _ACTION_BITS = 9, 25, 0xFFFF, 0x1FF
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


class Frontier(NamedTuple):
    nodes: Words
    seen: Words
    queues: Words
    """For each cost, its latest open node, or -1."""
    dealt_on: Words
    counters: Words
    history: Words
    """Under forward moves, the changes that lead back from the start to earlier positions."""


@inlined
def _beneath(frontier: Frontier, node: Words, card: int) -> int:
    """For a card in a column; -1 if it is at the bottom."""
    if ((node[FIRST] | node[SECOND]) >> card) & 1:
        return parent_of(card, TO_FIRST_PARENT + ((node[SECOND] >> card) & 1))
    return -1 if (node[BASES] >> card) & 1 else int(frontier.dealt_on[card])


@inlined
def _is_quiet(node: Words, action: int) -> bool:
    card, target = split(action)
    fitted = node[CELLS] | node[BASES] | node[FIRST] | node[SECOND]
    return bool(action >= 0 and target != TO_FOUNDATION and (fitted >> card) & 1)


@inlined
def _move(frontier: Frontier, node: Words, action: int) -> None:
    card, target = split(action)
    bit = 1 << card
    if node[CELLS] & bit:
        node[TOPS] |= bit
    else:
        node[TOPS] |= (1 << (_beneath(frontier, node, card) + 1)) >> 1
    for word in (CELLS, BASES, FIRST, SECOND):
        node[word] &= ~bit
    node[target] |= bit  # the targets are in the order of a node's words
    if target >= TO_FIRST_PARENT:
        node[TOPS] &= ~(1 << parent_of(card, target))
    elif target != TO_EMPTY:
        node[TOPS] &= ~bit


@inlined
def _play_safe_cards(frontier: Frontier, node: Words, line: Words) -> int:
    """Lists the moves, and counts them."""
    total = 0
    while True:
        safe = safe_cards(node[HOME]) & (node[TOPS] | node[CELLS])
        if not safe:
            return total
        line[total], total = lowest(safe), total + 1
        _move(frontier, node, lowest(safe))


@inlined
def _cost(frontier: Frontier, node: Words) -> int:
    tops, wanted, blockers, buried = node[TOPS], next_up(node[HOME]), 0, 0
    while tops:
        card, tops, higher, above = lowest(tops), tops & (tops - 1), 0, 0
        while card >= 0:
            blocking = higher >> ((card | 3) + 1)
            blockers += count(blocking)
            higher = (higher & ((2 << (card | 3)) - 1)) | (1 << card)
            buried, above = buried + above * ((wanted >> card) & 1), above + 1
            card = _beneath(frontier, node, card)
    misfits = 52 - count(node[HOME] | node[CELLS] | node[BASES] | node[FIRST] | node[SECOND])
    weights = STYLES[frontier.counters[STYLE]]
    cost = weights[0] * (52 - count(node[HOME])) + weights[1] * blockers + weights[2] * misfits
    cost += weights[3] * buried + weights[4] * count(node[CELLS]) + weights[5] * count(node[BASES])
    return int(min(COSTS - 1, cost))


@inlined
def _repeats_history(frontier: Frontier, node: Words) -> bool:
    if node[HOME] != frontier.nodes[0, HOME]:
        return False
    change, repeats = 0, False
    for word in (CELLS, BASES, FIRST, SECOND):
        cards = node[word] ^ frontier.nodes[0, word]
        while cards:
            change ^= mark(8 * lowest(cards) + word)
            cards &= cards - 1
    for earlier in frontier.history:
        repeats |= earlier == change
    return repeats


@kernel
def _try(frontier: Frontier, parent: int, action: int, line: Words) -> None:
    counters, number = frontier.counters, frontier.counters[NODES]
    node = frontier.nodes[number]
    copy_words(frontier.nodes[parent], node, NODE_WORDS)
    quiet = (node[STEP] >> _QUIET_AT) & _MOST_QUIET
    if action >= 0:
        quiet = quiet + 1 if _is_quiet(node, action) else 0
        _move(frontier, node, action)
        if quiet and len(frontier.history) and _repeats_history(frontier, node):
            return
        if 0 < counters[PATIENCE] < quiet:
            counters[CUT] = 1
            return
    if _play_safe_cards(frontier, node, line):
        quiet = 0
    if add_row(frontier.seen, frontier.nodes, KEY_SIZE, number):
        cost = _cost(frontier, node)
        node[STEP] = (parent << _PARENT_AT) | (min(quiet, _MOST_QUIET) << _QUIET_AT) | (action + 1)
        node[NEXT], frontier.queues[cost] = frontier.queues[cost], number
        counters[NODES], counters[CHEAPEST] = number + 1, min(cost, counters[CHEAPEST])
        if node[HOME] == DECK:
            counters[WON_AT] = number


@kernel
def begin(frontier: Frontier, state: Words, line: Words) -> None:
    """Node 0 is the state, and node 1 is that after its safe cards."""
    root, counters = frontier.nodes[0], frontier.counters
    root[HOME], root[CELLS], root[BASES] = (
        state[words.FOUNDATION],
        state[words.CELLS],
        state[words.BASES],
    )
    root[FIRST], root[SECOND] = state[words.ON_FIRST], state[words.ON_SECOND]
    root[TOPS], root[STEP], frontier.queues[:] = state[words.TOPS], state[QUIET] << _QUIET_AT, -1
    for card in range(52):
        frontier.dealt_on[card] = int(state.view(np.uint8)[words.BENEATH + card]) - 1
    counters[NODES], counters[CHEAPEST], counters[CELL_COUNT] = 1, COSTS, state[words.CELL_COUNT]
    _try(frontier, 0, -1, line)


@kernel
def search(frontier: Frontier, line: Words, stop: int) -> int:
    """Carry on until the search is decided, or there are `stop` nodes."""
    counters = frontier.counters
    while not counters[WON_AT] and counters[NODES] < stop:
        while counters[CHEAPEST] < COSTS and frontier.queues[counters[CHEAPEST]] < 0:
            counters[CHEAPEST] += 1
        if counters[CHEAPEST] == COSTS:
            return INCOMPLETE if counters[CUT] else EXHAUSTED
        parent = frontier.queues[counters[CHEAPEST]]
        node = frontier.nodes[parent]
        frontier.queues[counters[CHEAPEST]] = node[NEXT]
        tops, cells = node[TOPS], node[CELLS]
        free, empty = counters[CELL_COUNT] - count(cells), 8 - count(node[BASES])
        to_parent = run_heads(tops, node[FIRST], node[SECOND], (free + 1) << empty) | cells
        to_empty = run_heads(tops, node[FIRST], node[SECOND], ((free + 1) << empty) >> 1)
        movers = (
            (tops | cells) & next_up(node[HOME]),
            tops if free else 0,
            (to_empty & ~node[BASES]) | cells if empty else 0,
            to_parent & children(tops & FIRST_SUITS),
            to_parent & children(tops & ~FIRST_SUITS),
        )
        for target in (TO_CELL, TO_EMPTY, TO_FIRST_PARENT, TO_SECOND_PARENT, TO_FOUNDATION):
            cards = movers[target]
            while cards:
                _try(frontier, parent, FIRST_ACTIONS[target] + lowest(cards), line)
                cards &= cards - 1
    return SOLVED if counters[WON_AT] else SEARCHING


@kernel
def trace(frontier: Frontier, line: Words, out: Words) -> int:
    """Write the winning line's forward moves so that they end with `out`, and count them."""
    number, first, spare = (
        frontier.counters[WON_AT],
        len(out),
        frontier.nodes[frontier.counters[NODES]],
    )
    while number:
        step = frontier.nodes[number, STEP]
        number, action, total = step >> _PARENT_AT, (step & _ACTION_BITS) - 1, 0
        copy_words(frontier.nodes[number], spare, NODE_WORDS)
        if action >= 0:
            _move(frontier, spare, action)
            line[0], total = action, 1
        total += _play_safe_cards(frontier, spare, line[total:])
        if total > first:
            return -1
        first -= total
        copy_words(line, out[first:], total)
    return len(out) - first
