"""Why a FreeCell move is illegal."""

from itertools import pairwise

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.freecell.actions import STOP, TO_CELL, TO_EMPTY, TO_FOUNDATION, parent_of, split
from solitaire_envs.freecell.state import CELL_COUNT, Position, fits
from solitaire_envs.game.forward.history import PATIENCE, refusal


def why_illegal(state: Words, action: int) -> str:
    if action == STOP:
        return "it only ends a game that has no move, and a card can still move"
    position, (card, target) = Position.of(state), split(action)
    name, free = NAMES[card], int(state[CELL_COUNT]) - len(position.cells)
    if card in position.foundation:
        return f"{name} is on its foundation, and nothing leaves a foundation"
    column = next((cards for cards in position.columns if card in cards), [])
    run = column[column.index(card) :] if column else [card]
    empty = position.columns.count([])

    if target == TO_FOUNDATION:
        if card >= 4 and card - 4 not in position.foundation:
            return f"{NAMES[card - 4]} must go to the foundation first"
    elif target == TO_CELL:
        if not column:
            return f"{name} is already in a cell"
        if not free:
            return "no cell is free"
    elif target == TO_EMPTY:
        if not empty:
            return "no column is empty"
        if run == column:
            return f"{name} is already at the bottom of a column"
    elif not any(cards[-1:] == [parent_of(card, target)] for cards in position.columns):
        return f"{NAMES[parent_of(card, target)]} is not the top card of a column"

    if len(run) > 1:
        if target < TO_EMPTY or not all(fits(over, under) for under, over in pairwise(run)):
            return f"{name} is covered"
        if not state[PATIENCE]:
            return f"{name} is covered, and table moves take one card at a time"
        longest = free + 1 << empty - (target == TO_EMPTY)
        if len(run) > longest:
            return f"the run from {name} has {len(run)} cards, and there is room to move {longest}"
    return refusal(state)
