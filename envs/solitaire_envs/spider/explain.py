"""Why a Spider move is illegal, without giving away any hidden card."""

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.game.forward.history import PATIENCE, refusal
from solitaire_envs.spider.actions import DEAL, split
from solitaire_envs.spider.state import RUNS, Position


def why_illegal(state: Words, action: int) -> str:
    position = Position.of(state)
    columns = position.face_up
    if action == DEAL:
        if not position.stock:
            return "the stock is used up"
        return f"column {columns.index([]) + 1} is empty, and must be filled before a row is dealt"
    source, target, cards = split(action)
    if not columns[source]:
        return f"column {source + 1} is empty"
    if cards > len(columns[source]):
        return f"column {source + 1} has only {len(columns[source])} face up"
    head = columns[source][-cards]
    if cards > state[RUNS + source]:
        return f"the {cards} cards from {NAMES[head]} on are not a descending run of one suit"
    if columns[target]:
        if columns[target][-1] // 4 != head // 4 + 1:
            return f"{NAMES[columns[target][-1]]} is not one rank higher than {NAMES[head]}"
    elif state[PATIENCE]:
        if cards == len(columns[source]) and not position.face_down[source]:
            return "forward moves do not carry a whole column to an empty one"
        if target != columns.index([]):
            return f"forward moves keep to the leftmost empty column, c{columns.index([]) + 1}"
    return refusal(state)
