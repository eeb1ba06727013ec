"""Other programs' ways of writing Klondike deals."""

from solitaire_envs.cards import NAMES
from solitaire_envs.deals.decks import DealError, DealFormat, parse_deck, text_of
from solitaire_envs.deals.formats import pysol_board, pysol_seeds, solvitaire
from solitaire_envs.deals.piles import Opening, split_cards

__all__ = ["to_solver_digits"]

OPENING = Opening((1, 2, 3, 4, 5, 6, 7))
_SOLVER_DIGITS = 156
# Klondike-Solver deals the columns row by row. These are its cards' places in our order.
_SOLVER_PLACES = [c * (c + 1) // 2 + row for row in range(7) for c in range(row, 7)]
_SOLVER_PLACES += range(28, 52)
# PySol deals each row from the right, and the face-up cards last.
_PYSOL_PLACES = [c * (c + 1) // 2 + row for row in range(6) for c in range(6, row, -1)]
_PYSOL_PLACES += [*(c * (c + 1) // 2 + c for c in range(6, -1, -1)), *range(28, 52)]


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


def _from_pysol(pack: list[int]) -> list[int]:
    return [card for _, card in sorted(zip(_PYSOL_PLACES, pack, strict=True))]


def _from_stock_last_first(line: str) -> str | None:
    words = split_cards(line)
    return text_of(_turn_stock(parse_deck(words))) if len(words) > 1 else None


def _turn_stock(cards: list[int]) -> list[int]:
    return cards[:28] + cards[:27:-1]


FORMATS = (
    solvitaire(OPENING, face_down=True, suffix=".json"),
    DealFormat(
        "klondike-solver",
        _from_solver_digits,
        to_text=lambda deals: "\n".join(map(to_solver_digits, deals)),
    ),
    pysol_board(OPENING, face_down=True),
    pysol_seeds(_from_pysol),
    DealFormat(
        "stock-last-first",
        _from_stock_last_first,
        to_text=lambda deals: "\n".join(text_of(_turn_stock(cards)) for cards in deals),
        by_name_only=True,
    ),
)
