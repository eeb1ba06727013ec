"""Other programs' ways of writing Klondike deals."""

import json
import re
from typing import Any

from solitaire_envs.cards import NAMES, RANKS
from solitaire_envs.deals.decks import DealError, DealFormat, parse_deck, split_cards, text_of
from solitaire_envs.deals.generators import pysol_pack

__all__ = ["to_solver_digits"]

_SOLVER_DIGITS = 156
# Klondike-Solver deals the columns row by row. These are its cards' places in our order.
_SOLVER_PLACES = [c * (c + 1) // 2 + row for row in range(7) for c in range(row, 7)]
_SOLVER_PLACES += range(28, 52)
# PySol deals each row from the right, and the face-up cards last.
_PYSOL_PLACES = [c * (c + 1) // 2 + row for row in range(6) for c in range(6, row, -1)]
_PYSOL_PLACES += [*(c * (c + 1) // 2 + c for c in range(6, -1, -1)), *range(28, 52)]
_NUMERIC_RANK = re.compile(r"^\s*(1[0-3]|1)(?=\D)")


def _columns(cards: list[Any]) -> list[list[Any]]:
    return [cards[column * (column + 1) // 2 :][: column + 1] for column in range(7)]


def _from_piles(piles: list[Any], stock: list[Any]) -> str:
    sizes = [len(pile) if isinstance(pile, list) else "no list of" for pile in piles]
    if sizes != list(range(1, 8)):
        raise DealError(f"the tableau piles must hold 1 to 7 cards in turn, not {sizes[:10]}")
    words = [word for pile in piles for word in pile] + stock
    for word in words:
        if not isinstance(word, str):
            raise DealError(f"{word!r:.20} is not a card")
    lettered = [_NUMERIC_RANK.sub(lambda rank: RANKS[int(rank[1]) - 1], word) for word in words]
    return text_of(parse_deck(lettered))


def _from_solver_digits(line: str) -> str | None:
    """Klondike-Solver's three digits a card: rank 01 to 13, then suit 1 to 4."""
    digits, words = "".join(line.split()), [""] * 52
    if not (digits.isascii() and digits.isdigit()):
        return None
    if len(digits) != _SOLVER_DIGITS:
        if len(digits) > 19 and digits == line:
            raise DealError(
                f"{len(digits)} digits are too many for a deal number, "
                f"and Klondike-Solver's format has {_SOLVER_DIGITS}"
            )
        return None
    for index, place in enumerate(_SOLVER_PLACES):
        code = digits[3 * index : 3 * index + 3]
        rank, suit = int(code[:2]), int(code[2])
        if not (1 <= rank <= 13 and 1 <= suit <= 4):
            raise DealError(f"card {index + 1} is {code}: not a rank 01-13 and a suit 1-4")
        words[place] = NAMES[4 * (rank - 1) + suit - 1]
    return text_of(parse_deck(words))


def to_solver_digits(cards: list[int]) -> str:
    return "".join(f"{cards[at] // 4 + 1:02}{cards[at] % 4 + 1}" for at in _SOLVER_PLACES)


def _from_solvitaire(layout: dict[str, Any]) -> str | None:
    """Letter case is ignored: in a deal, only top cards are face up."""
    if "deal" in layout and "tableau piles" not in layout:
        return None
    piles, stock = layout.get("tableau piles"), layout.get("stock")
    if not isinstance(piles, list) or not isinstance(stock, list):
        raise DealError('a JSON deal needs the lists "tableau piles" and "stock", or a "deal"')
    return _from_piles(piles, stock[::-1])


def _to_solvitaire(deals: list[list[int]]) -> str:
    objects = []
    for cards in deals:
        names = [NAMES[card].replace("T", "10") for card in cards]
        piles = [
            [n[:-1] + n[-1].lower() for n in pile[:-1]] + pile[-1:] for pile in _columns(names)
        ]
        objects.append(json.dumps({"tableau piles": piles, "stock": names[:27:-1]}))
    return objects[0] if len(objects) == 1 else "[\n" + ",\n".join(objects) + "\n]"


def _from_pysol_board(lines: list[str]) -> str:
    stock, *piles = (split_cards(re.sub(r"^\w*\s*:|[<>]", " ", line)) for line in lines)
    return _from_piles(piles, stock)


def _to_pysol_board(cards: list[int]) -> str:
    names = [NAMES[card] for card in cards]
    piles = [[f"<{name}>" for name in pile[:-1]] + pile[-1:] for pile in _columns(names)]
    return "\n".join(map(" ".join, [["Talon:", *names[28:]], *piles]))


def _from_pysol_seed(line: str) -> str | None:
    number = re.fullmatch(r"(?:(?:game|seed)\W*)?([0-9]{1,20})", line, re.IGNORECASE)
    if number is None:
        return None
    return text_of(
        card for _, card in sorted(zip(_PYSOL_PLACES, pysol_pack(int(number[1])), strict=True))
    )


def _from_stock_last_first(line: str) -> str | None:
    words = split_cards(line)
    return text_of(_turn_stock(parse_deck(words))) if len(words) > 1 else None


def _turn_stock(cards: list[int]) -> list[int]:
    return cards[:28] + cards[:27:-1]


FORMATS = (
    DealFormat("solvitaire", from_json=_from_solvitaire, to_text=_to_solvitaire, suffix=".json"),
    DealFormat(
        "klondike-solver",
        _from_solver_digits,
        to_text=lambda deals: "\n".join(map(to_solver_digits, deals)),
    ),
    DealFormat(
        "pysol",
        board_lines=lambda line: 8 * bool(re.match(r"talon\s*:", line, re.IGNORECASE)),
        from_board=_from_pysol_board,
        to_text=lambda deals: "\n\n".join(map(_to_pysol_board, deals)),
    ),
    DealFormat("pysol-seeds", _from_pysol_seed, by_name_only=True),
    DealFormat(
        "stock-last-first",
        _from_stock_last_first,
        to_text=lambda deals: "\n".join(text_of(_turn_stock(cards)) for cards in deals),
        by_name_only=True,
    ),
)
