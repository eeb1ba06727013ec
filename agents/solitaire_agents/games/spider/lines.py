"""Best-first search over the lines that end with a card being shown, or with a win.

No line passes a turned card or a deal, so the search never needs an unseen card. Positions that
differ only in the order of their columns count as one.
"""

from typing import NamedTuple

import numpy as np

from solitaire_agents.games.spider import piles as p
from solitaire_agents.games.spider.evaluation import (
    COMPLETED,
    DEALING,
    MOVING,
    TURNING,
    Nodes,
    appraise,
    share_out,
)
from solitaire_agents.games.spider.piles import (
    BARE_PILES,
    EMPTY,
    HEAD,
    LENGTH,
    TOP,
    UNDER,
    PileCache,
)
from solitaire_envs.arrays import Bools, Floats, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.game.forward.history import PATIENCE, QUIET, mark
from solitaire_envs.spider import state as words
from solitaire_envs.spider.actions import DEAL, join
from solitaire_envs.spider.rules import card_at, height

# A node is ten piles, the count of completed runs, and these.
PARENT, ACTION, QUIET_MOVES, DEPTH, COMES = range(COMPLETED + 1, COMPLETED + 6)
NODE_WORDS = 16
# Open nodes queue by their count of empty columns, and the queues take turns. Filling a column
# always looks bad at first, and a single queue would never get round to it.
_OPEN_QUEUES = 10
ENDS, FALLBACKS = _OPEN_QUEUES, _OPEN_QUEUES + 1
NODES = FALLBACKS + 1  # in `sizes`, after the queues' own
MOST_DEPTH = 200

_OVERTIME = 4
"""How many times its budget a search may use while no line has reached an end."""
_MOST_CHILDREN = 256
_MOVE_COST, _RUN_COST, WON = 0.004, 0.02, 1000.0
_ID_BITS, _SCALE = 26, 1 << 16


class Tree(NamedTuple):
    cache: PileCache
    nodes: Nodes
    seen: Words
    queues: Words
    """Heaps of a value above a node's number."""
    sizes: Words


def new_tree(weights: Floats, budget: int) -> Tree:
    room = _OVERTIME * budget + 3 * _MOST_CHILDREN
    return Tree(
        p.new_cache(weights, 2 * room + words.CARDS),
        np.zeros((room, NODE_WORDS), np.int32),
        np.zeros(2 << room.bit_length(), np.int64),
        np.zeros((NODES, room), np.int64),
        np.zeros(NODES + 1, np.int64),
    )


@inlined
def _pile(cache: PileCache, under: int, head: int, length: int) -> int:
    """The number of a pile, which is stored if it is new."""
    key, slots = (under << 10) | (head << 4) | length, cache.slots
    slot = ((key * 0x9E3779B1) >> 16) & (len(slots) - 1)
    while slots[slot]:
        if slots[slot] >> _ID_BITS == key:
            return int(slots[slot] & ((1 << _ID_BITS) - 1))
        slot = (slot + 1) & (len(slots) - 1)
    pile, piles = int(cache.facts[p.PILES]), cache.piles
    cache.facts[p.PILES] += 1
    slots[slot] = (key << _ID_BITS) | pile
    piles[pile, UNDER], piles[pile, HEAD], piles[pile, LENGTH] = under, head, length
    p.summarise(piles, pile)
    share_out(cache, pile)
    return pile


@inlined
def _read_facts(facts: Words, state: Words) -> None:
    values = state.view(np.uint8)
    facts[p.ROWS_LEFT], facts[p.RELAXED] = state[words.STOCK] // 10, state[words.RELAXED]
    for rank in range(13):
        facts[p.UNSEEN_OF_RANK + rank] = 0
    for suit in range(4):
        left, missing = (
            words.copies(state[words.SUIT_COUNT], suit) - state[words.COMPLETED + suit],
            0,
        )
        for rank in range(13):
            facts[p.UNSEEN_OF_RANK + rank] += values[words.HIDDEN + 4 * rank + suit]
            missing += values[words.HIDDEN + 4 * rank + suit] == left
        facts[p.MISSING_OF_SUIT + suit] = min((missing + 1) >> 1, 2)


