"""A FreeCell move as features: of the card, of the two columns, and of the position it leaves."""

import numpy as np

from solitaire_agents.engine.features import Features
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


@inlined
def safe_cards(foundation: int) -> int:
    """Cards that can go home, and on which nothing that is still in play could lie."""
    black = foundation & foundation >> 3 & CLUBS
    red = foundation >> 1 & foundation >> 2 & CLUBS
    return next_up(foundation) & ((black * 0b0110 | red * 0b1001) << 4 | 0xFF)


@inlined
def _above(state: Words, card: int) -> int:
    """How many cards lie on a card that is not home."""
    if state[CELLS] >> card & 1:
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
            blockers += cards & (1 << (card & 60)) - 1 != 0
            card = int(values[BENEATH + card]) - 1
    wanted, buried, nearest = next_up(state[FOUNDATION]), 0, 9
    while wanted:
        above, wanted = _above(state, lowest(wanted)), wanted & wanted - 1
        buried, nearest = buried + above, min(nearest, above)
    out[_BLOCKERS], out[_BURIED], out[_NEAREST] = blockers, buried, nearest
    out[_FREE], out[_EMPTY] = state[CELL_COUNT] - count(state[CELLS]), 8 - count(state[BASES])
    heads = rules.run_heads(tops, state[ON_FIRST], state[ON_SECOND], out[_FREE] + 1 << out[_EMPTY])
    out[_LOOSE] = count(heads & (rules.misfits(state) | state[BASES]) & children(tops))
    out[_MISFITS] = count(rules.misfits(state))
    out[_PARKED] = count(state[CELLS] & (children(tops) | next_up(state[FOUNDATION])))


@inlined
def _dig_code(dug: Words) -> int:
    """Of 6 × 4 × 5."""
    gain = min(5, dug[digging.GAIN] - digging.NO_GAIN)
    return int((gain * 4 + min(3, dug[digging.HOME])) * 5 + min(4, dug[digging.PLACED]))


@kernel
def _describe_digs(state: Words, room: int, source: int, dug: Words, out: Words) -> None:
    """Four features: the two best columns to take apart, all of them, and `source`."""
    first = second = even = emptied = homes = 0
    out[3] = 0
    for column in range(8):
        digging.dig(state, column, room, dug)
        code = _dig_code(dug)
        first, second = max(first, code), max(second, min(first, code))
        even, emptied = even + (dug[digging.GAIN] >= 0), emptied + dug[digging.EMPTIES]
        homes += dug[digging.HOME] > 0
        out[3] = code if column == source else out[3]
    out[0], out[1] = first * 4 + min(3, room), second
    out[2] = ((min(4, even) * 3 + min(2, emptied)) * 4 + min(3, homes)) * 4 + min(3, room)


@kernel
def describe_position(state: Words, space: Words, out: Words) -> None:
    now = space[_BEFORE:]
    _measure(state, now)
    out[0], out[1], out[2] = count(state[FOUNDATION]), now[_BLOCKERS], now[_MISFITS]
    out[3] = (now[_FREE] * 4 + min(3, now[_EMPTY])) * 4 + min(3, now[_LOOSE] + now[_PARKED])
    out[4] = min(23, now[_BURIED]) * 4 + min(3, now[_NEAREST])
    _describe_digs(state, now[_FREE] + now[_EMPTY], -1, space[_DUG:], out[5:])
    out[8] = (now[_BLOCKERS] >> 1) * 8 + min(7, now[_FREE] + 2 * now[_EMPTY])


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
    return (card >> 2) - count(state[FOUNDATION] & CLUBS << (card & 3))


