"""The card network's categorical features, as rows of its embedding tables.

All are plain relations of rank, suit and pile. Weights depend on every detail of them.
"""

from collections.abc import Iterator

import numpy as np

from solitaire_agents.network.cards.table import (
    ABOVE,
    GONE,
    INDEX,
    KNOWN,
    NO_CARD,
    NODE,
    PILE,
    PLACE,
    RANK,
    STATUS,
    STATUSES,
    SUIT,
    UNSEEN,
    CardTable,
    card_beside,
    neighbour,
)
from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.game import card_view as view


class _Rows:
    """Hands out the rows of an embedding table."""

    def __init__(self) -> None:
        self.total = 1  # row 0 is for a feature that does not apply

    def add(self, size: int) -> int:
        self.total += size
        return self.total - size


_PILES, _BUCKETS, _PAIRS = len(view.PILES), 16, 20
_BUCKET = np.searchsorted([1, 2, 3, 4, 5, 6, 7, 9, 12, 15, 19, 24, 31, 41, 61], range(256), "right")
_UNSEEN_PAIR = 19  # in place of `_pair_kind`, for a card that lies on an unseen one

_rows = _Rows()
# Of the whole table. Every node has them.
_COUNTS = _rows.add(len(view.TABLE) * _BUCKETS)
_UNSEEN_CARDS, _FACE_DOWN, _EMPTY_COLUMNS, _FREE_CELLS = (_rows.add(_BUCKETS) for _ in range(4))
_SUITS, _WASTE_REMAINDER = _rows.add(5), _rows.add(3)
TABLE_FEATURES = len(view.TABLE) + 6
# Of a card.
_STATUS, _RANK = _rows.add(STATUSES), _rows.add(14)
_PLACE, _ABOVE = _rows.add(_PILES * _BUCKETS), _rows.add(_PILES * _BUCKETS)
_UNDER, _OVER, _ROW = _rows.add(_PAIRS), _rows.add(_PAIRS), _rows.add(_BUCKETS)
_LOWER_IN_SUIT = _rows.add(13)
_RUN, _RUN_BELOW = _rows.add(3 * 8), _rows.add(13)
_UNSEEN_BELOW, _LOWEST_BELOW, _SUIT_BELOW = _rows.add(8), _rows.add(26), _rows.add(2)
# The statuses of its relatives: by rank (the same, one up, one down, totalling 13, and round the
# corner from king to ace), and by suit (the same, the same colour, the other colour).
_SAME, _UP, _DOWN, _THIRTEEN, _CORNER = range(5)
_RELATIVES = _rows.add(5 * 3 * STATUSES)
_OWN_FEATURES, _RELATIVE_FEATURES = 13, 4 * 4
CARD_FEATURES = _OWN_FEATURES + _RELATIVE_FEATURES
NODE_ROWS = _rows.total

_rows = _Rows()
_ROUTE, _TARGET, _MOVED = _rows.add(2 * _PILES**2), _rows.add(_PAIRS), _rows.add(_PILES * 8)
_CHANGE = _rows.add(_PAIRS * _PAIRS)
_TO_INDEX, _TO_PLACE = _rows.add(_BUCKETS), _rows.add(_BUCKETS)
# Of a place that the player chooses in a row: along the row, and then across the rows.
_IN_LINE, _LINE_ENDS = _rows.add(2 * 14), _rows.add(2 * 9 * 7)
_MOST_IN_LINE = 6
MOVE_FEATURES, MOVE_ROWS = 6 + 2 * (_MOST_IN_LINE + 2), _rows.total


# For two suits, in the order CDHS: 0 for the same, 1 for the same colour, and 2 for the other.
_SUIT_KINDS = np.array([[0, 2, 2, 1], [2, 0, 1, 2], [2, 1, 0, 2], [1, 2, 2, 0]])


def _relatives(name: int) -> Iterator[tuple[int, int]]:
    """Each of a card's relatives, with the first row for its status; or 0 if it has none."""
    rank, suit = divmod(name, 4)
    for relation, related in enumerate((rank, rank + 1, rank - 1, 11 - rank)):
        kind = relation if 0 <= related < 13 else _CORNER
        for other in range(4):
            suits = _SUIT_KINDS[suit, other]
            first = _RELATIVES + STATUSES * (3 * kind + suits)
            is_missing = relation == _THIRTEEN and related < 0  # a king needs no partner
            yield 4 * (related % 13) + other, 0 if is_missing else first


