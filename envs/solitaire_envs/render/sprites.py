"""Pictures of single cards. Suits are drawn as shapes and text uses Pillow's own font."""

import functools
import math

from PIL import Image, ImageDraw, ImageFont

from solitaire_envs.cards import RANKS, SUITS, is_red
from solitaire_envs.render.geometry import Point, Size
from solitaire_envs.render.scene import Card

INDEX_HEIGHT = 22
"""How much of a card's top edge its rank and suit need, at their full size."""
GOLD = "#ffd23f"
_RED, _BLACK, _PAPER, _DIM_PAPER, _EDGE = "#c8102e", "#16181d", "#fffdf7", "#b9c2c4", "#56605c"
_BLUE, _LIGHT_BLUE, _OUTLINE = "#27488f", "#5f80c8", (255, 255, 255, 70)
_SCALE = 4  # drawn large and then shrunk, since Pillow does not smooth shapes


@functools.cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _heart(flip: int) -> list[Point]:
    turns = [step * math.tau / 64 for step in range(64)]
    weights = ((1, 13), (2, -5), (3, -2), (4, -1))
    heights = [sum(weight * math.cos(k * turn) for k, weight in weights) for turn in turns]
    return [
        (math.sin(t) ** 3, -flip * (h + 2.5) / 14.5) for t, h in zip(turns, heights, strict=True)
    ]


def _circle(x: float, y: float, radius: float) -> list[Point]:
    turns = (step * math.tau / 40 for step in range(40))
    return [(x + radius * math.cos(turn), y + radius * math.sin(turn)) for turn in turns]


_STEM = [(0, -0.1), (0.12, 0.65), (0.42, 1), (-0.42, 1), (-0.12, 0.65)]
_LEAVES = [_circle(0, -0.54, 0.46), _circle(-0.54, 0.2, 0.46), _circle(0.54, 0.2, 0.46)]
_SHAPES: list[list[list[Point]]] = [
    [*_LEAVES, _circle(0, 0, 0.25), _STEM],
    [[(0, -1.05), (0.8, 0), (0, 1.05), (-0.8, 0)]],
    [_heart(1)],
    [[(0.92 * x, 0.86 * y - 0.2) for x, y in _heart(-1)], _STEM],
]


def _suit(
    pen: ImageDraw.ImageDraw, suit: int, centre: Point, radius: float, ink: str | tuple[int, ...]
) -> None:
    for shape in _SHAPES[suit]:
        pen.polygon([(centre[0] + radius * x, centre[1] + radius * y) for x, y in shape], fill=ink)


def _canvas(size: Size) -> tuple[Image.Image, ImageDraw.ImageDraw, int, int]:
    image = Image.new("RGBA", (size[0] * _SCALE, size[1] * _SCALE))
    return image, ImageDraw.Draw(image), image.width, image.height


@functools.cache
def empty_place(size: Size, hint: str) -> Image.Image:
    image, pen, width, height = _canvas(size)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), width // 11, (0, 0, 0, 35), _OUTLINE, 6)
    if hint:
        _suit(pen, SUITS.index(hint), (width / 2, height / 2), width / 4.5, _OUTLINE)
    return image.reduce(_SCALE)


@functools.lru_cache(1024)
def card_picture(card: Card, size: Size, edge: int = INDEX_HEIGHT) -> Image.Image:
    """`edge` is how much of its top will show: the rank and suit shrink to fit it."""
    image, pen, width, height = _canvas(size)
    box, corner = (0, 0, width - 1, height - 1), width // 11
    pen.rounded_rectangle(box, corner, _DIM_PAPER if card.dimmed else _PAPER, _EDGE, _SCALE)
    if card.face is None:
        _draw_back(pen, width, height)
    else:
        _draw_face(pen, card.face, width, height, edge)
    if card.marked:
        pen.rounded_rectangle(box, corner, None, GOLD, 4 * _SCALE)
    return image.reduce(_SCALE)


def _draw_back(pen: ImageDraw.ImageDraw, width: int, height: int) -> None:
    edge = 4 * _SCALE
    pen.rounded_rectangle((edge, edge, width - edge, height - edge), width // 18, _BLUE)
    across, down = round(width / 52), round(height / 56)
    for column in range(across):
        for row in range(down):
            x = edge + (column + 0.5) * (width - 2 * edge) / across
            y = edge + (row + 0.5) * (height - 2 * edge) / down
            _suit(pen, 1, (x, y), 4.5 * _SCALE, _LIGHT_BLUE)


def _draw_face(pen: ImageDraw.ImageDraw, face: int, width: int, height: int, edge: int) -> None:
    rank, suit = RANKS[face // 4].replace("T", "10"), face % 4
    ink = _RED if is_red(face) else _BLACK

    def write(x: float, y: float, size: float) -> None:
        pen.text((x, y), rank, ink, font(round(size)), "mm", stroke_width=round(size / 36))

    if height < 100 * _SCALE:  # too small for corners
        write(width / 2, height * 0.29, min(height * 0.44, width * 0.68))
        _suit(pen, suit, (width / 2, height * 0.72), min(height * 0.18, width * 0.3), ink)
        return
    # The top edge shows in a column, and the left edge in the waste's fan.
    middle, size = (14, 21) if edge >= INDEX_HEIGHT else (edge / 2 + 1, max(6, edge))
    write(16 * _SCALE, middle * _SCALE, size * _SCALE)
    _suit(pen, suit, (width - 15 * _SCALE, middle * _SCALE), size * 8.5 / 21 * _SCALE, ink)
    _suit(pen, suit, (16 * _SCALE, 37 * _SCALE), 7.5 * _SCALE, ink)
    _suit(pen, suit, (width * 0.56, height * 0.66), width * 0.27, ink)
