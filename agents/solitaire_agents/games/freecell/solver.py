"""Deciding a FreeCell position. docs/solver.md has the method."""

from collections.abc import Callable

import numpy as np

from solitaire_agents.games.freecell import best_first
from solitaire_agents.games.freecell.best_first import MOST_CHILDREN, NODE_WORDS, NODES, Tree
from solitaire_agents.kit import OnProgress, Outcome
from solitaire_agents.planning.exhaustive import MOST_BYTES
from solitaire_envs.arrays import Words
from solitaire_envs.freecell import FreeCell
from solitaire_envs.freecell.runs import expand_line
from solitaire_envs.game.forward.history import PATIENCE, QUIET

_FIRST_NODES = 1 << 11
_SLICE = 1 << 18  # positions between looks at Ctrl-C
_MOST_MOVES = 1 << 12
_SALLY = 100_000


def decide(game: FreeCell, state: Words, budget: int, on_progress: OnProgress | None) -> Outcome:
    """A search that is lost in one dead end is often quick under other weights."""
    spent, sallies = 0, [(style, _SALLY) for style in range(len(best_first.STYLES))]
    for style, share in [*sallies, (0, budget)]:

        def report(visited: int, spent: int = spent) -> None:
            if on_progress:
                on_progress(spent + visited, budget)

        outcome = _search(game, state, style, min(share, budget - spent), report)
        spent += outcome.positions
        if outcome.verdict != "unknown" or spent >= budget:
            break
    return outcome._replace(positions=spent)


def _search(
    game: FreeCell, state: Words, style: int, budget: int, report: Callable[[int], None]
) -> Outcome:
    most = min(budget, MOST_BYTES // (8 * NODE_WORDS + 32))
    counters, line = np.zeros(best_first.COUNTERS, np.int64), np.empty(64, np.int64)
    counters[best_first.PATIENCE], counters[best_first.STYLE] = state[PATIENCE], style
    nodes = np.empty((_FIRST_NODES + MOST_CHILDREN, NODE_WORDS), np.int64)
    queues, dealt_on = np.empty(best_first.COSTS, np.int64), np.empty(52, np.int64)
    tree = Tree(nodes, np.zeros(4 * _FIRST_NODES, np.int64), queues, dealt_on, counters)
    best_first.begin(tree, state, line)
    result, visited = best_first.SEARCHING, 0
    while result == best_first.SEARCHING and visited < most:
        if visited >= len(nodes) - MOST_CHILDREN:
            nodes.resize((min(most, 4 * visited) + MOST_CHILDREN, NODE_WORDS), refcheck=False)
            tree = tree._replace(slots=np.zeros(1 << (2 * len(nodes) - 1).bit_length(), np.int64))
            best_first.index(tree)
        stop = min(most, len(nodes) - MOST_CHILDREN, visited + _SLICE)
        result, visited = best_first.search(tree, line, stop), min(most, int(counters[NODES]))
        report(visited)
    if result != best_first.SOLVED:
        proved = result == best_first.EXHAUSTED and not counters[best_first.CUT]
        return Outcome("unwinnable" if proved else "unknown", [], visited)
    moves = np.empty(_MOST_MOVES, np.int64)
    total = best_first.trace(tree, line, moves)
    if total < 0:
        return Outcome("unknown", [], visited)
    moves = moves[len(moves) - total :]
    if game.moves == "table":
        return Outcome("winnable", expand_line(state, moves), visited)
    if state[QUIET] and not _history_allows(game, state.copy(), moves):
        return Outcome("unknown", [], visited)
    return Outcome("winnable", moves.tolist(), visited)


def _history_allows(game: FreeCell, state: Words, moves: Words) -> bool:
    """The search knows nothing of the quiet moves that came before it."""
    for move in moves.tolist():
        if not game.observe(state)[1][move]:
            return False
        game.kernels.play(state, move)
    return True
