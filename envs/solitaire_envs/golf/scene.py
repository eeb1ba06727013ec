"""The Golf table."""

from solitaire_envs.arrays import Words
from solitaire_envs.game import STATUS
from solitaire_envs.golf.actions import ACTION_NAMES
from solitaire_envs.golf.state import THOUGHTFUL, Position
from solitaire_envs.render.scene import BACK, RESULTS, Card, Label, Pile, Scene

_HAND = 2.3  # the height of the stock and the waste


def scene_of(state: Words, last_action: int | None) -> Scene:
    position = Position.of(state)
    top = Card(position.waste[-1], marked=last_action is not None)
    piles = [
        *(
            Pile(index, 0, tuple(map(Card, column)), name=f"column {index + 1}")
            for index, column in enumerate(position.columns)
        ),
        Pile(2, _HAND, (BACK,) if position.stock else (), name="stock", code="draw"),
        Pile(3, _HAND, (top,), name="waste", code="W"),
    ]
    notes = [f"Cards left {sum(map(len, position.columns))}"]
    if last_action is not None:
        notes.append(f"Last move {ACTION_NAMES[last_action]}")
    return Scene(
        columns=7,
        rows=4.1 if state[THOUGHTFUL] else 3.6,
        piles=tuple(piles),
        labels=(
            Label(2, _HAND + 1.08, f"stock {len(position.stock)}"),
            Label(3, _HAND + 1.08, f"waste {len(position.waste)}"),
        ),
        notes=tuple(notes + RESULTS[state[STATUS]]),
        strip=tuple(Card(card, dimmed=True) for card in position.stock if state[THOUGHTFUL]),
    )
