"""The way back from a "cards" or "visible" observation to the piles that it shows."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from solitaire_envs.arrays import Bytes
from solitaire_envs.game.card_view import PILES, TABLE
from solitaire_envs.game.filling import deck_of
from solitaire_envs.game.positions import BLANK, GAP, UNKNOWN, BoardForm, Line, Piles, Stack

if TYPE_CHECKING:
    from solitaire_envs.game.rules import Game


class _Placed(NamedTuple):
    card: int
    face_up: int
    pile_index: int
    place: int
    above: int


def piles_seen(game: Game, form: BoardForm, observation: Bytes) -> Piles:
    """A card that the observation does not place is UNKNOWN. The result is not validated."""
    views, placed = game.views(observation), {pile: list[_Placed]() for pile in PILES}
    table = dict(zip(TABLE, views["table"].tolist(), strict=True))
    for rank, suit, known, face_up, pile, *where in views["cards"].tolist():
        placed[PILES[pile]].append(_Placed(4 * rank + suit if known else BLANK, face_up, *where))
    columns = []
    for index, dealt in enumerate(game.piles_of(game.deal_state(0)).columns):
        row = {card.place: card.card for card in placed["row"] if card.pile_index == index}
        if GAP in form.column.marks:
            columns.append(Stack([row.get(place, GAP) for place in range(len(dealt.cards))]))
        else:
            columns.append(_column([card for card in placed["column"] if card.pile_index == index]))
    named = {line.name: _other_pile(line, placed, table) for line in form.others}
    counts = {name: table.get(name.replace(" ", "_"), 0) for name in form.counts}
    piles = Piles(columns, named, counts)
    # A pile that the table does not count holds the cards that are nowhere else.
    missing = len(deck_of(game, form)) - sum(card not in (GAP, BLANK) for card in piles.cards)
    for name in (name for name in named if name.removesuffix("s") not in PILES):
        named[name] = Stack([UNKNOWN] * missing + list(named[name].cards))
    return piles


def _column(cards: list[_Placed]) -> Stack:
    faces = {card.place: card.card for card in cards}
    height = max(faces, default=-1) + 1
    hidden = height - sum(card.face_up for card in cards)
    return Stack([faces.get(place, UNKNOWN) for place in range(height)], hidden)


def _other_pile(line: Line, placed: dict[str, list[_Placed]], table: dict[str, int]) -> Stack:
    kind = line.name.removesuffix("s")
    cards = sorted(placed.get(kind, placed["waste"]), key=lambda card: card.above)
    known = [card.card for card in cards]
    unknown = [UNKNOWN] * (table.get(kind, 0) - len(cards))
    if kind == "stock":  # in the order drawn
        return Stack(known + unknown, len(unknown))
    return Stack(unknown + (known[::-1] if kind == "waste" else sorted(known)))
