"""The general solver: depth-first search over a set of visited positions, whose keys are exact."""

from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.engine.calling import WORD, WORDS, Address, address_of, call, call_float
from solitaire_agents.engine.simulator import (
    WINS,
    KernelAddresses,
    Simulator,
    addresses_of,
    copy_words,
    simulator_of,
    whole_node,
)
from solitaire_agents.engine.visited import TABLE_BYTES_A_ROW, add_row, table_of_rows
from solitaire_agents.kit import OnProgress, Outcome, kit_for
from solitaire_agents.planning.driver import (
    EXHAUSTED,
    INCOMPLETE,
    MOST_BYTES,
    SEARCHING,
    SOLVED,
    Driver,
)
from solitaire_envs import Game
from solitaire_envs.arrays import Doubles, Words
from solitaire_envs.compiled import inlined, kernel

_MOST_PATH_BYTES = 1 << 28
_FIRST_KEYS = 1 << 10
_VISITED, _PENDING, _DEPTH, _CUT = range(4)


class _Stack(NamedTuple):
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
def _order_by_progress(kernels: KernelAddresses, stack: _Stack, depth: int, total: int) -> None:
    """Without a kit's advice, try first the moves that gain the most."""
    child, moves, gains = stack.path[depth + 1], stack.moves, stack.gains
    for index in range(total):
        copy_words(stack.path[depth], child, len(child))
        move, place = moves[index], index
        call(kernels.play, child, stack.world, move)
        gain = call_float(kernels.progress, child, stack.world)
        while place and gains[place - 1] < gain:
            moves[place], gains[place] = moves[place - 1], gains[place - 1]
            place -= 1
        moves[place], gains[place] = move, gain


@kernel
def _search(
    kernels: KernelAddresses, advise: Address, stack: _Stack, keys: Words, seen: Words, stop: int
) -> int:
    """Carry on until the search is decided, or `stop` positions have been visited."""
    path, pending, counters = stack.path, stack.pending, stack.counters
    while counters[_PENDING] and counters[_VISITED] < stop:
        counters[_PENDING] -= 1
        depth, move = pending[counters[_PENDING], 0], pending[counters[_PENDING], 1]
        node, stack.line[depth] = path[depth], move
        if depth:
            copy_words(path[depth - 1], node, len(node))
            if call(kernels.play, node, stack.world, move) & WINS:
                counters[_DEPTH] = depth
                return SOLVED
        call(kernels.key, node, stack.world, keys[counters[_VISITED]])
        if not add_row(seen, keys, keys.shape[1], counters[_VISITED]):
            continue
        counters[_VISITED] += 1
        total = call(kernels.legal, node, stack.world, stack.moves)
        if total and (depth + 1 == len(path) or counters[_PENDING] + total > len(pending)):
            counters[_CUT] = 1
            continue
        if total > 1 and advise:
            total = call(advise, node, stack.moves, total)
        elif total > 1:
            _order_by_progress(kernels, stack, depth, total)
        for index in range(total - 1, -1, -1):
            pending[counters[_PENDING], 0] = depth + 1
            pending[counters[_PENDING], 1] = stack.moves[index]
            counters[_PENDING] += 1
    if counters[_PENDING]:
        return SEARCHING
    return INCOMPLETE if counters[_CUT] else EXHAUSTED


class _DepthFirst:
    def __init__(self, simulator: Simulator, advice: Any, state: Words, depth: int) -> None:
        actions = len(simulator.moves)
        self._kernels = addresses_of(simulator, "legal", "play", "progress", "key")
        self._advise = address_of(advice, WORDS, WORDS, WORD) if advice else 0
        self._stack = _Stack(
            np.empty((depth + 1, len(state)), np.int64),
            np.empty(depth + 1, np.int64),
            np.empty((16 * depth + actions, 2), np.int64),
            np.array([0, 1, 0, 0], np.int64),
            np.zeros(simulator.world_size, np.int64),
            np.empty(actions, np.int64),
            np.empty(actions),
        )
        self._stack.path[0], self._stack.pending[0] = state, 0
        self._keys = np.empty((0, simulator.key_size), np.int64)
        self.most_positions = MOST_BYTES // (8 * simulator.key_size + TABLE_BYTES_A_ROW)

    def make_room(self, visited: int, most: int) -> int:
        room, size = min(most, max(_FIRST_KEYS, 4 * visited)), self._keys.shape[1]
        self._keys.resize((room, size), refcheck=False)
        self._seen = table_of_rows(self._keys, size, 0, visited)
        return room

    def advance(self, stop: int) -> tuple[int, int]:
        standing = _search(self._kernels, self._advise, self._stack, self._keys, self._seen, stop)
        return standing, int(self._stack.counters[_VISITED])

    def winning_line(self) -> list[int]:
        return list(self._stack.line[1 : self._stack.counters[_DEPTH] + 1].tolist())


def search(game: Game, state: Words, budget: int, on_progress: OnProgress | None) -> Outcome:
    driver, table = Driver(budget, on_progress), game.table_rules
    outcome = _deepen(driver, game, state, budget)
    if outcome.verdict != "unwinnable" or table == game or not game.planning:
        return outcome
    # A key is exact only under table rules, since forward moves may depend on the moves before.
    # So the proof is made on the table, or else without keys.
    outcome = _deepen(driver, table, table.adopt(state), driver.left // 2)
    if outcome.verdict == "unwinnable":
        return outcome
    return _deepen(driver, game, state, driver.left, plain=True)


def search_every_move(game: Game, state: Words, budget: int) -> Outcome:
    """Slow and sure: it prunes no move, and tells positions apart by their whole states."""
    return _deepen(Driver(budget, None), game, state, budget, plain=True)


def _deepen(driver: Driver, game: Game, state: Words, share: int, plain: bool = False) -> Outcome:
    """Lines that fit the step limit come first; a proof may then need longer ones."""
    simulator, advice = simulator_of(game), kit_for(game).solver_moves
    if plain:
        simulator, advice = simulator._replace(key=whole_node, key_size=len(state)), None
    deepest, stop = _MOST_PATH_BYTES // state.nbytes, driver.spent + share
    search = _DepthFirst(simulator, advice, state, min(game.step_limit, deepest))
    outcome, left = driver.run(search, share), stop - driver.spent
    if outcome.verdict != "unknown" or left <= 0 or game.step_limit >= deepest:
        return outcome
    return driver.run(_DepthFirst(simulator, advice, state, min(left, deepest)), left)
