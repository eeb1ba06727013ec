"""The fourth version of the features, for a talon whose every card is always within reach.

There a game is lost when face-down cards block one another's *ways out*: onto a parent, or up to a
foundation. So a move is followed to its *goal*, the base that it works toward freeing, and is
described by what reaching that goal does to the ways out of the bases and of the unseen cards.
"""

from solitaire_agents.engine.features import FeatureSizes
from solitaire_agents.games.klondike import features
from solitaire_agents.games.klondike.board import (
    BASES,
    DEEP,
    DEPTH,
    DRAW,
    FACE_UP,
    FOUNDATION,
    TALON,
    VERY_DEEP,
    empty_columns,
    free_cards,
    tally,
)
from solitaire_agents.games.klondike.features import (
    after_move,
    few,
    height,
    pair,
    status,
    status_planes,
)
from solitaire_agents.games.klondike.simulator import OUTLOOK
from solitaire_envs.arrays import Words
from solitaire_envs.card_sets import DECK, KINGS, children, parents, twins
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, highest, lowest

# Ways out, as sets of cards. First by their parents: one is there to be had; it is, but the twin
# wants it too or other moves must come first; one is stranded in the talon; two are unseen; one
# is; none is left. Then by how many cards block the foundation: one, two, or more.
_SURE, _CONTESTED, _STRANDED, _TWO_UNSEEN, _ONE_UNSEEN, _ORPHANED = range(6)
_ONE_BLOCK, _TWO_BLOCKS, _MORE_BLOCKS, _STUCK, _SIZE = range(6, 11)
_CLASSES = 18

_POSITION = FeatureSizes(features.POSITION_SIZES)
_STUCK_BASES = _POSITION.add(8 * 8)
_STUCK_UNSEEN = _POSITION.add(8 * 8)
_BASE_DEPTHS = _POSITION.add(7 * 7)

_MOVE = FeatureSizes(features.MOVE_SIZES)
_CLASS_CHANGES = _MOVE.add(*[7] * _CLASSES)  # in the count of unseen cards
_GOAL_COST = _MOVE.add(8 * 6 * 2)
_TWINS_OF_USED = _MOVE.add(3 * 3 * 7)
_STUCK_CHANGE = _MOVE.add(5 * 15)
_WORSE_AND_BETTER = _MOVE.add(9 * 9, 9 * 9)
_THEIR_DEPTHS = _MOVE.add(7 * 7)
_STUCK_AFTER = _MOVE.add(7 * 7)
_GOAL_RANK = _MOVE.add(1 + 13 * 4)
_GOAL_TWIN = _MOVE.add(1 + 8 * 9)
_GOAL_PARENTS = _MOVE.add(1 + 36 * 2)
_ROOM_FOR_KINGS = _MOVE.add(4 * 4 * 4)
_GOAL_PLIGHT = _MOVE.add(9 * 8)

POSITION_SIZES, MOVE_SIZES = tuple(_POSITION), tuple(_MOVE)

_NOW = OUTLOOK + features.OUTLOOK_SIZE
_THEN, _COUNTS = _NOW + _SIZE, _NOW + 2 * _SIZE
SPACE = _COUNTS + _CLASSES - OUTLOOK


@inlined
def _above(cards: int) -> int:
    """The higher cards of the same suits."""
    cards <<= 4
    for shift in (4, 8, 16, 32):
        cards |= cards << shift
    return cards & DECK


@inlined
def _fitting(free: int, room: int, talon: int) -> int:
    """The cards that have a place in the columns, once any run has been built from the talon."""
    fits, link = children(free) | (KINGS if room else 0), children(talon)
    fits |= link & children(fits)
    link &= children(link)
    for shift in (8, 16, 32):
        fits |= link & (fits >> shift)
        link &= link >> shift
    return fits


