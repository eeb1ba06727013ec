"""Crossword in a player's words."""

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.crossword.grid import CELL_NAMES, FROM_RESERVE, GRID, STOP
from solitaire_envs.crossword.state import FILLED, RESERVE_SIZE, STOCK_SIZE, Position
from solitaire_envs.game.wording import paragraphs


def rules_text(reserve: bool, spaced_faces: bool, leftovers: bool) -> str:
    return paragraphs(
        "Fill a grid of 7 by 7 cells so that every row and every column adds up to an even "
        "number. An ace counts 1, jacks, queens and kings count 0, and the rest their number.",
        ("The 40 number cards are" if reserve else "All 52 cards are")
        + " the stock, of which only the top card shows. The first card starts in the centre.",
        "Put the stock's top card on any empty cell that touches a filled one, by a side or a "
        "corner.",
        reserve
        and "The 12 jacks, queens and kings are the reserve. In place of the stock's card, you "
        "may put one of them face down on any empty cell.",
        spaced_faces and "While the grid is being filled, two reserve cards may not share a side.",
        "If the full grid has an odd line, each of the three cards left over may replace the card "
        "on any cell. The game is lost if a line is still odd after that, or if you stop."
        if leftovers
        else "The game is lost if the full grid has an odd line, or if no card can be placed.",
    )


def move_text(state: Words, action: int) -> str:
    if action == STOP:
        return "stop"
    from_reserve, cell = divmod(action, FROM_RESERVE)
    card = "a reserve card" if from_reserve else NAMES[Position.of(state).stock[0]]
    return f"{card} to {CELL_NAMES[cell]}"


def why_illegal(state: Words, action: int) -> str:
    if action == STOP:
        return "stop is for a full grid, or when nothing can be played"
    from_reserve, cell = divmod(action, FROM_RESERVE)
    if not state[RESERVE_SIZE if from_reserve else STOCK_SIZE]:
        return f"there is no {'reserve' if from_reserve else 'stock'} card to play"
    if state[FILLED] == GRID or (state[FILLED] >> cell) & 1:
        return f"{CELL_NAMES[cell]} is already filled"
    if from_reserve:
        return "reserve cards may touch each other only diagonally"
    return f"a stock card goes next to a filled cell, and {CELL_NAMES[cell]} touches none"
