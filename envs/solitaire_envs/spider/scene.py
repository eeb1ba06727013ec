"""The Spider table."""

from solitaire_envs.arrays import Words
from solitaire_envs.game import STATUS
from solitaire_envs.render.scene import BACK, RESULTS, Card, Label, Pile, Scene
from solitaire_envs.spider.actions import ACTION_NAMES, DEAL, split
from solitaire_envs.spider.rules import score
from solitaire_envs.spider.state import RUNS, THOUGHTFUL, Position

_KING_OF_CLUBS = 48


def scene_of(state: Words, last_action: int | None) -> Scene:
    position = Position.of(state)

    def hidden(cards: list[int]) -> tuple[Card, ...]:
        return tuple(Card(card, dimmed=True) if state[THOUGHTFUL] else BACK for card in cards)

    piles = [Pile(0, 0, (BACK,) * (len(position.stock) // 10), "right", name="stock", code="deal")]
    kings = [_KING_OF_CLUBS + suit for suit in range(4) for _ in range(position.completed[suit])]
    for run in range(8):
        shown = tuple(map(Card, kings[run : run + 1]))
        piles.append(Pile(2 + run, 0, shown, name=f"run {run + 1}"))
    for column, (down, up) in enumerate(zip(position.face_down, position.face_up, strict=True)):
        moved = len(up) - _arrived(state, last_action, column)
        cards = hidden(down) + tuple(Card(card, depth == moved) for depth, card in enumerate(up))
        piles.append(Pile(column, 1.5, cards, name=f"column {column + 1}", code=f"c{column + 1}"))

    notes = [f"Score {score(state, 1):.0f}"]
    if last_action is not None:
        notes.append(f"Last move {ACTION_NAMES[last_action]}")
    return Scene(
        columns=10,
        rows=7.8,
        piles=tuple(piles),
        labels=(
            Label(0.3, 1.08, f"stock {len(position.stock)}"),
            *(Label(column, 1.4, f"c{column + 1}") for column in range(10)),
        ),
        notes=(*notes, *RESULTS[state[STATUS]]),
        strip=hidden(position.stock[:10]) if state[THOUGHTFUL] else (),
    )


def _arrived(state: Words, action: int | None, column: int) -> int:
    """How many of a column's top cards the last move brought."""
    if action is None or action == DEAL:
        return 0
    _, target, cards = split(action)
    return cards if target == column and cards <= state[RUNS + column] else 0
