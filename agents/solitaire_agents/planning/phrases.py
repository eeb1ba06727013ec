"""Moves in the groups and the words in which a person thinks of them."""

import math
from collections.abc import Sequence

import numpy as np

from solitaire_envs.game.knowledge import Knowledge

Line = tuple[int, ...]
"""Moves that are made in one go, such as two draws and the move of the card that they bring up."""


def whole_moves(known: Knowledge) -> list[Line]:
    """The lines that a person counts as one move: each forward move's, and each single move."""
    game, forward = known.game, known.game.forward_rules
    lines: list[Line] = [(action,) for action in np.flatnonzero(known.mask).tolist()]
    if forward != game:
        state = forward.adopt(known.state)
        for action in np.flatnonzero(forward.observe(state)[1]).tolist():
            line = tuple(forward.table_moves(state, action))
            if len(line) > 1 and foreseeable(known, line) == line:
                lines.append(line)
    return lines


def foreseeable(known: Knowledge, line: Sequence[int]) -> Line:
    """As much of a line as the player can be told: up to the first move that shows a card."""
    game = known.game
    for count, action in enumerate(line):
        if not known.mask[action]:
            return tuple(line[:count])
        if count + 1 < len(line):
            following = known.after([game.action_names[action]])
            unseen = game.planning and game.planning.unseen
            if not unseen or unseen(following.state) != unseen(known.state):
                return tuple(line[: count + 1])
            known = following
    return tuple(line)


def first_line(known: Knowledge, plan: Sequence[int]) -> Line:
    """The start of a plan that a person counts as one move; nothing if that is not legal."""
    lines = (line for line in whole_moves(known) if tuple(plan[: len(line)]) == line)
    return max(lines, key=len, default=())


def place_words(place: str) -> str:
    """Such as "the waste" or "column 3"."""
    return place if place.partition(",")[0][-1].isdigit() else f"the {place}"


def count_words(moves: int) -> str:
    return "1 move" if moves == 1 else f"{moves} moves"


def share_words(share: float) -> str:
    """Only what is impossible or certain shows as 0% or 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def interval_words(low: float, high: float) -> str:
    """Rounded outwards, so that it never claims more than was measured."""
    return f"{math.floor(round(100 * low, 6))}% to {math.ceil(round(100 * high, 6))}%"


def words_for(known: Knowledge, line: Line) -> str:
    """Such as "draw twice, then 7H onto 8S"."""
    game, table = known.game, known.game.table_rules
    moves = list(line) if table == game else game.table_moves(known.state, line[0])
    state = table.adopt(known.state)
    for action, singles in table.run_moves(state).items() if len(moves) > 1 else ():
        if singles == moves:
            return known.conceal(f"{table.move_text(state, action)}, with the cards on it")
    return known.conceal(table.moves_text(state, moves))
