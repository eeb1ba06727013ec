"""A FreeCell move as features: of the card, of the two columns, and of the position it leaves."""

import numpy as np

from solitaire_agents.engine.features import Features, FeatureSizes
from solitaire_agents.engine.simulator import copy_words
from solitaire_agents.games.freecell import digging
from solitaire_envs.arrays import Words
from solitaire_envs.card_sets import CLUBS, KINGS, children, next_up, parents
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.freecell import rules
from solitaire_envs.freecell.actions import STOP, TO_CELL, TO_FIRST_PARENT, parent_of, split
from solitaire_envs.freecell.state import (
    BASES,
    BENEATH,
    CELL_COUNT,
    CELLS,
    COLUMNS,
    DEPTH,
    FOUNDATION,
    ON_FIRST,
    ON_SECOND,
    SIZE,
    TOPS,
)
from solitaire_envs.game.forward.history import PATIENCE, QUIET

# The working space: the state after a move, and then measures of the positions before and after.
_BEFORE, _AFTER, _DUG, SPACE = SIZE, SIZE + 8, SIZE + 16, SIZE + 16 + digging.DIG_SIZE
_BLOCKERS, _BURIED, _NEAREST, _FREE, _EMPTY, _LOOSE, _MISFITS, _PARKED = range(8)

_DIG = FeatureSizes()
_BEST_DIG = _DIG.add(120 * 4)
_SECOND_DIG = _DIG.add(120)
_ALL_DIGS = _DIG.add(5 * 3 * 4 * 4)

_POSITION = FeatureSizes()
_CARDS_HOME = _POSITION.add(53)
_BLOCKER_COUNT = _POSITION.add(48)
_MISFIT_COUNT = _POSITION.add(48)
_ROOM = _POSITION.add(5 * 4 * 4)
_NEXT_CARDS = _POSITION.add(24 * 4)
_POSITION_DIGS = _POSITION.add(*_DIG)
_BLOCKERS_AND_ROOM = _POSITION.add(24 * 8)

_MOVE = FeatureSizes()
_SEAT = _MOVE.add(4 * 20)  # what the card lies on; each 20 is the room after the move
_RANK = _MOVE.add(13 * 6)
_CARD = _MOVE.add(5 * 4 * 8)
_UNCOVERS = _MOVE.add(8 * 8 * 4)
_SOURCE_COLUMN = _MOVE.add(211)
_SOURCE_HEIGHT = _MOVE.add(8 * 20)
_TARGET_COLUMN = _MOVE.add(211)
_CHILDREN = _MOVE.add(3 * 3 * 3)
_BURIAL_CHANGE = _MOVE.add(7 * 9)
_FREEDOM_AFTER = _MOVE.add(4 * 3 * 20)
_NEAREST_AFTER = _MOVE.add(6 * 20)
_FREEDOM_CHANGE = _MOVE.add(5 * 5 * 5)
_RANKS_AHEAD = _MOVE.add(6 * 8)
_MOVE_DIGS = _MOVE.add(*_DIG)
_SOURCE_DIG = _MOVE.add(120)


@inlined
def safe_cards(foundation: int) -> int:
    """Cards that can go home, and on which nothing that is still in play could lie."""
    black = foundation & (foundation >> 3) & CLUBS
    red = (foundation >> 1) & (foundation >> 2) & CLUBS
    return next_up(foundation) & ((((black * 0b0110) | (red * 0b1001)) << 4) | 0xFF)


@inlined
def _above(state: Words, card: int) -> int:
    """How many cards lie on a card that is not home."""
    if (state[CELLS] >> card) & 1:
        return 0
    height = count(state[COLUMNS + rules.column_of(state, card)])
    return height - 1 - int(state.view(np.uint8)[DEPTH + card])


@kernel
def _measure(state: Words, out: Words) -> None:
    values, blockers, tops = state.view(np.uint8), 0, state[TOPS]
    for column in range(8):
        cards = state[COLUMNS + column]
        card = lowest(cards & tops)
        while cards:
            cards ^= 1 << card
            blockers += (cards & ((1 << (card & 60)) - 1)) != 0
            card = int(values[BENEATH + card]) - 1
    wanted, buried, nearest = next_up(state[FOUNDATION]), 0, 9
    while wanted:
        above, wanted = _above(state, lowest(wanted)), wanted & (wanted - 1)
        buried, nearest = buried + above, min(nearest, above)
    out[_BLOCKERS], out[_BURIED], out[_NEAREST] = blockers, buried, nearest
    out[_FREE], out[_EMPTY] = state[CELL_COUNT] - count(state[CELLS]), 8 - count(state[BASES])
    longest = (out[_FREE] + 1) << out[_EMPTY]
    heads = rules.run_heads(tops, state[ON_FIRST], state[ON_SECOND], longest)
    out[_LOOSE] = count(heads & (rules.misfits(state) | state[BASES]) & children(tops))
    out[_MISFITS] = count(rules.misfits(state))
    out[_PARKED] = count(state[CELLS] & (children(tops) | next_up(state[FOUNDATION])))