@inlined
def _prospect(state: Words, card: int) -> int:
    """Of 8: no card; it can go home now or next; it can go on a column; a king; or how far off
    a parent is."""
    if card < 0:
        return 0
    if _lag(state, card) < 2:
        return 1 + max(0, _lag(state, card))
    if 1 << card & KINGS:
        return 4
    homes, nearest = parents(1 << card) & ~state[FOUNDATION], 9
    if homes & state[TOPS]:
        return 3
    while homes:
        nearest, homes = min(nearest, _above(state, lowest(homes))), homes & homes - 1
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
    then, source, held = space[_AFTER:], rules.column_of(state, card), state[CELLS] >> card & 1
    under = int(values[BENEATH + card]) - 1
    deeper = int(values[BENEATH + under]) - 1 if under >= 0 else -1
    seat = 0 if held else 1 if under < 0 else 2 + (rules.misfits(state) >> card & 1)
    room, left = then[_FREE] * 4 + min(3, then[_EMPTY]), 0 if held else after[COLUMNS + source]
    out[0] = seat * 20 + room
    out[1] = (card >> 2) * 6 + min(5, _lag(state, card))
    out[2] = (min(4, _above(state, card)) * 4 + seat) * 8 + _prospect(state, card)
    out[3] = (_prospect(after, under) * 8 + _prospect(after, deeper)) * 4 + seat
    out[4] = _column(after, left)
    out[5] = min(7, count(left)) * 20 + room
    out[6] = 6 * 35
    if target >= TO_FIRST_PARENT:
        out[6] = _column(state, state[COLUMNS + rules.column_of(state, parent_of(card, target))])
    movable = after[TOPS] & (rules.misfits(after) | after[BASES]) | after[CELLS]
    takers = min(2, count(children(1 << card) & movable))
    out[7] = (takers * 3 + count(children(1 << card) & ~after[FOUNDATION])) * 3
    out[7] += min(2, count(children(1 << under) & movable)) if under >= 0 else 0
    out[8] = _change(space, _BLOCKERS, 3) * 9 + _change(space, _BURIED, 4)
    out[9] = (min(3, then[_LOOSE]) * 3 + min(2, then[_PARKED])) * 20 + room
    out[10] = min(5, then[_NEAREST]) * 20 + room
    out[11] = (_change(space, _LOOSE, 2) * 5 + _change(space, _PARKED, 2)) * 5 + _change(
        space, _NEAREST, 2
    )
    low = lowest(~after[FOUNDATION]) >> 2
    out[12] = max(0, min(5, (card >> 2) - low)) * 8 + (
        min(7, (under >> 2) - low) if under >= 0 else 0
    )
    _describe_digs(
        after, then[_FREE] + then[_EMPTY], -1 if held else source, space[_DUG:], out[13:]
    )
    return min(target, TO_FIRST_PARENT) + (target >= TO_FIRST_PARENT and held)


@kernel
def shortlist(state: Words, space: Words, actions: Words, total: int) -> int:
    """A safe card goes home without a thought."""
    for index in range(total):
        if actions[index] < 52 and safe_cards(state[FOUNDATION]) >> actions[index] & 1:
            actions[0] = actions[index]
            return 1
    return total


@kernel
def rate(state: Words, space: Words, action: int) -> int:
    """The heuristic: send cards home, dig for the next ones, sort the columns, and keep room."""
    card, target = split(action)
    if safe_cards(state[FOUNDATION]) >> card & 1 and action == card:
        return 10_000
    _play(state, space, action)
    after, then = space[:SIZE], space[_AFTER:]
    points = 14 * count(after[FOUNDATION]) - 6 * then[_BLOCKERS] - 9 * then[_MISFITS]
    points += 9 * then[_FREE] + 14 * then[_EMPTY] - 2 * then[_BURIED] - 3 * then[_NEAREST]
    stuck = target == TO_CELL and not then[_FREE] + then[_EMPTY] + then[_LOOSE] + then[_PARKED]
    return int(points + 6 * then[_LOOSE] + 5 * then[_PARKED] - 40 * (stuck and then[_NEAREST] > 0))


FEATURES = Features(
    version=1,
    position_sizes=(53, 48, 48, 80, 96, 480, 120, 240, 192),
    move_sizes=(80, 78, 160, 256, 211, 160, 211, 27, 63, 240, 120, 125, 48, 480, 120, 240, 120),
    describe_position=describe_position,
    describe_move=describe_move,
    kinds=5,
    featureless_kind=True,
    space=SPACE,
    shortlist=shortlist,
)
