"""What a Klondike move does, as a row of categorical features. They read no unseen card.

Shipped weights depend on every detail here: a change takes a new version in the kit.
"""

import numpy as np

from solitaire_agents.games.klondike.board import (
    BASES,
    BEFORE,
    CARD_AT,
    DEEP,
    DEPTH,
    DRAW,
    FACE_UP,
    FOUNDATION,
    INDEX_OF,
    SIZE,
    STRIDE,
    TALON,
    TURNS,
    UNSEEN,
    VERY_DEEP,
    WASTE,
    empty_columns,
    free_cards,
    reach_after,
    reach_at,
)
from solitaire_agents.games.klondike.simulator import OUTLOOK, SURVEY
from solitaire_envs.arrays import Words
from solitaire_envs.card_sets import CLUBS, DECK, KINGS, children, next_up, parents, twins
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, highest, lowest

POSITION_SIZES = (22, 25, 90, 40, 243, 25)
MOVE_SIZES = (
    *(26, 32, 48, 72, 36, 108, 64, 40, 216, 36, 64, 54, 54),
    *(36, 81, 49, 36, 81, 60, 81, 128, 40, 37, 37, 40, 64),
)
_TALON_UP, _TALON_ACROSS, _COLUMN_UP, _BASE_ACROSS, _OTHER, KINDS = range(6)

