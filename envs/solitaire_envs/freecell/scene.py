"""The FreeCell table."""

from solitaire_envs.arrays import Words
from solitaire_envs.cards import SUIT_WORDS, SUITS
from solitaire_envs.freecell.actions import ACTION_NAMES, STOP, split
from solitaire_envs.freecell.state import CELL_COUNT, Position
from solitaire_envs.game import STATUS
from solitaire_envs.render.scene import RESULTS, Card, Pile, Scene


def scene_of(state: Words, last_action: int | None) -> Scene:
    position = Position.of(state)
    moved = None if last_action is None or last_action == STOP else split(last_action)[0]

    def shown(cards: list[int]) -> tuple[Card, ...]:
        return tuple(Card(card, marked=card == moved) for card in cards)

    piles = []
    for cell in range(state[CELL_COUNT]):
        held = position.cells[cell : cell + 1]
        piles.append(Pile(cell, 0, shown(held), name=f"cell {cell + 1}", code="C"))
    for suit, name in enumerate(SUIT_WORDS):
        top = shown([card for card in position.foundation if (card & 3) == suit][-1:])
        piles.append(Pile(4 + suit, 0, top, hint=SUITS[suit], name=f"{name} foundation", code="F"))
    for column, cards in enumerate(position.columns):
        name = f"column {column + 1}"
        piles.append(Pile(column, 1.15, shown(cards), name=name, code="" if cards else "E"))

    notes = [f"Home {len(position.foundation)} of 52"]
    if last_action is not None:
        notes.append(f"Last move {ACTION_NAMES[last_action]}")
    # Tall enough for the longest column, of 19 cards, to show every card's index.
    return Scene(columns=8, rows=6.2, piles=tuple(piles), notes=(*notes, *RESULTS[state[STATUS]]))