@inlined
def _dig_code(dug: Words) -> int:
    """Of 6 × 4 × 5."""
    gain = min(5, dug[digging.GAIN] - digging.NO_GAIN)
    return int((gain * 4 + min(3, dug[digging.HOME])) * 5 + min(4, dug[digging.PLACED]))


@kernel
def _describe_digs(state: Words, room: int, source: int, dug: Words, out: Words) -> int:
    """Describe the two best columns to take apart, and all of them. Gives the code of `source`."""
    first = second = even = emptied = homes = own = 0
    for column in range(8):
        digging.dig(state, column, room, dug)
        code = _dig_code(dug)
        first, second = max(first, code), max(second, min(first, code))
        even, emptied = even + (dug[digging.GAIN] >= 0), emptied + dug[digging.EMPTIES]
        homes += dug[digging.HOME] > 0
        own = code if column == source else own
    out[_BEST_DIG], out[_SECOND_DIG] = first * 4 + min(3, room), second
    out[_ALL_DIGS] = ((min(4, even) * 3 + min(2, emptied)) * 4 + min(3, homes)) * 4 + min(3, room)
    return own


@kernel
def describe_position(state: Words, space: Words, out: Words) -> None:
    now = space[_BEFORE:]
    _measure(state, now)
    out[_CARDS_HOME], out[_BLOCKER_COUNT], out[_MISFIT_COUNT] = (
        count(state[FOUNDATION]),
        now[_BLOCKERS],
        now[_MISFITS],
    )
    out[_ROOM] = (now[_FREE] * 4 + min(3, now[_EMPTY])) * 4 + min(3, now[_LOOSE] + now[_PARKED])
    out[_NEXT_CARDS] = min(23, now[_BURIED]) * 4 + min(3, now[_NEAREST])
    _describe_digs(state, now[_FREE] + now[_EMPTY], -1, space[_DUG:], out[_POSITION_DIGS:])
    out[_BLOCKERS_AND_ROOM] = (now[_BLOCKERS] >> 1) * 8 + min(7, now[_FREE] + 2 * now[_EMPTY])


@inlined
def _play(state: Words, space: Words, action: int) -> None:
    after = space[:SIZE]
    copy_words(state, after, SIZE)
    after[PATIENCE] = after[QUIET] = 0
    rules.play(after, action)
    _measure(after, space[_AFTER:])


@inlined
def _lag(state: Words, card: int) -> int:
    """How many cards of its suit must go home before this one."""
    return (card >> 2) - count(state[FOUNDATION] & (CLUBS << (card & 3)))


@inlined
def _prospect(state: Words, card: int) -> int:
    """Of 8: no card; it can go home now or next; it can go on a column; a king; or how far off
    a parent is."""
    if card < 0:
        return 0
    if _lag(state, card) < 2:
        return 1 + max(0, _lag(state, card))
    if (1 << card) & KINGS:
        return 4
    homes, nearest = parents(1 << card) & ~state[FOUNDATION], 9
    if homes & state[TOPS]:
        return 3
    while homes:
        nearest, homes = min(nearest, _above(state, lowest(homes))), homes & (homes - 1)
    return 5 if nearest < 2 else 6 if nearest < 4 else 7


@inlined
def _column(state: Words, cards: int) -> int:
    """Of 7 × 7 × 5: the lag of its lowest card, the cards on that, and its misfits."""
    if not cards:
        return 6 * 35
    low = lowest(cards)
    misfits = min(4, count(cards & rules.misfits(state)))
    return (min(5, _lag(state, low)) * 7 + min(6, _above(state, low))) * 5 + misfits


@inlined
def _change(space: Words, measure: int, most: int) -> int:
    return max(0, min(2 * most, most + space[_AFTER + measure] - space[_BEFORE + measure]))


