"""The formats of other programs that play several of our games."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from solitaire_envs.cards import NAMES
from solitaire_envs.deals.decks import Deal, DealFormat, text_of
from solitaire_envs.deals.generators import pysol_pack
from solitaire_envs.deals.piles import DealError, Opening, lettered, refuse_game_under_way


def solvitaire(opening: Opening, *, face_down: bool = False, suffix: str = "") -> DealFormat:
    """Solvitaire's JSON. Each of its piles ends with the top card, and so does the stock."""

    def read(layout: dict[str, Any]) -> Deal | None:
        if "deal" in layout and "tableau piles" not in layout:
            return None
        columns = layout.get("tableau piles")
        if not isinstance(columns, list):
            raise DealError('a JSON deal needs the list "tableau piles", or a "deal"')
        waste = _cards([layout["hole"]] if "hole" in layout else [])
        for pile in ("cells", "foundations", "waste", "reserve"):
            cards = _cards(layout.get(pile, []))
            if pile in ("foundations", "waste") and not waste and len(cards) == opening.waste:
                waste = cards
            else:
                refuse_game_under_way(pile, cards)
        if opening.waste and not waste:
            raise DealError('this game\'s JSON deal needs a "hole", the first card of the waste')
        stock = _cards(layout.get("stock", []))[::-1]
        return " ".join(opening.join(list(map(_cards, columns)), waste, stock))

    def one(cards: list[int]) -> str:
        columns, waste, stock = opening.split([NAMES[card].replace("T", "10") for card in cards])
        if face_down:
            columns = [[n[:-1] + n[-1].lower() for n in pile[:-1]] + pile[-1:] for pile in columns]
        layout = {"tableau piles": columns, "stock": stock[::-1], "hole": "".join(waste)}
        return json.dumps({name: pile for name, pile in layout.items() if pile})

    def write(deals: list[list[int]]) -> str:
        return one(deals[0]) if len(deals) == 1 else "[\n" + ",\n".join(map(one, deals)) + "\n]"

    return DealFormat("solvitaire", from_json=read, to_text=write, suffix=suffix)


def _cards(pile: Any) -> list[str]:
    """Letter case is ignored: a deal settles which cards are face up."""
    if not isinstance(pile, list):
        raise DealError(f"{pile!r:.20} is not a list of cards")
    for word in pile:
        if not isinstance(word, str) or len(word.split()) > 1:
            raise DealError(f"{word!r:.20} is not a card")
    return [lettered(word) for word in pile if word]


def pysol_board(opening: Opening, *, face_down: bool = False) -> DealFormat:
    """A line for each pile."""

    def one(cards: list[int]) -> str:
        columns, waste, stock = opening.split([NAMES[card] for card in cards])
        if face_down:
            columns = [[f"<{name}>" for name in pile[:-1]] + pile[-1:] for pile in columns]
        named = [line for line in (["Talon:", *stock], ["Foundations:", *waste]) if line[1:]]
        return "\n".join(map(" ".join, named + columns))

    return DealFormat("pysol", to_text=lambda deals: "\n\n".join(map(one, deals)), opening=opening)


def pysol_seeds(lay_out: Callable[[list[int]], Sequence[int]]) -> DealFormat:
    """PySolFC's game numbers. `lay_out` puts the cards, as it deals them, into our order."""

    def read(number: int, deck: Sequence[int]) -> Deal:
        return text_of(lay_out(pysol_pack(number, deck)))

    return DealFormat("pysol-seeds", from_number=read, by_name_only=True)