@inlined
def _find_ways(world: Words, sets: tuple[int, int, int, int, int], at: int) -> None:
    face_up, bases, home, talon, room = sets
    hidden = DECK & ~(face_up | home | talon)
    free, both = free_cards(face_up, bases)
    fits = direct = _fitting(free, room, talon)
    spare = free
    for _ in range(3):  # cards that go up uncover others
        blocks = hidden | (face_up & ~(spare | twins(talon & fits)))
        up = ~(blocks | _above(blocks))
        spare |= parents(up & face_up & ~bases) & face_up
        fits = _fitting(spare, room | (bases & ~world[DEEP] & (fits | up)), talon)
    blocks = hidden | (face_up & ~(spare | twins(talon & fits)))
    one, two = _above(blocks) | (blocks & face_up), _above(blocks & _above(blocks))
    more = _above(blocks & two)
    doubled = both | (free & twins(talon & fits)) | tally(talon & fits)[1]
    second_place = children(doubled) | (KINGS if room > 1 else 0)
    contested = fits & ((tally(hidden | bases)[1] & ~second_place) | ~direct)
    rest, ways = DECK & ~fits & ~children(talon), world[at:]
    one_unseen, two_unseen = children(hidden) | KINGS, children(tally(hidden)[1])
    ways[_SURE], ways[_CONTESTED] = fits & ~contested, contested
    ways[_STRANDED], ways[_TWO_UNSEEN] = ~fits & children(talon), rest & two_unseen
    ways[_ONE_UNSEEN], ways[_ORPHANED] = rest & one_unseen & ~two_unseen, rest & ~one_unseen
    ways[_ONE_BLOCK], ways[_TWO_BLOCKS], ways[_MORE_BLOCKS] = one & ~two, two & ~more, more
    ways[_STUCK] = one & ~fits


@inlined
def classify(world: Words, sets: tuple[int, int, int, int, int]) -> tuple[int, int, int, int, int]:
    """The bits of each card's class, from 0 to 23: its way onto a parent, and its blocks."""
    _find_ways(world, sets, _NOW)
    ways = world[_NOW:]
    return (
        ways[_ONE_BLOCK] | ways[_MORE_BLOCKS],
        ways[_TWO_BLOCKS] | ways[_MORE_BLOCKS],
        ways[_CONTESTED] | ways[_TWO_UNSEEN] | ways[_ORPHANED],
        ways[_STRANDED] | ways[_TWO_UNSEEN],
        ways[_ONE_UNSEEN] | ways[_ORPHANED],
    )


@inlined
def class_of(bits: tuple[int, int, int, int, int], card: int) -> int:
    high = ((bits[3] >> card) & 1) | (((bits[4] >> card) & 1) << 1)
    return status((bits[0], bits[1], bits[2]), card) | (high << 3)


