"""What a Klondike move does, as a row of categorical features. They read no unseen card.

Shipped weights depend on every detail here: a change takes a new version in the kit.
"""

import numpy as np

from solitaire_agents.engine.features import FeatureSizes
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

_POSITION = FeatureSizes()
_CARDS_DOWN = _POSITION.add(22)
_TALON_SIZE = _POSITION.add(25)
_TALON_PHASE = _POSITION.add(3 * 3 * 2 * 5)
_FOUNDATIONS = _POSITION.add(8 * 5)
_OPTIONS = _POSITION.add(9 * 3 * 3 * 3)
_STOCK_SIZE = _POSITION.add(25)

_MOVE = FeatureSizes()
_RANK = _MOVE.add(13 * 2)
_DEPTH = _MOVE.add(8 * 2 * 2)
_TWIN = _MOVE.add(8 * 3 * 2)
_CHILDREN = _MOVE.add(36 * 2)
_GRANDCHILDREN = _MOVE.add(36)
_PARENTS = _MOVE.add(36 * 3)
_NEXT_IN_SUIT = _MOVE.add(8 * 8)
_PREVIOUS_IN_SUIT = _MOVE.add(8 * 5)
_SUIT_LAGS = _MOVE.add(6 * 6 * 6)
_GREAT_GRANDCHILDREN = _MOVE.add(36)
_BASE_MOVES_CHANGE = _MOVE.add(8 * 8)
_OPTIONS_AFTER = _MOVE.add(9 * 3 * 2)
_UP_CHANGE = _MOVE.add(9 * 3 * 2)
_DOWN_CHANGE = _MOVE.add(9 * 4)
_USEFUL_CHANGE = _MOVE.add(9 * 3 * 3)
_TALON_PLACE = _MOVE.add(49)
_TALON_RIVALS = _MOVE.add(9 * 2 * 2)
_KINGS = _MOVE.add(9 * 3 * 3)
_CHAINS = _MOVE.add(6 * 5 * 2)
_NEXT_PASS_CHANGE = _MOVE.add(9 * 3 * 3)
_TALON_NEIGHBOURS = _MOVE.add(8 * 2 * 8)
_HOPE = _MOVE.add(5 * 8)
_DISTANCE_TO_USEFUL = _MOVE.add(37)
_DISTANCE_TO_READY = _MOVE.add(37)
_PARENT_LAG = _MOVE.add(5 * 2 * 4)
_TWIN_IN_SUIT = _MOVE.add(8 * 8)

POSITION_SIZES, MOVE_SIZES = tuple(_POSITION), tuple(_MOVE)
_TALON_UP, _TALON_ACROSS, _COLUMN_UP, _BASE_ACROSS, _OTHER, KINDS = range(6)

