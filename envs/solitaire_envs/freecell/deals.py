"""Microsoft's deal numbers, and other programs' ways of writing FreeCell deals."""

import re
from collections.abc import Sequence

from solitaire_envs.deals.decks import DealError, DealFormat, text_of
from solitaire_envs.deals.formats import pysol_board, pysol_seeds, solvitaire
from solitaire_envs.deals.generators import microsoft_pack
from solitaire_envs.deals.piles import Opening

LAST_NUMBER = 2**33 - 1
OPENING = Opening((7, 7, 7, 7, 6, 6, 6, 6))
_NAME = re.compile(r"\s*ms([ -]?)([0-9]{1,30})\s*", re.IGNORECASE)
_SPECIAL_GAMES = 4  # Microsoft's -1 to -4 are laid out by hand


def microsoft_deal(text: str) -> tuple[str, list[int]] | None:
    match = _NAME.fullmatch(text)
    if match is None:
        return None
    number = int(match[2])
    if not 1 <= number <= LAST_NUMBER:
        raise DealError(f"Microsoft's deals run from ms1 to ms{LAST_NUMBER}, not ms{number}")
    if match[1] == "-" and number <= _SPECIAL_GAMES:
        raise DealError(
            f"ms-{number} can be read two ways: write ms{number} for Microsoft's game {number}, "
            f"or give the cards of its special game -{number}"
        )
    return f"ms{number}", OPENING.by_rows(microsoft_pack(number))


def _named(number: int, deck: Sequence[int]) -> str:
    return f"ms{number}"


def to_board(cards: list[int]) -> str:
    return "\n".join(map(text_of, OPENING.split(cards)[0]))


FORMATS = (
    pysol_board(OPENING)._replace(name="fc-solve"),
    pysol_board(OPENING),
    solvitaire(OPENING),
    DealFormat("microsoft-numbers", from_number=_named, by_name_only=True),
    pysol_seeds(OPENING.by_rows),
)
