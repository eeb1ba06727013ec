"""The moves of one card by which a run moves on a table."""

from solitaire_envs.arrays import Words
from solitaire_envs.freecell.actions import (
    FIRST_ACTIONS,
    STOP,
    TO_CELL,
    TO_EMPTY,
    TO_FIRST_PARENT,
    TO_SECOND_PARENT,
    split,
)
from solitaire_envs.freecell.rules import column_of, run_of
from solitaire_envs.freecell.state import CELL_COUNT, CELLS


def table_moves(state: Words, action: int) -> list[int]:
    card, target = split(action)
    cells = int(state[CELLS])
    if action == STOP or cells >> card & 1:
        return [action]
    run = run_of(state, card, column_of(state, card))
    cards = [rider for rider in range(card, -1, -1) if run >> rider & 1]
    return carry(cards, target, int(state[CELL_COUNT]) - cells.bit_count())


def carry(run: list[int], target: int, free_cells: int) -> list[int]:
    """Move a run, highest card first, using the free cells and as few empty columns as it can."""
    head, riders = run[0], run[1:]
    if len(riders) <= free_cells:
        away = [FIRST_ACTIONS[TO_CELL] + rider for rider in reversed(riders)]
        back = [FIRST_ACTIONS[_onto(u)] + rider for u, rider in zip(run, riders, strict=False)]
        return [*away, FIRST_ACTIONS[target] + head, *back]
    half = free_cells + 1
    while 2 * half < len(run):
        half *= 2
    lower, upper = run[:half], run[half:]
    steps = ((upper, TO_EMPTY), (lower, target), (upper, _onto(lower[-1])))
    return [move for cards, goal in steps for move in carry(cards, goal, free_cells)]


def _onto(parent: int) -> int:
    return TO_SECOND_PARENT if parent & 2 else TO_FIRST_PARENT