# Two statuses of 8, in either order, as one of 36.
_PAIRS = np.array(
    [max(a, b) * (max(a, b) + 1) // 2 + min(a, b) for a in range(8) for b in range(8)]
)

# What `describe_position` works out for `describe_move`.
FREE, _BOTH_FREE, FITS, REACH, _AGAIN, _BASE_MOVES, _GOOD, HIDDEN = range(8)
_NEEDED_1, _NEEDED_2, _NEEDED_3, _NEEDED_4, _CLEARS, _UNDER_1, _UNDER_2, _UNDER_3 = range(8, 16)
_AFTER, OUTLOOK_SIZE = 16, 24  # from _AFTER on, what `describe_move` has worked out for its move


@inlined
def few(cards: int) -> int:
    """0, 1, or 2 for more."""
    return int(cards != 0) + int((cards & (cards - 1)) != 0)


@inlined
def height(foundation: int, suit: int) -> int:
    return count(foundation & (CLUBS << suit))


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
    low = unseen | reach | (bases & (~world[DEEP] | world[VERY_DEEP]))
    return low, talon | (bases & world[DEEP]), face_up


@inlined
def status(planes: tuple[int, int, int], card: int) -> int:
    """A card's status; 0 for the cards beyond either end of the deck, from -12 to 63."""
    at = card & 63
    return ((planes[0] >> at) & 1) | (((planes[1] >> at) & 1) << 1) | (((planes[2] >> at) & 1) << 2)


@inlined
def pair(planes: tuple[int, int, int], card: int) -> int:
    return int(_PAIRS[(status(planes, card) << 3) | status(planes, card ^ 3)])


@inlined
def _useful(outlook: Words, fits: int, ready: int) -> int:
    """Talon cards that could be played toward turning a card, if they were within reach."""
    needed = outlook[_NEEDED_1] | outlook[_NEEDED_2] | outlook[_NEEDED_3] | outlook[_NEEDED_4]
    under = outlook[_UNDER_1] | outlook[_UNDER_2] | outlook[_UNDER_3]
    return int((needed & fits) | (under & ready))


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
    base_moves = bases & (fits | (ready & free))

    # Chains of talon cards that would give a stuck base somewhere to go.
    needed = deep
    for length in range(4):
        needed = outlook[_NEEDED_1 + length] = parents(needed & ~fits) & talon
    clears = parents(bases & ~deep & ~fits) & talon
    outlook[_CLEARS] = clears | (parents(clears & ~fits) & talon)
    # Chains of known cards that would let a base, or the twin in its way, go up.
    under = bases | (twins(deep & ~fits) & face_up)
    for length in range(3):
        under = outlook[_UNDER_1 + length] = (under >> 4) & (talon | face_up)
    good = _useful(outlook, fits, ready) & reach
    outlook[FREE], outlook[_BOTH_FREE], outlook[FITS] = free, both_free, fits
    outlook[REACH], outlook[_AGAIN], outlook[_BASE_MOVES] = reach, again, base_moves
    outlook[_GOOD], outlook[HIDDEN] = good, DECK & ~(foundation | face_up | talon)

    size, waste = survey[SIZE], node[WASTE]
    turns = 4 if node[TURNS] < 0 else min(3, node[TURNS])
    low = min(12, lowest(~foundation) >> 2)
    options = few(base_moves & deep) * 3 + few(base_moves & ~deep)
    out[_CARDS_DOWN] = max(0, min(21, count(outlook[HIDDEN]) - node[UNSEEN]))
    out[_TALON_SIZE] = size
    out[_TALON_PHASE] = ((size % 3 * 3 + waste % 3) * 2 + (node[UNSEEN] > 0)) * 5 + turns
    out[_FOUNDATIONS] = min(7, low) * 5 + max(0, min(4, (highest(foundation) >> 2) + 1 - low))
    out[_OPTIONS] = ((options * 3 + few(good)) * 3 + few(reach & ready)) * 3 + few(reach & fits)
    out[_STOCK_SIZE] = size - waste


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
    return int((cards & ready) != 0) * 4 + int((cards & fits) != 0) * 2 + int((cards & wanted) != 0)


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
    turns_card = int((was_base & world[DEEP]) != 0)
    free = free_cards(face_up, bases)[0]
    new_room = max(0, empty_columns(face_up, bases) - turns_card)
    fits, ready = children(free) | (KINGS if new_room else 0), next_up(foundation)
    deep, base_moves = bases & world[DEEP], bases & (fits | (ready & free))
    old_moves = outlook[_BASE_MOVES] & ~bit
    planes = status_planes(node, world, node[BASES], reach)

    # The card and its relatives.
    rank, suit, twin, child, parent = card >> 2, card & 3, card ^ 3, (card ^ 1) - 4, (card ^ 1) + 4
    depth, rival = _deepest(world, was_base), _deepest(world, old_moves)
    lag = max(0, min(4, rank - height(node[FOUNDATION], suit)))
    twin_lag = max(0, min(5, rank + 1 - height(foundation, suit ^ 3)))
    first_lag = max(0, min(5, rank + 1 - height(foundation, suit ^ 1)))
    second_lag = max(0, min(5, rank + 1 - height(foundation, suit ^ 2)))
    uncovered = ((outlook[FREE] >> card) & 1) + ((outlook[_BOTH_FREE] >> card) & 1)
    homes = ((outlook[FREE] >> parent) & 1) + ((outlook[_BOTH_FREE] >> parent) & 1)
    homes = max(0, min(2, room)) if rank == 12 else homes
    under = parents(bit) & node[FACE_UP]
    parent_lag = 4 if not under else 0 if under & ready else 1 if (under >> 4) & ready else 2
    parent_lag += parent_lag == 2 and not (under >> 8) & ready
    out[_RANK] = rank * 2 + turns_card
    out[_DEPTH] = (depth * 2 + (rival > depth)) * 2 + (0 < rival <= depth)
    out[_TWIN] = (status(planes, twin) * 3 + uncovered) * 2 + ((old_ready >> twin) & 1)
    out[_CHILDREN] = pair(planes, child) * 2 + ((fits >> (child & 63)) & 1)
    out[_GRANDCHILDREN] = pair(planes, card - 8)
    out[_PARENTS] = pair(planes, parent) * 3 + homes
    out[_NEXT_IN_SUIT] = status(planes, card + 4) * 8 + status(planes, card + 8)
    out[_PREVIOUS_IN_SUIT] = status(planes, card - 4) * 5 + lag
    out[_SUIT_LAGS] = (twin_lag * 6 + min(first_lag, second_lag)) * 6 + max(first_lag, second_lag)
    out[_GREAT_GRANDCHILDREN] = pair(planes, child - 8)
    places = min(3, count(under & bases) + homes // 2)
    out[_PARENT_LAG] = (parent_lag * 2 + ((under & deep) != 0)) * 4 + places
    out[_TWIN_IN_SUIT] = status(planes, twin + 4) * 8 + status(planes, twin - 4)

    # What it opens and closes in the columns.
    playable = talon & (fits | ready)
    opened, closed = base_moves & ~old_moves, old_moves & ~base_moves
    out[_BASE_MOVES_CHANGE] = _deepest(world, opened) * 8 + _deepest(world, closed)
    options = few(base_moves & deep) * 3 + few(base_moves & ~deep)
    going_up = few(face_up & ~bases & ready & free)
    out[_OPTIONS_AFTER] = (options * 3 + going_up) * 2 + ((playable & reach) != 0)
    kings = min(2, new_room) * 3 + few(bases & KINGS)
    out[_KINGS] = (kings * 3 + few(reach & KINGS)) * 3 + few(hidden & KINGS)
    chain = 5 if outlook[_CLEARS] & bit else 0
    for length in range(4, 0, -1):
        chain = length if outlook[_NEEDED_1 + length - 1] & bit else chain
    climb = 4 if twins(bit) & deep else 0
    for length in range(3, 0, -1):
        climb = length if outlook[_UNDER_1 + length - 1] & bit else climb
    useful = _useful(outlook, fits, ready) & talon
    out[_CHAINS] = (chain * 5 + climb) * 2 + (((children(bit) | (bit << 4)) & useful & reach) != 0)
    hope = count(hidden & (fits | ready))
    old_hope = count(hidden & (old_fits | old_ready))
    out[_HOPE] = max(0, min(4, 2 + hope - old_hope)) * 8 + min(7, hope)

    # What it brings within reach in the talon, and what it puts out of reach.
    up, old_up = reach & ready, old_reach & old_ready & ~bit
    down, old_down = reach & fits, old_reach & old_fits & ~bit
    good, old_good = reach & useful, outlook[_GOOD] & ~bit
    change = few(up & ~old_up) * 3 + few(old_up & ~up)
    out[_UP_CHANGE] = (change * 3 + few(talon & ready & ~reach)) * 2 + ((up & old_up) != 0)
    out[_DOWN_CHANGE] = (few(down & ~old_down) * 3 + few(old_down & ~down)) * 4 + min(
        3, count(down)
    )
    change = few(good & ~old_good) * 3 + few(old_good & ~good)
    out[_USEFUL_CHANGE] = (change * 3 + few(good)) * 3 + few(useful & ~reach)
    wanted, soon = _useful(outlook, DECK, DECK), ready | (ready << 4)
    gained, lost = again & ~old_again, old_again & ~again & ~bit
    change = few(gained & wanted) * 3 + few(lost & wanted)
    out[_NEXT_PASS_CHANGE] = (change * 3 + few(gained & soon)) * 3 + few(lost & soon)
    distant = talon & ~reach
    out[_DISTANCE_TO_USEFUL] = _distance_to_reach(survey, useful & distant, index, playable, reach)
    out[_DISTANCE_TO_READY] = _distance_to_reach(survey, ready & distant, index, playable, reach)
    out[_TALON_PLACE], out[_TALON_RIVALS], out[_TALON_NEIGHBOURS] = 48, 0, 0
    if index < 24:
        before, others = survey[BEFORE + index], old_up | old_down
        place = index % 3 * 4 + max(0, min(3, survey[SIZE] - 1 - index))
        out[_TALON_PLACE] = (place * 2 + ((old_again & bit) == 0)) * 2 + (index < 3)
        around = few(others & ~before) * 3 + few(others & before)
        good_later, good_earlier = (old_good & ~before) != 0, (old_good & before) != 0
        out[_TALON_RIVALS] = (around * 2 + good_later) * 2 + good_earlier
        beneath, next_drawn = survey[CARD_AT + index - 1], survey[CARD_AT + index + 3]
        exposed = _worth(beneath, ready, fits, wanted) * 2 + ((beneath & soon) != 0)
        out[_TALON_NEIGHBOURS] = exposed * 8 + _worth(next_drawn, ready, fits, wanted)

    for word, value in enumerate((face_up, bases, foundation, talon, reach, free, new_room, index)):
        outlook[_AFTER + word] = value
    return kind


@inlined
def after_move(world: Words) -> tuple[int, int, int, int, int, int, int, int]:
    """What the move last described leaves: the face-up cards, bases, foundation, talon, cards
    within reach, free cards and empty columns; and the talon place that it took from, or 24."""
    after = world[OUTLOOK + _AFTER :]
    return after[0], after[1], after[2], after[3], after[4], after[5], after[6], after[7]