# Two statuses of 8, in either order, as one of 36.
_PAIRS = np.array(
    [max(a, b) * (max(a, b) + 1) // 2 + min(a, b) for a in range(8) for b in range(8)]
)

# What `describe_position` works out for `describe_move`.
FREE, _BOTH_FREE, FITS, REACH, _AGAIN, _BASE_MOVES, _GOOD, HIDDEN = range(8)
_NEEDED_1, _NEEDED_2, _NEEDED_3, _NEEDED_4, _CLEARS, _UNDER_1, _UNDER_2, _UNDER_3 = range(8, 16)
AFTER, OUTLOOK_SIZE = 16, 24  # from AFTER on, what `describe_move` has worked out for its move


@inlined
def few(cards: int) -> int:
    """0, 1, or 2 for more."""
    return int(cards != 0) + int(cards & cards - 1 != 0)


@inlined
def height(foundation: int, suit: int) -> int:
    return count(foundation & CLUBS << suit)


@inlined
def _deepest(world: Words, bases: int) -> int:
    """0 for no base, or 1 more than the most cards beneath one."""
    most = 0
    while bases:
        most = max(most, 1 + world[DEPTH + lowest(bases)])
        bases &= bases - 1
    return most


@inlined
def status_planes(node: Words, world: Words, bases: int, reach: int) -> tuple[int, int, int]:
    """Three bits for each card: 0 foundation, 1 unseen, 2 talon, 3 talon within reach, 4 placed,
    and 5 to 7 for a base on no cards, on one or two, and on more."""
    face_up, talon = node[FACE_UP], node[TALON]
    unseen = DECK & ~(face_up | talon | node[FOUNDATION])
    low = unseen | reach | bases & (~world[DEEP] | world[VERY_DEEP])
    return low, talon | bases & world[DEEP], face_up


@inlined
def status(planes: tuple[int, int, int], card: int) -> int:
    """A card's status; 0 for the cards beyond either end of the deck, from -12 to 63."""
    at = card & 63
    return (planes[0] >> at & 1) | (planes[1] >> at & 1) << 1 | (planes[2] >> at & 1) << 2


@inlined
def pair(planes: tuple[int, int, int], card: int) -> int:
    return int(_PAIRS[status(planes, card) << 3 | status(planes, card ^ 3)])


@inlined
def _useful(outlook: Words, fits: int, ready: int) -> int:
    """Talon cards that could be played toward turning a card, if they were within reach."""
    needed = outlook[_NEEDED_1] | outlook[_NEEDED_2] | outlook[_NEEDED_3] | outlook[_NEEDED_4]
    under = outlook[_UNDER_1] | outlook[_UNDER_2] | outlook[_UNDER_3]
    return int(needed & fits | under & ready)


@kernel
def describe_position(node: Words, world: Words, out: Words) -> None:
    """Write the features that all of a position's moves share, and prepare the outlook."""
    survey, outlook = world[SURVEY:], world[OUTLOOK:]
    foundation, face_up, bases, talon = node[FOUNDATION], node[FACE_UP], node[BASES], node[TALON]
    free, both_free = free_cards(face_up, bases)
    fits = children(free) | (KINGS if empty_columns(face_up, bases) else 0)
    ready = next_up(foundation)
    now, again = reach_at(survey, node[WASTE])
    again = again if node[TURNS] else 0
    reach, deep = now | again, bases & world[DEEP]
    base_moves = bases & (fits | ready & free)

    # Chains of talon cards that would give a stuck base somewhere to go.
    needed = deep
    for length in range(4):
        needed = outlook[_NEEDED_1 + length] = parents(needed & ~fits) & talon
    clears = parents(bases & ~deep & ~fits) & talon
    outlook[_CLEARS] = clears | parents(clears & ~fits) & talon
    # Chains of known cards that would let a base, or the twin in its way, go up.
    under = bases | twins(deep & ~fits) & face_up
    for length in range(3):
        under = outlook[_UNDER_1 + length] = under >> 4 & (talon | face_up)
    good = _useful(outlook, fits, ready) & reach
    outlook[FREE], outlook[_BOTH_FREE], outlook[FITS] = free, both_free, fits
    outlook[REACH], outlook[_AGAIN], outlook[_BASE_MOVES] = reach, again, base_moves
    outlook[_GOOD], outlook[HIDDEN] = good, DECK & ~(foundation | face_up | talon)

    size, waste = survey[SIZE], node[WASTE]
    turns = 4 if node[TURNS] < 0 else min(3, node[TURNS])
    low = min(12, lowest(~foundation) >> 2)
    options = few(base_moves & deep) * 3 + few(base_moves & ~deep)
    out[0] = max(0, min(21, count(outlook[HIDDEN]) - node[UNSEEN]))
    out[1] = size
    out[2] = ((size % 3 * 3 + waste % 3) * 2 + (node[UNSEEN] > 0)) * 5 + turns
    out[3] = min(7, low) * 5 + max(0, min(4, (highest(foundation) >> 2) + 1 - low))
    out[4] = ((options * 3 + few(good)) * 3 + few(reach & ready)) * 3 + few(reach & fits)
    out[5] = size - waste


@inlined
def _distance_to_reach(survey: Words, cards: int, gone: int, playable: int, reach: int) -> int:
    """For the lowest of `cards`: its place modulo 3, and the plays ahead that could shift it."""
    if not cards:
        return 36
    index = survey[INDEX_OF + lowest(cards)]
    ahead = survey[BEFORE + index] & playable
    return int(((index - (index > gone)) % 3 * 4 + min(3, count(ahead))) * 3 + few(ahead & reach))


@inlined
def _worth(cards: int, ready: int, fits: int, wanted: int) -> int:
    return int(cards & ready != 0) * 4 + int(cards & fits != 0) * 2 + int(cards & wanted != 0)


@kernel
def describe_move(node: Words, world: Words, move: int, out: Words) -> int:
    """Write one move's features. A draw is described by the waste card that it passes over."""
    survey, outlook = world[SURVEY:], world[OUTLOOK:]
    foundation, face_up, bases, talon = node[FOUNDATION], node[FACE_UP], node[BASES], node[TALON]
    old_reach, old_again, old_fits = outlook[REACH], outlook[_AGAIN], outlook[FITS]
    old_ready, hidden = next_up(foundation), outlook[HIDDEN]
    room = empty_columns(face_up, bases)
    reach, again, kind, index = old_reach, old_again, _OTHER, 24
    if move == DRAW:
        waste, size = node[WASTE], survey[SIZE]
        bit = survey[CARD_AT + waste - 1]
        card = lowest(bit) & 63
        drawn = min(size - node[UNSEEN], waste + world[STRIDE]) if waste < size else 0
        again = 0 if waste == size and node[TURNS] == 1 else again
        reach = (reach_at(survey, drawn)[0] | again) & ~(0 if again else bit)
    else:
        card, across = move >> 1, move & 1
        bit = 1 << card
        if talon & bit:
            kind, index = _TALON_UP + across, survey[INDEX_OF + card] % 24
            reach, again = reach_after(survey, index)
            again = again if node[TURNS] else 0
            reach |= again
        elif bases & bit or not across:
            kind = _COLUMN_UP + across
        talon, bases = talon & ~bit, bases & ~bit
        face_up = face_up | bit if across else face_up & ~bit
        foundation = foundation & ~bit if across else foundation | bit
    was_base = node[BASES] & bit
    turns_card = int(was_base & world[DEEP] != 0)
    free = free_cards(face_up, bases)[0]
    new_room = max(0, empty_columns(face_up, bases) - turns_card)
    fits, ready = children(free) | (KINGS if new_room else 0), next_up(foundation)
    deep, base_moves = bases & world[DEEP], bases & (fits | ready & free)
    old_moves = outlook[_BASE_MOVES] & ~bit
    planes = status_planes(node, world, node[BASES], reach)

    # The card and its relatives.
    rank, suit, twin, child, parent = card >> 2, card & 3, card ^ 3, (card ^ 1) - 4, (card ^ 1) + 4
    depth, rival = _deepest(world, was_base), _deepest(world, old_moves)
    lag = max(0, min(4, rank - height(node[FOUNDATION], suit)))
    twin_lag = max(0, min(5, rank + 1 - height(foundation, suit ^ 3)))
    first_lag = max(0, min(5, rank + 1 - height(foundation, suit ^ 1)))
    second_lag = max(0, min(5, rank + 1 - height(foundation, suit ^ 2)))
    uncovered = (outlook[FREE] >> card & 1) + (outlook[_BOTH_FREE] >> card & 1)
    homes = (outlook[FREE] >> parent & 1) + (outlook[_BOTH_FREE] >> parent & 1)
    homes = max(0, min(2, room)) if rank == 12 else homes
    under = parents(bit) & node[FACE_UP]
    parent_lag = 4 if not under else 0 if under & ready else 1 if under >> 4 & ready else 2
    parent_lag += parent_lag == 2 and not under >> 8 & ready
    out[0] = rank * 2 + turns_card
    out[1] = (depth * 2 + (rival > depth)) * 2 + (0 < rival <= depth)
    out[2] = (status(planes, twin) * 3 + uncovered) * 2 + (old_ready >> twin & 1)
    out[3] = pair(planes, child) * 2 + (fits >> (child & 63) & 1)
    out[4] = pair(planes, card - 8)
    out[5] = pair(planes, parent) * 3 + homes
    out[6] = status(planes, card + 4) * 8 + status(planes, card + 8)
    out[7] = status(planes, card - 4) * 5 + lag
    out[8] = (twin_lag * 6 + min(first_lag, second_lag)) * 6 + max(first_lag, second_lag)
    out[9] = pair(planes, child - 8)
    out[24] = (parent_lag * 2 + (under & deep != 0)) * 4 + min(3, count(under & bases) + homes // 2)
    out[25] = status(planes, twin + 4) * 8 + status(planes, twin - 4)

    # What it opens and closes in the columns.
    playable = talon & (fits | ready)
    out[10] = _deepest(world, base_moves & ~old_moves) * 8 + _deepest(
        world, old_moves & ~base_moves
    )
    options = few(base_moves & deep) * 3 + few(base_moves & ~deep)
    out[11] = (options * 3 + few(face_up & ~bases & ready & free)) * 2 + (playable & reach != 0)
    kings = min(2, new_room) * 3 + few(bases & KINGS)
    out[17] = (kings * 3 + few(reach & KINGS)) * 3 + few(hidden & KINGS)
    chain = 5 if outlook[_CLEARS] & bit else 0
    for length in range(4, 0, -1):
        chain = length if outlook[_NEEDED_1 + length - 1] & bit else chain
    climb = 4 if twins(bit) & deep else 0
    for length in range(3, 0, -1):
        climb = length if outlook[_UNDER_1 + length - 1] & bit else climb
    useful = _useful(outlook, fits, ready) & talon
    out[18] = (chain * 5 + climb) * 2 + ((children(bit) | bit << 4) & useful & reach != 0)
    hope = count(hidden & (fits | ready))
    out[21] = max(0, min(4, 2 + hope - count(hidden & (old_fits | old_ready)))) * 8 + min(7, hope)

    # What it brings within reach in the talon, and what it puts out of reach.
    up, old_up = reach & ready, old_reach & old_ready & ~bit
    down, old_down = reach & fits, old_reach & old_fits & ~bit
    good, old_good = reach & useful, outlook[_GOOD] & ~bit
    change = few(up & ~old_up) * 3 + few(old_up & ~up)
    out[12] = (change * 3 + few(talon & ready & ~reach)) * 2 + (up & old_up != 0)
    out[13] = (few(down & ~old_down) * 3 + few(old_down & ~down)) * 4 + min(3, count(down))
    change = few(good & ~old_good) * 3 + few(old_good & ~good)
    out[14] = (change * 3 + few(good)) * 3 + few(useful & ~reach)
    wanted, soon = _useful(outlook, DECK, DECK), ready | ready << 4
    gained, lost = again & ~old_again, old_again & ~again & ~bit
    change = few(gained & wanted) * 3 + few(lost & wanted)
    out[19] = (change * 3 + few(gained & soon)) * 3 + few(lost & soon)
    out[22] = _distance_to_reach(survey, useful & ~reach, index, playable, reach)
    out[23] = _distance_to_reach(survey, talon & ready & ~reach, index, playable, reach)
    out[15], out[16], out[20] = 48, 0, 0
    if index < 24:
        before, others = survey[BEFORE + index], old_up | old_down
        place = index % 3 * 4 + max(0, min(3, survey[SIZE] - 1 - index))
        out[15] = (place * 2 + (old_again & bit == 0)) * 2 + (index < 3)
        around = few(others & ~before) * 3 + few(others & before)
        out[16] = (around * 2 + (old_good & ~before != 0)) * 2 + (old_good & before != 0)
        beneath, next_drawn = survey[CARD_AT + index - 1], survey[CARD_AT + index + 3]
        out[20] = (_worth(beneath, ready, fits, wanted) * 2 + (beneath & soon != 0)) * 8
        out[20] += _worth(next_drawn, ready, fits, wanted)

    for word, value in enumerate((face_up, bases, foundation, talon, reach, free, new_room, index)):
        outlook[AFTER + word] = value
    return kind