@kernel
def read_columns(cache: PileCache, state: Words, node: Nodes) -> None:
    """Fill `node` with what a player sees of the columns of `state`."""
    for column in range(10):
        pile = state[words.DOWN_COUNTS + column]
        above = height(state, column) - pile - 1
        while above >= 0:
            head, length = card_at(state, column, above), 1
            while length <= above and card_at(state, column, above - length) == head - 4 * length:
                length += 1
            pile, above = _pile(cache, pile, head, length), above - length
        node[column] = pile
    node[COMPLETED] = node[DEPTH] = 0
    for suit in range(4):
        node[COMPLETED] += state[words.COMPLETED + suit]
    node[PARENT], node[QUIET_MOVES], node[COMES] = -1, state[QUIET], MOVING


@kernel
def read_state(cache: PileCache, state: Words, node: Nodes) -> None:
    """The same, after forgetting all piles and counting the unseen cards afresh."""
    cache.slots[:] = 0
    cache.facts[p.PILES] = BARE_PILES
    _read_facts(cache.facts, state)
    for pile in range(BARE_PILES):
        p.summarise_bare(cache.piles, pile)
        share_out(cache, pile)
    read_columns(cache, state, node)


@inlined
def _push(tree: Tree, queue: int, value: float, node: int) -> None:
    heap, place, entry = tree.queues[queue], tree.sizes[queue], int(value * _SCALE) << _ID_BITS
    tree.sizes[queue] += 1
    while place and heap[(place - 1) >> 1] < entry:
        heap[place], place = heap[(place - 1) >> 1], (place - 1) >> 1
    heap[place] = entry | node


@kernel
def pop(tree: Tree, queue: int) -> tuple[int, float]:
    """Take the best node off a queue that is not empty, and give it with its value."""
    tree.sizes[queue] -= 1
    heap, size, place = tree.queues[queue], tree.sizes[queue], 0
    best, last = heap[0], heap[size]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += heap[child + 1] > heap[child]
        if heap[child] <= last:
            break
        heap[place], place = heap[child], child
    heap[place] = last
    return best & ((1 << _ID_BITS) - 1), (best >> _ID_BITS) / _SCALE


@inlined
def _is_new(seen: Words, node: Nodes) -> bool:
    key = 1
    for column in range(10):
        key += 2 * (mark(node[column]) >> 5)
    slot = (key >> 8) & (len(seen) - 1)
    while seen[slot] and seen[slot] != key:
        slot = (slot + 1) & (len(seen) - 1)
    new = seen[slot] == 0
    seen[slot] = key
    return bool(new)


@inlined
def _admit(tree: Tree, may_deal: bool) -> None:
    """Queue the node that has been written after the last one, unless it is known."""
    number, cache = tree.sizes[NODES], tree.cache
    node, counts = tree.nodes[number], 0
    if not _is_new(tree.seen, node):
        return
    tree.sizes[NODES] += 1
    for column in range(10):
        counts += cache.piles[node[column], p.COUNTS]
    empties, cost, stock = counts & 0xFF, _MOVE_COST * node[DEPTH], cache.facts[p.ROWS_LEFT]
    if counts >> p.TURNING:
        node[COMES] = TURNING
        _push(tree, ENDS, appraise(cache, node, TURNING) - cost, number)
        return
    if empties == 10 and not stock:
        _push(tree, ENDS, WON, number)
        return
    # Where every position looks won, the count of runs still points the way.
    value = appraise(cache, node, MOVING) - cost - _RUN_COST * ((counts >> p.RUNS) & 0xFF)
    if node[DEPTH] < MOST_DEPTH - 1:
        _push(tree, min(empties, _OPEN_QUEUES - 1 if stock else 2), value, number)
    if node[DEPTH] and not node[QUIET_MOVES]:
        _push(tree, FALLBACKS, value, number)
    if may_deal and stock and (cache.facts[p.RELAXED] or not empties):
        node[COMES] = DEALING
        _push(tree, ENDS, appraise(cache, node, DEALING) - cost, number)


