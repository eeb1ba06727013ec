"""Where a scene's cards and labels go, in pixels, for pictures and web pages alike."""

from itertools import accumulate
from typing import NamedTuple

from solitaire_envs.render.scene import Label, Pile, Scene

Size = tuple[int, int]
Point = tuple[float, float]

_SCREEN_HEIGHT = 700
_PHONE_WIDTH = 384


class Measures(NamedTuple):
    place: Point
    """The distance between neighbouring places, across and down."""
    card: Size
    steps: tuple[int, int, int]
    """How much of a covered card shows: of a back, of a face in a column, of a face in a fan."""
    least_step: int
    """Faces in a column are squeezed no closer. Past that, the table grows."""
    strip_card: Size
    most_height: float = float("inf")
    """Columns are squeezed to this height, however many rows the scene asks for."""


class Spread(NamedTuple):
    """A pile's place, and the top left corner of each of its cards."""

    place: Point
    cards: tuple[Point, ...]


class Arrangement(NamedTuple):
    width: float
    height: float
    piles: tuple[Spread, ...]
    labels: tuple[Point, ...]
    """The centre of each."""
    strip: tuple[Point, ...]


def for_picture(scene: Scene) -> Measures:
    """A picture cannot grow, so its columns are squeezed as far as it takes."""
    place, card = ((68, 76), (60, 68)) if scene.small_cards else ((96, 128), (84, 116))
    return Measures(place, card, (11, 28, 32), 0, (26, 42))


def for_screen(scene: Scene) -> Measures:
    return for_picture(scene)._replace(least_step=23, most_height=_SCREEN_HEIGHT)


def for_phone(scene: Scene) -> Measures:
    """Cards fill the width, and show enough of themselves for a large index and a finger."""
    across = _PHONE_WIDTH / scene.columns
    width = round(across - 3)
    height = round(width * (1.2 if scene.small_cards else 1.45))
    steps = (7, 26, round(0.52 * width))
    return Measures((across, 1.1 * height), (width, height), steps, 20, (29, 40), 470)


def arrange(scene: Scene, measures: Measures, height: float | None = None) -> Arrangement:
    """Lay a scene out on a table `height` high, or else as high as its rows ask."""
    (across, down), (card_width, card_height) = measures.place, measures.card
    width, inset = scene.columns * across, (across - card_width) // 2
    if height is None:
        height = min(scene.rows * down, measures.most_height)
    strip = _strip(len(scene.strip), measures.strip_card, width)
    strip_height = strip[-1][1] + measures.strip_card[1] + 10 if strip else 0

    def spread(pile: Pile) -> Spread:
        x, y = inset + pile.x * across, pile.y * down
        if pile.fan == "right":
            offsets = _offsets(pile, width - x - card_width, measures)
            return Spread((x, y), tuple((x + offset, y) for offset in offsets))
        offsets = _offsets(pile, int(height - strip_height - y - card_height), measures)
        return Spread((x, y), tuple((x, y + offset) for offset in offsets))

    def centre(label: Label) -> Point:
        return inset + label.x * across + card_width / 2, label.y * down - 4

    piles, labels = tuple(map(spread, scene.piles)), tuple(map(centre, scene.labels))
    ends = [(pile.cards or (pile.place,))[-1][1] + card_height for pile in piles]
    floor = max(height - strip_height, *ends, *(y + 10 for _, y in labels), 0)
    lowered = tuple((x, floor + 8 + y) for x, y in strip)
    return Arrangement(width, floor + strip_height, piles, labels, lowered)


def _offsets(pile: Pile, room: float, measures: Measures) -> list[int]:
    """How far each card lies from the first. Short of room, backs close up before faces do."""
    back, face = measures.steps[0], measures.steps[2 if pile.fan == "right" else 1]
    covered = pile.cards[:-1]
    backs = sum(card.face is None for card in covered)
    faces = len(covered) - backs
    back_step = max(back / 3, min(back, (room - faces * face) / max(1, backs)))
    face_step = min(face, max(measures.least_step, (room - backs * back_step) / max(1, faces)))
    steps = [back_step if card.face is None else face_step for card in covered]
    return [int(offset) for offset in accumulate(steps, initial=0)] if pile.cards else []


def _strip(count: int, card: Size, width: float) -> list[Point]:
    across, down = card[0] + 2, card[1] + 3
    in_a_row = max(1, int(width // across))
    return [(index % in_a_row * across, index // in_a_row * down) for index in range(count)]