_RELATIVE_NAMES, _RELATIVE_ROWS = (
    np.array([list(_relatives(name)) for name in range(52)]).transpose(2, 0, 1).copy()
)


@inlined
def _pair_kind(table: CardTable, card: Words, row: int) -> int:
    """How the card of `row` stands to `card` in rank and suit, from 1 to 18; or 0 for no card."""
    if row == NO_CARD:
        return 0
    other = table.cards[row]
    gap = other[RANK] - card[RANK]
    if abs(gap) <= 1:
        kind = gap + 1
    else:
        kind = 3 if other[RANK] + card[RANK] == 11 else 4 if gap > 0 else 5
    return int(1 + 3 * kind + _SUIT_KINDS[card[SUIT], other[SUIT]])


@inlined
def _lies_on(table: CardTable, card: Words) -> int:
    under = neighbour(table, card, -1, 0)
    if under == NO_CARD and card[PLACE] and card[PILE] != view.IN_ROW:
        return _UNSEEN_PAIR
    return _pair_kind(table, card, under)


@kernel
def describe_table(table: CardTable, out: Words) -> None:
    counts, unseen, hidden, columns, cells, suits = table.counts, 0, 0, 0, 0, 0
    for card in table.cards:
        unseen += card[STATUS] == UNSEEN
        cells += card[PILE] == view.IN_CELL
        suits |= 1 << card[SUIT]
        if card[PILE] == view.IN_COLUMN:
            columns += card[ABOVE] == 0
            hidden += card[PLACE] if card[ABOVE] == 0 else -1
    for entry in range(len(counts)):
        out[entry] = _COUNTS + _BUCKETS * entry + _BUCKET[counts[entry]]
    rest = out[len(counts) :]
    rest[0] = _UNSEEN_CARDS + _BUCKET[min(unseen, 255)]
    rest[1] = _FACE_DOWN + _BUCKET[max(0, min(hidden, 255))]
    rest[2] = _EMPTY_COLUMNS + _BUCKET[max(0, counts[view.COLUMN_COUNT] - columns)]
    rest[3] = _FREE_CELLS + _BUCKET[max(0, counts[view.CELL_COUNT] - cells)]
    rest[4] = _SUITS + (suits & 1) + ((suits >> 1) & 1) + ((suits >> 2) & 1) + (suits >> 3)
    rest[5] = _WASTE_REMAINDER + min(2, counts[view.WASTE_COUNT] % max(1, counts[view.DRAW_COUNT]))


@inlined
def _describe_column(table: CardTable, card: Words, out: Words) -> None:
    """The runs that the card is part of, and what it covers."""
    cards, length, last = table.cards, 0, card
    while length < card[ABOVE] and card[PLACE] + length < 255:
        row = card_beside(table, card, 0, length + 1)
        if row == NO_CARD or cards[row, RANK] != last[RANK] - 1:
            break
        length, last = length + 1, cards[row]
    # Whether all above it is in order, and if so in one suit.
    order = 0 if length < card[ABOVE] else 1
    if order:
        order = 2
        for step in range(length):
            if cards[card_beside(table, card, 0, step + 1), SUIT] != card[SUIT]:
                order = 1
    run, unseen, lowest, holds_its_suit = 0, 0, 13, False
    for depth in range(1, card[PLACE] + 1):
        row = card_beside(table, card, 0, -depth)
        if row == NO_CARD:
            unseen += 1
            continue
        rank, in_suit = cards[row, RANK], cards[row, SUIT] == card[SUIT]
        run += run == depth - 1 and in_suit and rank == card[RANK] + depth
        lowest, holds_its_suit = (
            min(lowest, rank),
            holds_its_suit or (in_suit and rank < card[RANK]),
        )
    out[0], out[1] = _RUN + 8 * order + min(length, 7), _RUN_BELOW + run
    out[2], out[3] = _UNSEEN_BELOW + min(unseen, 7), _SUIT_BELOW + holds_its_suit
    out[4] = _LOWEST_BELOW + lowest + (0 if lowest < card[RANK] else 12)


