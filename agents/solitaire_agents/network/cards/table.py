"""One observation, read into a form in which a card's neighbours are quick to find."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count
from solitaire_envs.game import card_view as view

# A card's columns in `CardTable.cards`: those of the observation, and then what follows from them.
# OVER and UNDER are sets of the 52 cards: all that cover it, however remotely, and all it covers.
RANK, SUIT, KNOWN, _FACE_UP, PILE, INDEX, PLACE, ABOVE, STATUS, NODE, OVER, UNDER = range(12)
_COLUMNS = UNDER + 1
_SEEN = len(view.FEATURES)
_HIGHEST = np.array([12, 3, 1, 1, len(view.PILES) - 1, 31, 255, 255])
NO_CARD = -1
LINES = 32
"""The rows that are told apart, and the lines across them."""
PIPS, FILLED = range(2)

# A status says how near to hand a card is. Of equal cards, the lowest status stands for them all.
_DEPTHS = np.array([0, 1, 2, 3, 3, 4])
_ROW_DEPTHS = np.array([0, 1, 2, 3, 3, 3, 4, 4, 4, 4, 5])
_IN_CELL, _IN_RESERVE, _IN_COLUMN = 0, 1, 2  # then by depth, and by what the card lies on
_IN_ROW = _IN_COLUMN + 5 * 4  # by depth, and by those over or under it that total 13 with it
_IN_WASTE = _IN_ROW + 6 * 3  # on top, turned up on the next pass, or neither
_IN_STOCK = _IN_WASTE + 3  # by whether this pass and the next turn it up, or on top
UNSEEN = _IN_STOCK + 5
GONE, NOT_IN_THE_DECK, STATUSES = UNSEEN + 1, UNSEEN + 2, UNSEEN + 3


class CardTable(NamedTuple):
    cards: Words
    counts: Words
    """The observation's `table`."""
    grid: NDArray[np.int16]
    """The row of the card at each pile, index and place, or NO_CARD. It has a margin all round."""
    nearest: Words
    """For each of the 52 cards, the status of its copy that is nearest to hand."""
    lines: Words
    """For each row, and then each line across the rows, its cards' PIPS and the places FILLED."""


def new_table(cards: int) -> CardTable:
    return CardTable(
        np.zeros((cards, _COLUMNS), np.int64),
        np.zeros(len(view.TABLE), np.int64),
        np.full((len(view.PILES), 34, 260), NO_CARD, np.int16),
        np.zeros(52, np.int64),
        np.zeros((2, LINES, 2), np.int64),
    )


@inlined
def of_rank(rank: int) -> int:
    """The set of its four cards. It is empty if there is no such rank."""
    return 15 << (4 * rank) if 0 <= rank < 13 else 0


@inlined
def pips(card: Words) -> int:
    """A court card counts ten, and an unknown one nothing."""
    return int(min(card[RANK] + 1, 10) * card[KNOWN])


@inlined
def card_beside(table: CardTable, card: Words, index: int, place: int) -> int:
    """The card that lies that many piles across from `card`, and that many places up."""
    return int(table.grid[card[PILE], card[INDEX] + 1 + index, card[PLACE] + 2 + place])


@inlined
def neighbour(table: CardTable, card: Words, way: int, second: int) -> int:
    """The first or second card under (`way` is -1) or over it. In rows, both are in the next."""
    if card[PILE] == view.IN_ROW:
        return card_beside(table, card, way, way * second)
    return card_beside(table, card, 0, way * (1 + second))


@inlined
def _is_in_play(card: Words, counts: Words) -> bool:
    """A waste card whose place is not kept can never come back."""
    if card[PILE] == view.IN_WASTE:
        return bool(card[PLACE] + card[ABOVE] + 1 == counts[view.WASTE_COUNT])
    return bool(card[PILE] != view.NOWHERE and card[PILE] != view.IN_FOUNDATION)


@inlined
def _status(table: CardTable, card: Words) -> int:
    pile, place, above = card[PILE], card[PLACE], card[ABOVE]
    draw = max(1, table.counts[view.DRAW_COUNT])
    if not card[NODE]:
        return UNSEEN if pile == view.NOWHERE else GONE
    if pile == view.IN_COLUMN:
        under, base = card_beside(table, card, 0, -1), min(place, 1)
        if under != NO_CARD:
            base = 2 if table.cards[under, RANK] == card[RANK] + 1 else 3
        return int(_IN_COLUMN + 4 * _DEPTHS[min(above, 5)] + base)
    if pile == view.IN_ROW:
        in_the_way = count((card[OVER] | card[UNDER]) & of_rank(11 - card[RANK]))
        return int(_IN_ROW + 3 * _ROW_DEPTHS[min(count(card[OVER]), 10)] + min(in_the_way, 2))
    if pile == view.IN_WASTE:
        return _IN_WASTE + (0 if above == 0 else 1 if (place + 1) % draw == 0 else 2)
    if pile == view.IN_STOCK:
        now = place == 0 or (above + 1) % draw == 0
        later = (table.counts[view.WASTE_COUNT] + above + 1) % draw == 0
        return _IN_STOCK + (0 if now and above == 0 else 4 - 2 * int(now) - int(later))
    return _IN_CELL if pile == view.IN_CELL else _IN_RESERVE


@inlined
def _find_covers(table: CardTable, card: Words) -> None:
    """Note the cards over this one, in their UNDER and its OVER. Over a row they spread out."""
    in_row = int(card[PILE] == view.IN_ROW)
    for height in range(1, LINES - card[INDEX] if in_row else card[ABOVE] + 1):
        found = False
        for place in range(0 if in_row else height, min(height + 1, 256 - card[PLACE])):
            row = card_beside(table, card, in_row * height, place)
            if row != NO_CARD:
                other, found = table.cards[row], True
                card[OVER] |= 1 << (4 * other[RANK] + other[SUIT])
                other[UNDER] |= 1 << (4 * card[RANK] + card[SUIT])
        if not found:
            break


@kernel
def read_table(observation: Bytes, table: CardTable) -> int:
    """Fill `table`, safely on any bytes. Cards in play get nodes from 1, and it counts them."""
    cards, counts, nodes = table.cards, table.counts, 0
    for entry in range(len(counts)):
        counts[entry] = observation[_SEEN * len(cards) + entry]
    for card in cards:  # the last observation's
        table.grid[card[PILE], card[INDEX] + 1, card[PLACE] + 2] = NO_CARD
    for row in range(len(cards)):
        card = cards[row]
        for column in range(_SEEN):
            card[column] = min(observation[_SEEN * row + column], _HIGHEST[column])
        card[NODE] = card[OVER] = card[UNDER] = 0
        if _is_in_play(card, counts):
            nodes += 1
            card[NODE] = nodes
            table.grid[card[PILE], card[INDEX] + 1, card[PLACE] + 2] = row
    table.nearest[:], table.lines[:] = NOT_IN_THE_DECK, 0
    for card in cards:
        if card[ABOVE] and (card[PILE] == view.IN_COLUMN or card[PILE] == view.IN_ROW):
            _find_covers(table, card)
        if card[PILE] == view.IN_ROW:
            for across in range(2):
                line = table.lines[across, min(card[INDEX + across], LINES - 1)]
                line[PIPS], line[FILLED] = line[PIPS] + pips(card), line[FILLED] + 1
    for card in cards:
        card[STATUS], name = _status(table, card), 4 * card[RANK] + card[SUIT]
        table.nearest[name] = min(table.nearest[name], card[STATUS])
    return nodes
