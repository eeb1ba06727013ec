"""Sets of cards as 52-bit masks, with a rank in each nibble, and how cards relate where
columns build down in alternating colours.

A card's twin has its rank and colour. Its parents are the two cards that it may lie on.
"""

from solitaire_envs.compiled import inlined

__all__ = ["CLUBS", "DECK", "KINGS", "children", "next_up", "parents", "twins"]

DECK = (1 << 52) - 1
KINGS = 0xF << 48
CLUBS = DECK // 15
FIRST_SUITS = CLUBS * 0b0011  # of two parents, the club or the diamond comes first


@inlined
def twins(cards: int) -> int:
    outer = ((cards & CLUBS) << 3) | ((cards >> 3) & CLUBS)
    return outer | ((cards & (CLUBS << 1)) << 1) | ((cards >> 1) & (CLUBS << 1))


@inlined
def _other_colour(cards: int) -> int:
    black, red = (cards | (cards >> 3)) & CLUBS, ((cards >> 1) | (cards >> 2)) & CLUBS
    return (black * 0b0110) | (red * 0b1001)


@inlined
def children(cards: int) -> int:
    """The cards that may lie on any of `cards`."""
    return _other_colour(cards) >> 4


@inlined
def parents(cards: int) -> int:
    """The cards that any of `cards` may lie on."""
    return (_other_colour(cards) << 4) & DECK


@inlined
def next_up(foundation: int) -> int:
    """The card that each foundation takes next."""
    return ((foundation << 4) | 0xF) & ~foundation & DECK
