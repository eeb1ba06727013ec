"""Spider in a player's words. A refusal never gives away a hidden card."""

from solitaire_envs.arrays import Words
from solitaire_envs.cards import NAMES
from solitaire_envs.game.forward.history import PATIENCE, refusal
from solitaire_envs.game.wording import paragraphs
from solitaire_envs.spider.actions import DEAL, split
from solitaire_envs.spider.state import RUNS, Position

PROGRESS = (
    "a card turns over, a row is dealt, a run leaves the table, "
    "or a card leaves one that it does not fit on"
)


def rules_text(suits: int, relaxed: bool, thoughtful: bool, repetition: str | bool) -> str:
    """`repetition` is the rule of forward moves, or False under table moves."""
    deck = {1: "all spades", 2: "hearts and spades", 4: "in four suits"}[suits]
    return paragraphs(
        "Build eight runs, each of one suit from king down to ace. A finished run leaves the "
        "table by itself.",
        f"There are 104 cards, {deck}. Ten columns start with 5 or 6 cards, of which only the top "
        "one is face up. A face-down card turns over as soon as it is uncovered.",
        "A column's top card goes onto a card one rank higher, of any suit, or into an empty "
        "column. Several cards move together only if they descend in one suit.",
        "The other 50 cards are the stock. A deal puts one of them face up on each column, "
        + ("even if a column is empty." if relaxed else "and is allowed only if none is empty."),
        repetition
        and "This game allows only forward moves. Of the empty columns only the leftmost may be "
        f"filled, and never with a whole column. {repetition}",
        thoughtful and "The face-down cards and the order of the stock are shown.",
        "The game is lost when no card can move and no row can be dealt.",
    )


def move_text(state: Words, action: int) -> str:
    if action == DEAL:
        return "deal a row"
    columns, (source, target, cards) = Position.of(state).face_up, split(action)
    moved = f"{NAMES[columns[source][-cards]]} from column {source + 1}"
    if not columns[target]:
        return f"{moved} to the empty column {target + 1}"
    return f"{moved} onto {NAMES[columns[target][-1]]} in column {target + 1}"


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
        return (
            f"cards move together only if they descend in one suit, unlike those from {NAMES[head]}"
        )
    if columns[target]:
        if columns[target][-1] // 4 != head // 4 + 1:
            card, under = NAMES[head], NAMES[columns[target][-1]]
            return f"a card goes onto the next rank up, so {card} cannot go onto {under}"
    elif state[PATIENCE]:
        if cards == len(columns[source]) and not position.face_down[source]:
            return "forward moves do not carry a whole column to an empty one"
        if target != columns.index([]):
            return (
                f"forward moves keep to the leftmost empty column, column {columns.index([]) + 1}"
            )
    return refusal(state)
