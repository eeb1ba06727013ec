"""The Klondike table."""

from solitaire_envs.arrays import Words
from solitaire_envs.cards import SUIT_WORDS, SUITS
from solitaire_envs.game import STATUS
from solitaire_envs.klondike.actions import ACTION_NAMES, DRAW
from solitaire_envs.klondike.state import DRAW_COUNT, FORWARD, PASSES, THOUGHTFUL, Position
from solitaire_envs.render.scene import BACK, RESULTS, Card, Label, Pile, Scene


def scene_of(state: Words, last_action: int | None) -> Scene:
    position = Position.of(state)
    moved = None if last_action in (None, DRAW) else last_action // 3
    if last_action == DRAW and position.waste:
        moved = position.waste[-1]

    def face_up(cards: list[int]) -> tuple[Card, ...]:
        return tuple(Card(card, marked=card == moved) for card in cards)

    def face_down(cards: list[int]) -> tuple[Card, ...]:
        return tuple(Card(card, dimmed=True) if state[THOUGHTFUL] else BACK for card in cards)

    piles = [
        Pile(0, 0, (BACK,) if position.stock else (), name="stock", code="draw"),
        Pile(1, 0, face_up(position.waste[-3:]), fan="right", name="waste"),
    ]
    for suit in range(4):
        top = [card for card in position.foundation if (card & 3) == suit][:1]
        name = f"{SUIT_WORDS[suit]} foundation"
        piles.append(Pile(3 + suit, 0, face_up(top), hint=SUITS[suit], name=name, code="F"))
    for column, (down, up) in enumerate(zip(position.face_down, position.face_up, strict=True)):
        cards, name = face_down(down) + face_up(up), f"column {column + 1}"
        piles.append(Pile(column, 1.3, cards, name=name, code="" if up else "E"))

    notes = [f"Score {position.score}"]
    if state[PASSES]:
        notes.append(f"Pass {position.turnovers + 1} of {state[PASSES]}")
    if last_action is not None:
        notes.append(f"Last move {ACTION_NAMES[last_action]}")
    return Scene(
        columns=7,
        rows=5.6,
        piles=tuple(piles),
        labels=(
            Label(0, 1.08, f"stock {len(position.stock)}"),
            Label(1, 1.08, f"waste {len(position.waste)}"),
        ),
        notes=tuple(notes + RESULTS[state[STATUS]]),
        strip=_known_talon(state, position),
    )


def _known_talon(state: Words, position: Position) -> tuple[Card, ...]:
    """The whole talon, where the rules show it; dimmed where no draw brings a card up."""
    if not state[THOUGHTFUL] and (state[PASSES] or not state[FORWARD]):
        return ()
    talon, drawn, draw = position.waste + position.stock, len(position.waste), state[DRAW_COUNT]
    again = not state[PASSES] or position.turnovers + 1 < state[PASSES]
    tops = {
        *range(drawn, len(talon), draw),
        len(talon),
        *range(0, len(talon) if again else 0, draw),
    }
    return tuple(Card(card, dimmed=place not in tops) for place, card in enumerate(talon, 1))
