"""The general solver: depth-first search over a set of visited positions, whose keys are exact."""

from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.calling import WORD, WORDS, Address, address_of, call, call_float
from solitaire_agents.engine.simulator import (
    WINS,
    Rules,
    copy_words,
    digest,
    rules_of,
    simulator_of,
)
from solitaire_agents.kit import OnProgress, Outcome, kit_for
from solitaire_envs import Game
from solitaire_envs.arrays import Doubles, Words
from solitaire_envs.compiled import inlined, kernel

MOST_BYTES = 1 << 31
"""What the visited positions may take. Past that, the verdict is `unknown`."""
_MOST_PATH_BYTES = 1 << 28
_FIRST_KEYS = 1 << 10
_SLICE = 1 << 17  # positions between looks at Ctrl-C

_SEARCHING, _SOLVED, _EXHAUSTED = range(3)
_VISITED, _PENDING, _DEPTH, _CUT = range(4)
_ROW = (1 << 32) - 1


class _Tree(NamedTuple):
    path: Words
    """A state for each depth."""
    line: Words
    """The move into each."""
    pending: Words
    """Moves still to try, each beside the depth that it leads to."""
    counters: Words
    world: Words
    moves: Words
    gains: Doubles


@inlined
def _slot(keys: Words, slots: Words, row: int) -> tuple[int, int]:
    """Where the key in `row` is listed, or could be, and its entry of hash and row."""
    size, hashed = keys.shape[1], digest(keys[row], keys.shape[1], 1)
    mark = hashed & ~_ROW | 1 << 62
    slot = hashed >> 32 & len(slots) - 1
    while slots[slot]:
        if slots[slot] & ~_ROW == mark:
            other, differences = slots[slot] & _ROW, 0
            for word in range(size):
                differences |= keys[other, word] ^ keys[row, word]
            if not differences:
                break
        slot = slot + 1 & len(slots) - 1
    return slot, mark | row


@kernel
def _index(keys: Words, slots: Words, total: int) -> None:
    for row in range(total):
        slot, entry = _slot(keys, slots, row)
        slots[slot] = entry


@inlined
def _order_by_progress(rules: Rules, tree: _Tree, depth: int, total: int) -> None:
    """Without a kit's advice, try first the moves that gain the most."""
    child, moves, gains = tree.path[depth + 1], tree.moves, tree.gains
    for index in range(total):
        copy_words(tree.path[depth], child, len(child))
        move, place = moves[index], index
        call(rules.play, child, tree.world, move)
        gain = call_float(rules.progress, child, tree.world)
        while place and gains[place - 1] < gain:
            moves[place], gains[place] = moves[place - 1], gains[place - 1]
            place -= 1
        moves[place], gains[place] = move, gain


@kernel
def _search(
    rules: Rules, advise: Address, tree: _Tree, keys: Words, slots: Words, stop: int
) -> int:
    """Carry on until the search is decided, or `stop` positions have been visited."""
    path, pending, counters = tree.path, tree.pending, tree.counters
    while counters[_PENDING] and counters[_VISITED] < stop:
        counters[_PENDING] -= 1
        depth, move = pending[counters[_PENDING], 0], pending[counters[_PENDING], 1]
        node, tree.line[depth] = path[depth], move
        if depth:
            copy_words(path[depth - 1], node, len(node))
            if call(rules.play, node, tree.world, move) & WINS:
                counters[_DEPTH] = depth
                return _SOLVED
        call(rules.key, node, tree.world, keys[counters[_VISITED]])
        slot, entry = _slot(keys, slots, counters[_VISITED])
        if slots[slot]:
            continue
        slots[slot] = entry
        counters[_VISITED] += 1
        total = call(rules.legal, node, tree.world, tree.moves)
        if total and (depth + 1 == len(path) or counters[_PENDING] + total > len(pending)):
            counters[_CUT] = 1
            continue
        if total > 1 and advise:
            total = call(advise, node, tree.moves, total)
        elif total > 1:
            _order_by_progress(rules, tree, depth, total)
        for index in range(total - 1, -1, -1):
            pending[counters[_PENDING], 0] = depth + 1
            pending[counters[_PENDING], 1] = tree.moves[index]
            counters[_PENDING] += 1
    return _SEARCHING if counters[_PENDING] else _EXHAUSTED


def search(game: Game, state: Words, budget: int, on_progress: OnProgress | None) -> Outcome:
    """Lines that fit the step limit come first; a proof may then need longer ones."""
    deepest = _MOST_PATH_BYTES // state.nbytes
    outcome = _search_to(min(game.step_limit, deepest), game, state, budget, on_progress)
    left = budget - outcome.positions
    if outcome.verdict != "unknown" or left <= 0 or game.step_limit >= deepest:
        return outcome
    again = _search_to(min(left, deepest), game, state, left, on_progress)
    return again._replace(positions=outcome.positions + again.positions)


def _search_to(
    depth: int, game: Game, state: Words, budget: int, on_progress: OnProgress | None
) -> Outcome:
    simulator, advice = simulator_of(game), kit_for(game).solver_moves
    rules = rules_of(simulator, "legal", "play", "progress", "key")
    advise = address_of(advice, WORDS, WORDS, WORD) if advice else 0
    actions = len(simulator.moves)
    tree = _Tree(
        np.empty((depth + 1, len(state)), np.int64),
        np.empty(depth + 1, np.int64),
        np.empty((16 * depth + actions, 2), np.int64),
        np.array([0, 1, 0, 0], np.int64),
        np.zeros(simulator.world_size, np.int64),
        np.empty(actions, np.int64),
        np.empty(actions),
    )
    tree.path[0], tree.pending[0] = state, 0
    # A key takes its own words and up to four slots.
    most = min(budget, MOST_BYTES // (8 * simulator.key_size + 32))
    keys, slots = np.empty((0, simulator.key_size), np.int64), np.zeros(0, np.int64)
    result, visited = _SEARCHING, 0
    while result == _SEARCHING and visited < most:
        if visited == len(keys):
            keys.resize((min(most, max(_FIRST_KEYS, 4 * visited)), keys.shape[1]), refcheck=False)
            slots = np.zeros(1 << (2 * len(keys) - 1).bit_length(), np.int64)
            _index(keys, slots, visited)
        result = _search(rules, advise, tree, keys, slots, min(len(keys), visited + _SLICE))
        visited = int(tree.counters[_VISITED])
        if on_progress:
            on_progress(visited, budget)
    if result == _SOLVED:
        return Outcome("winnable", tree.line[1 : tree.counters[_DEPTH] + 1].tolist(), visited)
    proved = result == _EXHAUSTED and not tree.counters[_CUT]
    return Outcome("unwinnable" if proved else "unknown", [], visited)