@inlined
def describe_card(table: CardTable, card: Words, out: Words) -> None:
    for feature in range(_OWN_FEATURES):
        out[feature] = 0
    rank, suit, pile, lower = card[RANK], card[SUIT], card[PILE], 0
    for below in range(rank):
        lower += table.nearest[4 * below + suit] < GONE
    out[0], out[1] = _STATUS + card[STATUS], _RANK + (rank if card[KNOWN] else 13)
    out[2] = _PLACE + _BUCKETS * pile + _BUCKET[card[PLACE]]
    out[3] = _ABOVE + _BUCKETS * pile + _BUCKET[card[ABOVE]]
    out[4] = _UNDER + _lies_on(table, card)
    out[5] = _OVER + _pair_kind(table, card, neighbour(table, card, 1, 0))
    out[6] = _LOWER_IN_SUIT + lower
    if pile == view.IN_ROW:
        out[7] = _ROW + _BUCKET[card[INDEX]]
    if pile == view.IN_COLUMN:
        _describe_column(table, card, out[8:])
    name = 4 * rank + suit
    for relative in range(_RELATIVE_FEATURES):
        first = _RELATIVE_ROWS[name, relative]
        status = table.nearest[_RELATIVE_NAMES[name, relative]]
        out[_OWN_FEATURES + relative] = first + status if first else 0


@kernel
def _describe_line(table: CardTable, move: Words, across: int, out: Words) -> None:
    """The ranks of the unbroken line of known cards that the move makes, and how it ends."""
    length, ends = 0, 0
    for way in (-1, 1):
        index, place, end = move[3], move[4], -1
        while end < 0:
            index, place = index + way * across, place + way * (1 - across)
            is_inside = 0 <= index < 32 and 0 <= place < 256
            row = table.grid[move[2], index + 1, place + 2] if is_inside else NO_CARD
            if row == NO_CARD or length == _MOST_IN_LINE:
                end = 0 if is_inside else 1
            elif not table.cards[row, KNOWN]:
                end = 2
            else:
                out[2 + length] = _IN_LINE + 14 * across + table.cards[row, RANK]
                length += 1
        ends = 3 * ends + end
    is_known = move[0] != NO_CARD and table.cards[move[0], KNOWN] != 0
    out[0] = _IN_LINE + 14 * across + (table.cards[move[0], RANK] if is_known else 13)
    out[1] = _LINE_ENDS + 7 * (9 * across + ends) + length


@inlined
def describe_move(table: CardTable, move: Words, out: Words, nodes: Words) -> None:
    """`move` is a card, the other card, and a pile, index and place, as in `CardMoves`.

    `nodes` gets those of both cards and of the card that is uncovered, with 0 for none.
    """
    row, other, to_pile, to_index, to_place = move[0], move[1], move[2], move[3], move[4]
    from_pile, target, moved, before = 0, 0, 0, 0
    if other != NO_CARD:
        nodes[1] = table.cards[other, NODE]
    if row != NO_CARD:
        card = table.cards[row]
        from_pile, moved = card[PILE], min(card[ABOVE], 7)
        target, before = _pair_kind(table, card, other), _lies_on(table, card)
        under = neighbour(table, card, -1, 0)
        nodes[0], nodes[2] = card[NODE], 0 if under == NO_CARD else table.cards[under, NODE]
    out[0] = _ROUTE + 2 * (_PILES * from_pile + to_pile) + (other == NO_CARD)
    out[1], out[2] = _TARGET + target, _MOVED + 8 * from_pile + moved
    if from_pile == to_pile:
        out[3] = _CHANGE + _PAIRS * before + target
    if to_place >= 0:
        out[4] = _TO_INDEX + _BUCKET[max(0, min(to_index, 255))]
        out[5] = _TO_PLACE + _BUCKET[min(to_place, 255)]
        for across in range(2):
            _describe_line(table, move, across, out[6 + across * (_MOST_IN_LINE + 2) :])
