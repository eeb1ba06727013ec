"""The card network's categorical features, as rows of its embedding tables.

All are plain relations of rank, suit and pile. Weights depend on every detail of them.
"""

from collections.abc import Iterator

import numpy as np

from solitaire_agents.network.cards.table import (
    ABOVE,
    FILLED,
    GONE,
    INDEX,
    KNOWN,
    LINES,
    NO_CARD,
    NODE,
    OVER,
    PILE,
    PIPS,
    PLACE,
    RANK,
    STATUS,
    STATUSES,
    SUIT,
    UNDER,
    UNSEEN,
    CardTable,
    card_beside,
    neighbour,
    of_rank,
    pips,
)
from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count
from solitaire_envs.game import card_view as view


class _Rows:
    """Hands out the rows of an embedding table."""

    def __init__(self) -> None:
        self.total = 1  # row 0 is for a feature that does not apply

    def add(self, size: int) -> int:
        self.total += size
        return self.total - size


_PILES, _BUCKETS, _PAIRS, _TOTALS = len(view.PILES), 16, 20, 72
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
_COVERED_BY, _COVERS = _rows.add(_BUCKETS), _rows.add(_BUCKETS)
_ITS_LINES, _ITS_LINES_FILLED = _rows.add(2 * _TOTALS), _rows.add(8 * 8)
_RELATIVES_IN_THE_WAY = _rows.add(5 * 4 * 4)
# The statuses of its relatives: by rank (the same, one up, one down, totalling 13, and round the
# corner from king to ace), and by suit (the same, the same colour, the other colour).
_SAME, _UP, _DOWN, _THIRTEEN, _CORNER = range(5)
_RELATIVES = _rows.add(5 * 3 * STATUSES)
_OWN_FEATURES, _RELATIVE_FEATURES = 18, 4 * 4
CARD_FEATURES = _OWN_FEATURES + _RELATIVE_FEATURES
NODE_ROWS = _rows.total

_rows = _Rows()
_ROUTE, _TARGET, _MOVED = _rows.add(2 * _PILES**2), _rows.add(_PAIRS), _rows.add(_PILES * 8)
_CHANGE = _rows.add(_PAIRS * _PAIRS)
_TO_INDEX, _TO_PLACE = _rows.add(_BUCKETS), _rows.add(_BUCKETS)
# Of a place that the player chooses in a row: along the row, and then across the rows.
_LINE_TOTAL, _LINE_FILLED, _ADDED = _rows.add(2 * _TOTALS), _rows.add(2 * _BUCKETS), _rows.add(11)
MOVE_FEATURES, MOVE_ROWS = 11, _rows.total

_RED = 0x6666666666666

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
def _describe_row(table: CardTable, card: Words, out: Words) -> None:
    """How deep the card lies among the rows, and the two lines through it."""
    out[0] = _COVERED_BY + _BUCKET[count(card[OVER])]
    out[1] = _COVERS + _BUCKET[count(card[UNDER])]
    filled = 0
    for across in range(2):
        line = table.lines[across, min(card[INDEX + across], LINES - 1)]
        out[2 + across] = _ITS_LINES + _TOTALS * across + min(line[PIPS], _TOTALS - 1)
        filled = 8 * filled + min(line[FILLED], 7)
    out[4], out[5] = _ITS_LINES_FILLED + filled, _ROW + _BUCKET[card[INDEX]]


@inlined
def _describe_covers(card: Words, out: Words) -> None:
    """How many of each kind of relative lie over the card, and how many under it."""
    rank, other_colour = card[RANK], _RED if _SUIT_KINDS[card[SUIT], 1] == 2 else ~_RED
    up = of_rank(rank + 1)
    kinds = of_rank(rank), up, up & other_colour, of_rank(rank - 1), of_rank(11 - rank)
    for kind in range(len(kinds)):
        over, under = count(card[OVER] & kinds[kind]), count(card[UNDER] & kinds[kind])
        if over + under:
            out[kind] = _RELATIVES_IN_THE_WAY + 16 * kind + 4 * min(over, 3) + min(under, 3)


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
        _describe_row(table, card, out[7:])
    if pile == view.IN_COLUMN:
        _describe_column(table, card, out[7:])
    _describe_covers(card, out[13:])
    name = 4 * rank + suit
    for relative in range(_RELATIVE_FEATURES):
        first = _RELATIVE_ROWS[name, relative]
        status = table.nearest[_RELATIVE_NAMES[name, relative]]
        out[_OWN_FEATURES + relative] = first + status if first else 0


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
        added = 0 if row == NO_CARD else pips(table.cards[row])
        out[6] = _ADDED + added
        for across in range(2):
            line = table.lines[across, max(0, min(move[3 + across], LINES - 1))]
            out[7 + across] = _LINE_TOTAL + _TOTALS * across + min(line[PIPS] + added, _TOTALS - 1)
            out[9 + across] = _LINE_FILLED + _BUCKETS * across + _BUCKET[min(line[FILLED], 255)]
