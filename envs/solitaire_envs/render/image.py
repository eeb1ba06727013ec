"""A scene as a picture. Its size depends on the game alone, so that frames make a video."""

from itertools import zip_longest

from PIL import Image, ImageDraw

from solitaire_envs.render.geometry import Point, arrange, for_picture
from solitaire_envs.render.scene import Scene
from solitaire_envs.render.sprites import INDEX_HEIGHT, card_picture, empty_place, font

__all__ = ["to_image"]

_FELT, _BAR = "#1b6e45", "#0d3823"
_TONES = {"plain": "#e4f2e9", "good": "#a9f5bd", "bad": "#ffc46b"}
_MARGIN, _STATUS = 16, 40
_TOP = _STATUS + _MARGIN


def to_image(scene: Scene) -> Image.Image:
    measures = for_picture(scene)
    across, down = measures.place
    # Video encoders want multiples of 16.
    width = -16 * int(-(scene.columns * across + 2 * _MARGIN) // 16)
    height = -16 * int(-(scene.rows * down + _TOP + _MARGIN) // 16)
    table = arrange(scene, measures, height - _TOP - 6)
    image = Image.new("RGB", (width, height), _FELT)
    image.paste(_BAR, (0, 0, width, _STATUS))

    def paste(sprite: Image.Image, corner: Point) -> None:
        image.paste(sprite, (round(_MARGIN + corner[0]), round(_TOP + corner[1])), sprite)

    for pile, spread in zip(scene.piles, table.piles, strict=True):
        if not pile.cards:
            paste(empty_place(measures.card, pile.hint), spread.place)
        for card, corner, above in zip_longest(pile.cards, spread.cards, spread.cards[1:]):
            edge = int(above[1] - corner[1]) if above and pile.fan == "down" else INDEX_HEIGHT
            paste(card_picture(card, measures.card, min(edge, INDEX_HEIGHT)), corner)
    for card, corner in zip(scene.strip, table.strip, strict=True):
        paste(card_picture(card, measures.strip_card), corner)

    pen = ImageDraw.Draw(image)
    for label, (x, y) in zip(scene.labels, table.labels, strict=True):
        pen.text((_MARGIN + x, _TOP + y), label.text, _TONES[label.tone], font(15), "mm")
    left = _MARGIN + (across - measures.card[0]) // 2
    pen.text((left, _STATUS / 2), "        ".join(scene.notes), "white", font(18), "lm")
    return image
