"""FreeCell in a player's words."""

from itertools import pairwise

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.freecell.actions import STOP, TO_CELL, TO_EMPTY, TO_FOUNDATION, parent_of, split
from solitaire_envs.freecell.state import CELL_COUNT, Position, fits
from solitaire_envs.game.forward.history import PATIENCE, refusal
from solitaire_envs.game.wording import foundation_order, paragraphs

PROGRESS = "a card goes to a foundation, or leaves a card that it does not fit on"


def rules_text(cells: int, repetition: str | bool) -> str:
    """`repetition` is the rule of forward moves, or False under table moves."""
    parking = (
        f"There {'is 1 free cell' if cells == 1 else f'are {cells} free cells'}. A cell holds any "
        "one card, which may later go to a column or a foundation."
    )
    return paragraphs(
        "Move all 52 cards to the four foundations, which build up by suit from ace to king. "
        "No card leaves a foundation.",
        "All the cards are dealt face up into eight columns. Columns build down in alternating "
        "colours: a red 7 goes onto a black 8. Any card may go into an empty column.",
        parking if cells else "There are no free cells.",
        ("A move takes one card or a run" if repetition else "A move takes one card. A run")
        + ", which is several cards that descend in alternating colours"
        + (". A run moves" if repetition else ", can be moved card by card")
        + " if there is room: one card more than there are empty cells, doubled for each empty "
        "column besides the one that it goes to.",
        repetition and f"This game allows only forward moves. {repetition}",
        "The game is lost when no card can move.",
    )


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
            return foundation_order(card)
    elif target == TO_CELL:
        if not column:
            return f"{name} is already in a cell"
        if not free:
            return "a cell holds one card, and none is free"
    elif target == TO_EMPTY:
        if not empty:
            return "no column is empty"
        if run == column:
            return f"{name} is already at the bottom of a column"
    elif not any(cards[-1:] == [parent_of(card, target)] for cards in position.columns):
        return f"{NAMES[parent_of(card, target)]} is not the top card of a column"

    if len(run) > 1:
        if target < TO_EMPTY:
            return f"{name} is covered, and only a column's top card goes to a cell or foundation"
        if not all(fits(over, under) for under, over in pairwise(run)):
            return f"{name} is covered by cards that do not descend in alternating colours"
        longest = (free + 1) << (empty - (target == TO_EMPTY))
        if len(run) > longest:
            return (
                f"the run from {name} has {len(run)} cards, and the empty cells and columns "
                f"give room to move only {longest}"
            )
        if not state[PATIENCE]:
            return f"{name} is covered, and a move takes one card at a time"
    return refusal(state)
