"""Cards and their text. A card is `4 * rank + suit`, with aces rank 0 and suits in CDHS order."""

import re

__all__ = ["card_id", "card_name", "plain_spelling"]

RANKS = "A23456789TJQK"
SUITS = "CDHS"
SUIT_WORDS = ("clubs", "diamonds", "hearts", "spades")
SUIT_SYMBOLS = "♣♦♥♠"
NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)

_IDS = {name: card for card, name in enumerate(NAMES)}
# Phones add a variation selector after a suit symbol to choose the emoji or the text form.
_SPELLINGS = str.maketrans(SUIT_SYMBOLS + "♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")
_CARD_NAME = re.compile(rf"\b([{RANKS}])([{SUITS}])\b")


def card_name(card: int) -> str:
    """The text of a card, such as `TH`."""
    if not 0 <= card < 52:
        raise ValueError(f"cards run from 0 to 51, not {card!r}")
    return NAMES[card]


def plain_spelling(text: str) -> str:
    """`text` in upper case, with suit symbols as letters and `10` as `T`."""
    return text.translate(_SPELLINGS).upper().replace("10", "T")


def with_symbols(text: str) -> str:
    """`text` with its cards as people write them: `TH` becomes `10♥`."""
    return _CARD_NAME.sub(
        lambda card: card[1].replace("T", "10") + SUIT_SYMBOLS[SUITS.index(card[2])], text
    )


def card_id(text: str) -> int:
    """The card that `text` names, in any letter case, with `10` or `T`, letter or symbol."""
    card = _IDS.get(text)
    if card is None:
        card = _IDS.get(plain_spelling(text.strip()))
    if card is None:
        raise ValueError(
            f"{text[:20]!r} is not a card: write a rank ({RANKS}) and a suit ({SUITS}), as in TH"
        )
    return card


def is_red(card: int) -> bool:
    return (card & 3) in (1, 2)
