"""A table as plain data. It holds no hidden card, so no renderer can show one.

Coordinates count card places from the top left, and a place includes the gap around its card.
"""

from typing import Literal, NamedTuple


class Card(NamedTuple):
    face: int | None
    """The card, or None for a back."""
    marked: bool = False
    """It moved last."""
    dimmed: bool = False
    """It is known, but cannot be played where it is."""


class Pile(NamedTuple):
    x: float
    y: float
    cards: tuple[Card, ...]
    fan: Literal["down", "right"] = "down"
    hint: str = ""
    """The letter of the suit that an empty place is waiting for."""
    name: str = ""
    """What a person calls it, such as "column 3". No two piles of a scene share a name."""
    code: str = ""
    """The word by which moves name it just now, such as `F`, `E`, `c3` or `draw`."""


class Label(NamedTuple):
    """Text centred across the place at `x`, and on the height `y`."""

    x: float
    y: float
    text: str
    tone: str = "plain"
    """"plain", "good" or "bad"."""


class Scene(NamedTuple):
    columns: float
    rows: float
    piles: tuple[Pile, ...]
    labels: tuple[Label, ...] = ()
    notes: tuple[str, ...] = ()
    """The status line."""
    strip: tuple[Card, ...] = ()
    """A row of small cards along the bottom."""
    small_cards: bool = False


BACK = Card(None)
RESULTS: tuple[list[str], ...] = ([], ["Won"], ["Lost"])
"""What the status line adds for each status."""