@kernel
def describe_move(state: Words, space: Words, action: int, out: Words) -> int:
    if action == STOP:
        return 5
    _play(state, space, action)
    (card, target), values, after = split(action), state.view(np.uint8), space[:SIZE]
    then, source, held = space[_AFTER:], rules.column_of(state, card), (state[CELLS] >> card) & 1
    under = int(values[BENEATH + card]) - 1
    deeper = int(values[BENEATH + under]) - 1 if under >= 0 else -1
    seat = 0 if held else 1 if under < 0 else 2 + ((rules.misfits(state) >> card) & 1)
    room, left = then[_FREE] * 4 + min(3, then[_EMPTY]), 0 if held else after[COLUMNS + source]
    out[_SEAT] = seat * 20 + room
    out[_RANK] = (card >> 2) * 6 + min(5, _lag(state, card))
    out[_CARD] = (min(4, _above(state, card)) * 4 + seat) * 8 + _prospect(state, card)
    out[_UNCOVERS] = (_prospect(after, under) * 8 + _prospect(after, deeper)) * 4 + seat
    out[_SOURCE_COLUMN] = _column(after, left)
    out[_SOURCE_HEIGHT] = min(7, count(left)) * 20 + room
    out[_TARGET_COLUMN] = 6 * 35
    if target >= TO_FIRST_PARENT:
        out[_TARGET_COLUMN] = _column(
            state, state[COLUMNS + rules.column_of(state, parent_of(card, target))]
        )
    movable = (after[TOPS] & (rules.misfits(after) | after[BASES])) | after[CELLS]
    takers = min(2, count(children(1 << card) & movable))
    out[_CHILDREN] = (takers * 3 + count(children(1 << card) & ~after[FOUNDATION])) * 3
    out[_CHILDREN] += min(2, count(children(1 << under) & movable)) if under >= 0 else 0
    out[_BURIAL_CHANGE] = _change(space, _BLOCKERS, 3) * 9 + _change(space, _BURIED, 4)
    out[_FREEDOM_AFTER] = (min(3, then[_LOOSE]) * 3 + min(2, then[_PARKED])) * 20 + room
    out[_NEAREST_AFTER] = min(5, then[_NEAREST]) * 20 + room
    freedom = _change(space, _LOOSE, 2) * 5 + _change(space, _PARKED, 2)
    out[_FREEDOM_CHANGE] = freedom * 5 + _change(space, _NEAREST, 2)
    low = lowest(~after[FOUNDATION]) >> 2
    under_ahead = min(7, (under >> 2) - low) if under >= 0 else 0
    out[_RANKS_AHEAD] = max(0, min(5, (card >> 2) - low)) * 8 + under_ahead
    places, column = then[_FREE] + then[_EMPTY], -1 if held else source
    out[_SOURCE_DIG] = _describe_digs(after, places, column, space[_DUG:], out[_MOVE_DIGS:])
    return min(target, TO_FIRST_PARENT) + (target >= TO_FIRST_PARENT and held)


@kernel
def shortlist(state: Words, space: Words, actions: Words, total: int) -> int:
    """A safe card goes home without a thought."""
    for index in range(total):
        if actions[index] < 52 and (safe_cards(state[FOUNDATION]) >> actions[index]) & 1:
            actions[0] = actions[index]
            return 1
    return total


@kernel
def rate(state: Words, space: Words, action: int) -> int:
    """The heuristic: send cards home, dig for the next ones, sort the columns, and keep room."""
    card, target = split(action)
    if (safe_cards(state[FOUNDATION]) >> card) & 1 and action == card:
        return 10_000
    _play(state, space, action)
    after, then = space[:SIZE], space[_AFTER:]
    points = 14 * count(after[FOUNDATION]) - 6 * then[_BLOCKERS] - 9 * then[_MISFITS]
    points += 9 * then[_FREE] + 14 * then[_EMPTY] - 2 * then[_BURIED] - 3 * then[_NEAREST]
    stuck = target == TO_CELL and not then[_FREE] + then[_EMPTY] + then[_LOOSE] + then[_PARKED]
    return int(points + 6 * then[_LOOSE] + 5 * then[_PARKED] - 40 * (stuck and then[_NEAREST] > 0))


FEATURES = Features(
    version=1,
    position_sizes=tuple(_POSITION),
    move_sizes=tuple(_MOVE),
    describe_position=describe_position,
    describe_move=describe_move,
    kinds=5,
    featureless_kind=True,
    space=SPACE,
    shortlist=shortlist,
)
