"""The Crossword table."""

from solitaire_envs.arrays import Words
from solitaire_envs.crossword.grid import ACTION_NAMES, CELL_NAMES, STOP
from solitaire_envs.crossword.state import LINES, RESERVE, Position, cells_of, value_of
from solitaire_envs.game import STATUS
from solitaire_envs.render.scene import BACK, RESULTS, Card, Label, Pile, Scene

_LEFT, _TOP = 0.5, 0.35  # room for the row numbers and column letters
_ASIDE = 9.0


def scene_of(state: Words, last_action: int | None) -> Scene:
    position = Position.of(state)
    moved = None if last_action in (None, STOP) else last_action % 49
    piles = []
    for cell in range(49):
        filled = cell in position.face_up or cell in position.face_down
        cards = (Card(position.face_up.get(cell), marked=cell == moved),) if filled else ()
        name = CELL_NAMES[cell]
        piles.append(
            Pile(_LEFT + cell % 7, _TOP + cell // 7, cards, name=f"cell {name}", code=name)
        )
    labels = []
    for index, line in enumerate(LINES):
        total = sum(value_of(position.face_up.get(cell, 51)) for cell in cells_of(line))
        text, tone = (f"{total} odd", "bad") if total % 2 else (f"{total} even", "good")
        if index < 7:
            labels.append(Label(_LEFT - 0.75, _TOP + index + 0.47, str(index + 1)))
            labels.append(Label(_LEFT + 7.1, _TOP + index + 0.47, text, tone))
        else:
            labels.append(Label(_LEFT + index - 7, 0.1, "abcdefg"[index - 7]))
            labels.append(Label(_LEFT + index - 7, _TOP + 7.2, text, tone))
    piles.append(Pile(_ASIDE, _TOP, tuple(map(Card, position.stock[:1])), name="stock", code="S"))
    labels.append(Label(_ASIDE, _TOP + 1.25, f"stock {len(position.stock)}"))
    if state[RESERVE]:
        backs = (BACK,) if position.reserve else ()
        piles.append(Pile(_ASIDE, _TOP + 2, backs, name="reserve", code="R"))
        labels.append(Label(_ASIDE, _TOP + 3.25, f"reserve {position.reserve}"))
    notes = [f"Even lines {sum(label.tone == 'good' for label in labels)} of 14"]
    if last_action is not None:
        notes.append(f"Last move {ACTION_NAMES[last_action]}")
    return Scene(
        columns=10.1,
        rows=7.8,
        piles=tuple(piles),
        labels=tuple(labels),
        notes=tuple(notes + RESULTS[state[STATUS]]),
        small_cards=True,
    )