# This and its callees are inlined, which makes the search a third quicker.
@inlined
def _try(tree: Tree, parent: int, source: int, target: int, cards: int, patience: int) -> None:
    cache, piles, before = tree.cache, tree.cache.piles, tree.nodes[parent]
    giver, taker, node = int(before[source]), int(before[target]), tree.nodes[tree.sizes[NODES]]
    head, stays = piles[giver, TOP] + 4 * (cards - 1), piles[giver, LENGTH] - cards
    joined = piles[taker, LENGTH] + cards if piles[taker, TOP] == head + 4 else 0
    quiet = joined < 13 and (stays > 0 or piles[giver, UNDER] == EMPTY or p.fits(piles, giver))
    if quiet and before[QUIET_MOVES] >= patience:
        return
    for word in range(NODE_WORDS):
        node[word] = before[word]
    under = piles[giver, UNDER]
    node[source] = _pile(cache, under, piles[giver, HEAD], stays) if stays else under
    if joined == 13:
        node[target] = piles[taker, UNDER]
        node[COMPLETED] += 1
    elif joined:
        node[target] = _pile(cache, piles[taker, UNDER], piles[taker, HEAD], joined)
    else:
        node[target] = _pile(cache, taker, head, cards)
    node[PARENT], node[ACTION], node[COMES] = parent, join(source, target, cards), MOVING
    node[QUIET_MOVES], node[DEPTH] = (before[QUIET_MOVES] + 1) * quiet, before[DEPTH] + 1
    _admit(tree, True)


@inlined
def _expand(tree: Tree, parent: int, patience: int, mask: Bools) -> None:
    piles, node, empty, counts = tree.cache.piles, tree.nodes[parent], -1, 0
    for column in range(9, -1, -1):
        empty = column if node[column] == EMPTY else empty
        counts += piles[node[column], p.COUNTS]
    # A run is split into an empty column only when there is nothing else to fill it with.
    must_split = tree.cache.facts[p.ROWS_LEFT] > 0 and ((counts >> p.RUNS) & 0xFF) < 10
    for source in range(10):
        rank, length = piles[node[source], TOP] >> 2, piles[node[source], LENGTH]
        for target in range(10 if length else 0):
            fewest = most = (piles[node[target], TOP] >> 2) - rank
            if target == empty:
                fewest = 1 if must_split else length
                most = length - (piles[node[source], UNDER] == EMPTY)
            elif node[target] == EMPTY:
                continue
            for cards in range(max(fewest, 1), min(most, length) + 1):
                if parent or mask[join(source, target, cards)]:
                    _try(tree, parent, source, target, cards, patience)


@kernel
def search(tree: Tree, state: Words, mask: Bools, budget: int) -> int:
    """Grow a tree from a forward state, with first moves that `mask` allows.

    Gives the queue to choose a line from: `ENDS`, or else the lines that end in progress.
    """
    sizes, queue, idle = tree.sizes, 0, 0
    sizes[:] = 0
    tree.seen[:] = 0
    read_state(tree.cache, state, tree.nodes[0])
    _admit(tree, mask[DEAL])
    while idle < _OPEN_QUEUES and sizes[NODES] < len(tree.nodes) - _MOST_CHILDREN:
        if sizes[ENDS] and (
            sizes[NODES] > budget or tree.queues[ENDS, 0] >> _ID_BITS >= WON * _SCALE
        ):
            break
        idle = 0 if sizes[queue] else idle + 1
        if sizes[queue]:
            _expand(tree, pop(tree, queue)[0], state[PATIENCE], mask)
        queue = (queue + 1) % _OPEN_QUEUES
    return ENDS if sizes[ENDS] else FALLBACKS


@kernel
def trace(nodes: Nodes, node: int, line: Words) -> int:
    """Write the actions of the line that ends at `node`, and count them."""
    length = int(nodes[node, DEPTH])
    line[length] = DEAL
    total = length + (nodes[node, COMES] == DEALING)
    for index in range(length - 1, -1, -1):
        line[index], node = nodes[node, ACTION], nodes[node, PARENT]
    return int(total)
