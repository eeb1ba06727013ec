"""A whole position, card by card, as rows of the search's value network. No unseen card is read.

Shipped weights depend on every detail here, so a change takes a new version.
"""

from itertools import accumulate

from solitaire_agents.games.klondike import features, prospects, ways_out
from solitaire_agents.games.klondike.board import (
    BASES,
    CARD_AT,
    DEEP,
    DEPTH,
    FACE_UP,
    FOUNDATION,
    SIZE,
    STRIDE,
    TALON,
    UNSEEN,
    empty_columns,
    take_survey,
)
from solitaire_agents.games.klondike.features import height, pair, status, status_planes
from solitaire_agents.games.klondike.simulator import OUTLOOK, SURVEY
from solitaire_agents.planning.values import ValueFeatures
from solitaire_envs.arrays import Words
from solitaire_envs.card_sets import DECK, FIRST_SUITS, next_up, parents, twins
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, lowest

_FIRST_ROWS = tuple(accumulate(prospects.POSITION_SIZES, initial=0))
_SHARED = len(prospects.POSITION_SIZES)
_COUNTS, _CARD, _WAYS, _TWINS, _BASE, _PLACE, _SHIFT, ROWS = accumulate(
    (
        22 * 8,
        13 * 8 * 4 * 3,
        8 * 24 * 8 * 3,
        36 * 36 * 4,
        7 * 13 * 24,
        24 * 4 * 3 * 2 * 2,
        3 * 4 * 4 * 4 * 4 * 3,
    ),
    initial=_FIRST_ROWS[-1],
)
MOST_ROWS = _SHARED + 1 + 52 * 2 + 26 + 7 + 24 * 2
SPACE = max(prospects.SPACE, ways_out.SPACE)


@inlined
def _has(cards: int, card: int) -> int:
    return (cards >> card) & 1


@inlined
def _describe_talon(node: Words, world: Words, sure: int, likely: int, out: Words) -> int:
    """Two rows a card: where it lies, and whether the plays before it could shift it into reach."""
    survey, outlook, home = world[SURVEY:], world[OUTLOOK:], node[FOUNDATION]
    ready, fits, reach = next_up(home), outlook[features.FITS], outlook[features.REACH]
    wanted = parents(node[BASES] & world[DEEP] & ~fits)
    size, now, later = survey[SIZE] - node[UNSEEN], 0, 0
    for index in range(size):
        card = lowest(survey[CARD_AT + index]) & 63
        hope, use = _has(sure, card) + _has(likely, card), _has(ready, card) * 2 + _has(fits, card)
        row = ((index * 4 + use) * 3 + hope) * 2 + _has(wanted, card)
        out[2 * index] = _PLACE + row * 2 + _has(reach, card)
        lag = min(3, (card >> 2) - height(home, card & 3))
        row = ((index % 3 * 4 + min(3, now)) * 4 + min(3, later)) * 4 + lag
        row = (row * 4 + min(3, size - 1 - index)) * 3 + (_has(wanted, card) << _has(fits, card))
        out[2 * index + 1] = _SHIFT + row
        now, later = now + (use > 0 and _has(reach, card) > 0), later + _has(likely, card)
    return 2 * int(size)


@kernel
def describe(node: Words, world: Words, out: Words) -> int:
    """Write the rows, and count them."""
    take_survey(node, world, world[SURVEY:])
    prospects.describe_position(node, world, out)
    for index in range(_SHARED):
        out[index] += _FIRST_ROWS[index]
    face_up, bases, home, talon = node[FACE_UP], node[BASES], node[FOUNDATION], node[TALON]
    hidden, room = world[OUTLOOK + features.HIDDEN], empty_columns(face_up, bases)
    sure, likely = prospects.movable(world)
    planes = status_planes(node, world, bases, world[OUTLOOK + features.REACH])
    ways = ways_out.classify(world, (face_up, bases, home, talon, room))
    out[_SHARED] = _COUNTS + min(21, count(hidden)) * 8 + min(7, count(bases & world[DEEP]))
    cards, total = DECK & ~home, _SHARED + 1
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        rank, own, way = card >> 2, status(planes, card), ways_out.class_of(ways, card)
        lag, hope = min(3, rank - height(home, card & 3)), _has(sure, card) + _has(likely, card)
        out[total] = _CARD + ((rank * 8 + own) * 4 + lag) * 3 + hope
        out[total + 1] = _WAYS + ((own * 24 + way) * 8 + status(planes, card ^ 3)) * 3 + rank // 5
        total += 2
        if _has(bases, card):
            out[total] = _BASE + (world[DEPTH + card] * 13 + rank) * 24 + way
            total += 1
    cards = FIRST_SUITS & ~(home & twins(home))
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        out[total] = (
            _TWINS + (pair(planes, card) * 36 + pair(planes, (card ^ 1) + 4)) * 4 + (card >> 4)
        )
        total += 1
    if world[STRIDE] > 1:
        total += _describe_talon(node, world, sure, likely, out[total:])
    return total


FEATURES = ValueFeatures(1, describe, ROWS, MOST_ROWS, SPACE)
