"""A scene as lines of text."""

from solitaire_envs.cards import NAMES, RANKS, SUIT_SYMBOLS, is_red
from solitaire_envs.render.scene import Card, Scene

_PLACE, _WIDTH = 9, 80  # characters
_STYLES = {"red": "1;91", "black": "1", "back": "34", "dim": "2", "good": "32", "bad": "33"}


def to_text(scene: Scene, colour: bool = False) -> str:
    """Plain ASCII, or with `colour`, suit symbols and terminal colour codes.

    The card that moved last is in square brackets, and dimmed cards are in round ones.
    """
    # Heights become lines in order, so that a label gets a line between two rows of cards.
    beside = {
        label.y: pile.y
        for label in scene.labels
        for pile in scene.piles
        if 0 <= label.y - pile.y < 1
    }
    first_lines = _first_lines(scene, {beside.get(label.y, label.y) for label in scene.labels})
    pitch = 8 if scene.small_cards else max(5, min(_PLACE, int(_WIDTH // scene.columns)))
    lines: dict[int, list[tuple[int, str, str]]] = {}

    def put(line: int, x: float, text: str, style: str, shift: int = 0) -> None:
        at = max(0, round(x * pitch + (pitch - len(text)) / 2 - 0.01) + shift)
        lines.setdefault(line, []).append((at, text, style))

    for pile in scene.piles:
        line = first_lines[pile.y]
        if not pile.cards:
            put(line, pile.x, f" {pile.hint or '.'}. ", "dim")
        for index, card in enumerate(pile.cards):
            down, right = (index, 0) if pile.fan == "down" else (0, 4 * index)
            put(line + down, pile.x, *_card(card, colour), right)
    for label in scene.labels:
        put(first_lines[beside.get(label.y, label.y)], label.x, label.text, label.tone)

    rows = ["   ".join(scene.notes), ""]
    for _, pieces in sorted(lines.items()):
        row, width = "", 0
        for at, text, style in sorted(pieces):
            row += " " * max(0, at - width) + _paint(text, style, colour)
            width = max(at, width) + len(text)
        rows.append(row.rstrip())
    if scene.strip:
        rows.append("")
    for start in range(0, len(scene.strip), 12):
        cards = scene.strip[start : start + 12]
        rows.append("".join(_paint(*_card(card, colour), colour) for card in cards))
    return "\n".join(rows) + "\n"


def _first_lines(scene: Scene, label_heights: set[float]) -> dict[float, int]:
    """The line at which each height starts, clear of the columns above it."""
    first_lines, line = {}, 0
    for height in sorted({pile.y for pile in scene.piles} | label_heights):
        first_lines[height] = line
        columns = [pile for pile in scene.piles if pile.y == height and pile.fan == "down"]
        line += max([1, *(len(pile.cards) for pile in columns)])
    return first_lines


def _card(card: Card, colour: bool) -> tuple[str, str]:
    if card.face is None:
        name, style = "##", "back"
    else:
        symbol = RANKS[card.face // 4] + SUIT_SYMBOLS[card.face % 4]
        name = symbol if colour else NAMES[card.face]
        style = "dim" if card.dimmed else "red" if is_red(card.face) else "black"
    left, right = "[]" if card.marked else "()" if card.dimmed else "  "
    return left + name + right, style


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour and style in _STYLES else text