@inlined
def _in_class(ways: Words, cards: int, index: int) -> int:
    return count(cards & ways[index // 3] & ways[_ONE_BLOCK + index % 3])


@inlined
def _plight(ways: Words, card: int) -> int:
    """0 for a card that can go up, 1 and 2 for one that fits a column, and up to 8 for worse."""
    if not ((ways[_ONE_BLOCK] | ways[_TWO_BLOCKS] | ways[_MORE_BLOCKS]) >> card) & 1:
        return 0
    if not (ways[_STUCK] >> card) & 1:
        return int(1 + ((ways[_CONTESTED] >> card) & 1))
    by_parents = ((ways[_ONE_UNSEEN] >> card) & 1) + 2 * ((ways[_ORPHANED] >> card) & 1)
    return int(3 + 2 * by_parents + ((~ways[_ONE_BLOCK] >> card) & 1))


@inlined
def _deepest(world: Words, bases: int) -> int:
    best = lowest(bases) & 63
    while bases:
        best = lowest(bases) if world[DEPTH + lowest(bases)] > world[DEPTH + best] else best
        bases &= bases - 1
    return best


@inlined
def _goal(world: Words, last: int, across: int) -> tuple[int, int]:
    """The base that building on from the card `last` would free, and the cards on the way."""
    face_up, bases, home, talon, _, free, _, _ = after_move(world)
    way = 0
    if not across:
        while (last << 4) & (talon | (face_up & ~bases & free)):
            last <<= 4
            way |= last
        return (last << 4) & bases & free, way
    while not children(last) & bases and children(last) & talon:
        low, high = lowest(children(last) & talon), highest(children(last) & talon)
        last = 1 << (low if height(home, low & 3) < height(home, high & 3) else high)
        way |= last
    freed = children(last) & bases
    return freed & (1 << _deepest(world, freed)), way


@kernel
def describe_position(node: Words, world: Words, out: Words) -> None:
    features.describe_position(node, world, out)
    face_up, bases = node[FACE_UP], node[BASES]
    room = empty_columns(face_up, bases)
    _find_ways(world, (face_up, bases, node[FOUNDATION], node[TALON], room), _NOW)
    now, hidden, deep = world[_NOW:], world[OUTLOOK + features.HIDDEN], bases & world[DEEP]
    for index in range(_CLASSES):
        world[_COUNTS + index] = _in_class(now, hidden, index)
    stuck = now[_STUCK]
    out[_STUCK_BASES] = min(7, count(deep & stuck)) * 8 + min(7, count(deep & ~stuck))
    out[_STUCK_UNSEEN] = min(7, count(hidden & stuck)) * 8 + min(7, count(hidden & ~stuck) >> 1)
    out[_BASE_DEPTHS] = min(6, count(deep & world[VERY_DEEP])) * 7 + min(6, count(bases & ~deep))


@inlined
def _compare_bases(world: Words, deep: int, out: Words) -> None:
    """Four features, chiefly of the deepest bases that are worse off and better off."""
    now, then = world[_NOW:], world[_THEN:]
    worse = (then[_TWO_BLOCKS] & now[_ONE_BLOCK]) | (then[_CONTESTED] & now[_SURE])
    worse |= then[_ONE_UNSEEN] & ~now[_ONE_UNSEEN] & then[_STUCK]
    better = now[_TWO_BLOCKS] & then[_ONE_BLOCK]
    for way in (_STUCK, _ORPHANED, _MORE_BLOCKS):
        worse, better = worse | (then[way] & ~now[way]), better | (now[way] & ~then[way])
    out[_THEIR_DEPTHS] = 0
    for index, cards in enumerate((deep & worse, deep & better)):
        card = _deepest(world, cards)
        out[_WORSE_AND_BETTER + index] = (
            _plight(now, card) * 9 + _plight(then, card) if cards else 0
        )
        out[_THEIR_DEPTHS] = out[_THEIR_DEPTHS] * 7 + (world[DEPTH + card] if cards else 0)
    out[_STUCK_AFTER] = min(6, count(deep & then[_STUCK])) * 7 + min(6, count(deep & ~then[_STUCK]))


@kernel
def describe_move(node: Words, world: Words, move: int, out: Words) -> int:
    kind = features.describe_move(node, world, move, out)
    now, then = world[_NOW:], world[_THEN:]
    face_up, bases, home, talon, _, _, room, _ = after_move(world)
    hidden, moved = world[OUTLOOK + features.HIDDEN], 0 if move == DRAW else 1 << (move >> 1)
    goal, used = node[BASES] & moved, node[TALON] & moved
    if moved and not goal:
        goal, way = _goal(world, moved, move & 1)
        if goal:
            used, talon, bases = used | way, talon & ~way, bases & ~goal
            face_up = face_up | way if move & 1 else face_up & ~(way | goal)
            home = home if move & 1 else home | way | goal
            room += (goal & world[DEEP]) == 0
    _find_ways(world, (face_up, bases, home, talon, room), _THEN)
    for index in range(_CLASSES):
        change = _in_class(then, hidden, index) - world[_COUNTS + index]
        out[_CLASS_CHANGES + index] = max(0, min(6, 3 + change))

    card, stuck = lowest(goal) & 63, count(hidden & then[_STUCK])
    depth = 1 + world[DEPTH + card] if goal else 0
    out[_GOAL_COST] = (depth * 6 + min(5, count(used))) * 2 + ((goal & now[_STUCK]) != 0)
    lone_parents = count(parents(used | goal) & node[FACE_UP] & twins(hidden))
    rivals = few(twins(used) & hidden) * 3 + few(twins(used) & bases)
    out[_TWINS_OF_USED] = rivals * 7 + min(6, lone_parents)
    out[_STUCK_CHANGE] = max(0, min(4, 2 + stuck - count(hidden & now[_STUCK]))) * 15 + min(
        14, stuck
    )
    _compare_bases(world, bases & world[DEEP], out)
    planes, rank = status_planes(node, world, node[BASES], node[TALON]), card >> 2
    lag = min(3, (rank + 1 - height(node[FOUNDATION], card & 3)) >> 1)
    out[_GOAL_RANK] = 1 + rank * 4 + lag if goal else 0
    out[_GOAL_TWIN] = 1 + status(planes, card ^ 3) * 9 + _plight(then, card ^ 3) if goal else 0
    out[_GOAL_PARENTS] = 1 + pair(planes, (card ^ 1) + 4) * 2 + (depth > 1) if goal else 0
    kings, loose = count((hidden | bases) & KINGS), count(bases & ~world[DEEP] & ~then[_STUCK])
    out[_ROOM_FOR_KINGS] = (max(0, min(3, room)) * 4 + min(3, kings)) * 4 + min(3, loose)
    out[_GOAL_PLIGHT] = _plight(now, card) * 8 + depth if goal else 0
    return kind
