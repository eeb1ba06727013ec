"""Microsoft's deal numbers, and the boards that fc-solve and PySol write."""

import re

from solitaire_envs.cards import NAMES
from solitaire_envs.deals.decks import DealError, DealFormat, parse_deck, split_cards, text_of
from solitaire_envs.deals.generators import microsoft_pack

LAST_NUMBER = 2**33 - 1
_HEIGHTS = [7, 7, 7, 7, 6, 6, 6, 6]
_NAME = re.compile(r"\s*ms[ -]?([0-9]{1,30})\s*", re.IGNORECASE)
_HEADING = re.compile(r"(foundations?|founds?|freecells?|fc)\s*:(.*)", re.IGNORECASE)


def microsoft_deal(text: str) -> tuple[str, list[int]] | None:
    match = _NAME.fullmatch(text)
    if match is None:
        return None
    number = int(match[1])
    if not 1 <= number <= LAST_NUMBER:
        raise DealError(f"Microsoft's deals run from ms1 to ms{LAST_NUMBER}, not ms{number}")
    pack = microsoft_pack(number)
    return f"ms{number}", [card for column in range(8) for card in pack[column::8]]


def _from_number(line: str) -> str | None:
    named = microsoft_deal(f"ms{line}")
    return named[0] if named else None


def _heading(line: str) -> str | None:
    """fc-solve may put the foundations and the cells first. In a deal they are empty."""
    match = _HEADING.fullmatch(line)
    if match and re.sub(r"[HCDS]-0|[-\s]", "", match[2], flags=re.IGNORECASE):
        raise DealError(f"this board is a game under way, and not a deal: {line:.40}")
    return "" if match else None


def _board_lines(line: str) -> int:
    if _heading(line) is not None:
        return 1
    return 8 if len(split_cards(line.lstrip(":"))) in (7, 8) else 0


def _from_board(lines: list[str]) -> str:
    if len(lines) == 1:
        return ""
    columns = [split_cards(line.lstrip(":")) for line in lines]
    if [len(column) for column in columns] != _HEIGHTS:
        raise DealError(
            "a board has a line for each column, of 7, 7, 7, 7, 6, 6, 6 and 6 cards, "
            f"not {', '.join(str(len(column)) for column in columns)}"
        )
    return text_of(parse_deck([word for column in columns for word in column]))


def to_board(cards: list[int]) -> str:
    names = iter(NAMES[card] for card in cards)
    return "\n".join(" ".join(next(names) for _ in range(height)) for height in _HEIGHTS)


FORMATS = (
    DealFormat(
        "fc-solve",
        board_lines=_board_lines,
        from_board=_from_board,
        to_text=lambda deals: "\n\n".join(map(to_board, deals)),
    ),
    DealFormat("microsoft-numbers", _from_number, by_name_only=True),
)
