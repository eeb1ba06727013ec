"""The Pyramid table."""

from solitaire_envs.arrays import Words
from solitaire_envs.game import STATUS
from solitaire_envs.pyramid.actions import ACTION_NAMES, DRAW, cards_of
from solitaire_envs.pyramid.state import PASSES, ROW_OF, THOUGHTFUL, Position, first_place
from solitaire_envs.render.scene import BACK, RESULTS, Card, Label, Pile, Scene

_ROW_STEP = 0.42
_HAND = 3.7  # the height of the stock and the waste


def scene_of(state: Words, last_action: int | None) -> Scene:
    position = Position.of(state)
    piles = []
    for place, card in enumerate(position.pyramid):
        if card is not None:
            row = ROW_OF[place]
            index = place - first_place(row)
            name = f"row {row + 1} card {index + 1}"
            piles.append(Pile(3 - row / 2 + index, _ROW_STEP * row, (Card(card),), name=name))

    left = () if last_action is None or last_action == DRAW else cards_of(last_action)
    gone = tuple(Card(card, marked=True) for card in left)
    if not gone and len(position.foundation):
        gone = (BACK,)
    waste = tuple(Card(card, marked=last_action == DRAW) for card in position.waste[-1:])
    # The stock's top card has a place of its own, so that a tap on it need not mean a draw.
    piles += [
        Pile(0, _HAND, (BACK,) if position.stock[1:] else (), name="stock", code="draw"),
        Pile(1, _HAND, tuple(map(Card, position.stock[:1])), name="top card"),
        Pile(3, _HAND, waste, name="waste"),
        Pile(5.5, _HAND, gone, fan="right", name="foundation", code="F"),
    ]

    notes = [f"Cards left {sum(card is not None for card in position.pyramid)}"]
    if state[PASSES]:
        notes.append(f"Pass {state[PASSES] - position.passes_left + 1} of {state[PASSES]}")
    if last_action is not None:
        notes.append(f"Last move {ACTION_NAMES[last_action]}")
    buried = position.waste[:-1] + position.stock[1:] if state[THOUGHTFUL] else None
    return Scene(
        columns=7,
        rows=5.5 if state[THOUGHTFUL] else 5,
        piles=tuple(piles),
        labels=(
            Label(0.5, _HAND + 1.08, f"stock {len(position.stock)}"),
            Label(3, _HAND + 1.08, f"waste {len(position.waste)}"),
            Label(5.5, _HAND + 1.08, f"gone {len(position.foundation)}"),
        ),
        notes=tuple(notes + RESULTS[state[STATUS]]),
        strip=()
        if buried is None
        else tuple(Card(card, dimmed=card in buried) for card in position.waste + position.stock),
    )
