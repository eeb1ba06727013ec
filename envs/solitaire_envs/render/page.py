"""A scene as plain data for `table.js`, which draws it in a web page."""

from pathlib import Path
from typing import Any

from solitaire_envs.cards import NAMES
from solitaire_envs.render.geometry import Point, arrange, for_phone, for_screen
from solitaire_envs.render.scene import Card, Pile, Scene

ASSETS = Path(__file__).with_name("assets")
"""The folder of `table.js` and `table.css`."""


def piles_of(scene: Scene) -> tuple[Pile, ...]:
    """The piles as a page numbers them: the strip is one more."""
    strip = Pile(0, 0, scene.strip, "right", name="known cards")
    return (*scene.piles, strip) if scene.strip else scene.piles


def to_page(scene: Scene) -> dict[str, Any]:
    """Each `size` and `at` is a pair: for a wide table, and for a narrow one."""
    measures = [for_screen(scene), for_phone(scene)]
    tables = [arrange(scene, each) for each in measures]

    def pile(index: int, pile: Pile) -> dict[str, Any]:
        if is_strip := index == len(scene.piles):
            corners: list[Any] = [table.strip for table in tables]
        else:
            corners = [table.piles[index].cards or [table.piles[index].place] for table in tables]
        return {
            "name": pile.name or f"pile {index + 1}",
            "caption": pile.code if scene.small_cards else pile.name,
            "code": pile.code,
            "hint": pile.hint,
            "fan": pile.fan,
            "small": is_strip or scene.small_cards,
            "cards": [_card(card) for card in pile.cards],
            "size": [each.strip_card if is_strip else each.card for each in measures],
            "at": [[_rounded(corner) for corner in each] for each in corners],
        }

    return {
        "size": [_rounded((table.width, table.height)) for table in tables],
        "notes": scene.notes,
        "piles": [pile(*numbered) for numbered in enumerate(piles_of(scene))],
        "labels": [
            {"text": label.text, "tone": label.tone, "at": [_rounded(point) for point in centres]}
            for label, *centres in zip(scene.labels, *(t.labels for t in tables), strict=True)
        ],
    }


def _card(card: Card) -> str:
    """Its text, or `##` for a back; then `*` if it is marked, and `-` if it is dimmed."""
    text = "##" if card.face is None else NAMES[card.face]
    return text + ("*" if card.marked else "") + ("-" if card.dimmed else "")


def _rounded(point: Point) -> tuple[int, int]:
    return round(point[0]), round(point[1])
