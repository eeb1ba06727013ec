"""Deciding a FreeCell position. docs/solver.md has the method."""

import numpy as np

from solitaire_agents.engine.visited import TABLE_BYTES_A_ROW, table_of_rows
from solitaire_agents.games.freecell import best_first
from solitaire_agents.games.freecell.best_first import MOST_CHILDREN, NODE_WORDS, Frontier
from solitaire_agents.kit import OnProgress, Outcome
from solitaire_agents.planning.driver import MOST_BYTES, Driver
from solitaire_envs.arrays import Words
from solitaire_envs.freecell import FreeCell
from solitaire_envs.freecell.runs import expand_line
from solitaire_envs.game.forward.history import PATIENCE, QUIET

_FIRST_NODES = 1 << 11
_MOST_MOVES = 1 << 12
_SHORT_ATTEMPT = 100_000


def decide(game: FreeCell, state: Words, budget: int, on_progress: OnProgress | None) -> Outcome:
    """A search that is lost in one dead end is often quick under other weights."""
    driver = Driver(budget, on_progress)
    attempts = [(style, _SHORT_ATTEMPT) for style in range(len(best_first.STYLES))]
    for style, share in [*attempts, (0, budget)]:
        outcome = driver.run(_BestFirst(state, style), share)
        if outcome.verdict != "unknown" or not driver.left:
            break
    return outcome


class _BestFirst:
    most_positions = MOST_BYTES // (8 * NODE_WORDS + TABLE_BYTES_A_ROW)

    def __init__(self, state: Words, style: int) -> None:
        self._state, self._line = state, np.empty(64, np.int64)
        counters = np.zeros(best_first.COUNTERS, np.int64)
        counters[best_first.PATIENCE], counters[best_first.STYLE] = state[PATIENCE], style
        self._frontier = Frontier(
            nodes=np.empty((_FIRST_NODES + MOST_CHILDREN, NODE_WORDS), np.int64),
            seen=np.zeros(4 * _FIRST_NODES, np.int64),
            queues=np.empty(best_first.COSTS, np.int64),
            dealt_on=np.empty(52, np.int64),
            counters=counters,
            history=state[len(state) - state[QUIET] :],
        )
        best_first.begin(self._frontier, state, self._line)

    def make_room(self, visited: int, most: int) -> int:
        nodes = self._frontier.nodes
        if visited:
            nodes.resize((min(most, 4 * visited) + MOST_CHILDREN, NODE_WORDS), refcheck=False)
            seen = table_of_rows(nodes, best_first.KEY_SIZE, 1, visited)
            self._frontier = self._frontier._replace(seen=seen)
        return len(nodes) - MOST_CHILDREN

    def advance(self, stop: int) -> tuple[int, int]:
        standing = best_first.search(self._frontier, self._line, stop)
        return standing, int(self._frontier.counters[best_first.NODES])

    def winning_line(self) -> list[int] | None:
        moves = np.empty(_MOST_MOVES, np.int64)
        total = best_first.trace(self._frontier, self._line, moves)
        if total < 0:
            return None
        moves = moves[len(moves) - total :]
        return moves.tolist() if self._state[PATIENCE] else expand_line(self._state, moves)
