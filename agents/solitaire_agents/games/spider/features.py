"""A Spider move as features: of the run, of the two columns, and of what it opens and closes."""

from solitaire_agents.engine.features import Features, FeatureSizes
from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count
from solitaire_envs.spider.actions import DEAL, split
from solitaire_envs.spider.rules import card_at, height
from solitaire_envs.spider.state import (
    COMPLETED,
    DOWN,
    DOWN_COUNTS,
    FACE_DOWN,
    LINKS,
    RELAXED,
    RUNS,
    STOCK,
)

# A view of a column: its top card, its top run's head and length, what that lies on, its counts of
# runs and misfits, the ranks that its first two misfits want, and the runs in order on top.
_TOP, _HEAD, _LENGTH, _SEAT, _RUNS, _MISFITS, _FIRST_WANT, _SECOND_WANT, _IN_ORDER = range(9)
_VIEW = 9
_SOURCE, _TARGET, _NOW, _THEN = 10 * _VIEW, 11 * _VIEW, 12 * _VIEW, 12 * _VIEW + 8
_EMPTIES, _JOINS, _SHIFTS, _TURNS, _CLEARS, _RANKS = range(6)
SPACE = _THEN + 8
_ON_NOTHING, _ON_FACE_DOWN, _ON_FIT, _ON_MISFIT, _IN_SUIT = range(5)

_POSITION = FeatureSizes()
_ROOM = _POSITION.add(6 * 5 * 2)
_CARDS_DOWN = _POSITION.add(23 * 6)  # each 6 is the rows left to deal
_RUNS_DONE = _POSITION.add(9 * 6)
_RUN_COUNT = _POSITION.add(32 * 6)
_MISFIT_COUNT = _POSITION.add(32 * 6)
_LINK_COUNT = _POSITION.add(32 * 6)
_OPTIONS = _POSITION.add(4 * 4 * 3 * 3)
_EASY_COLUMNS = _POSITION.add(5 * 5 * 6)
_LONGEST_RUN = _POSITION.add(13 * 11)

_SHAPE = FeatureSizes()
_CONTENTS = _SHAPE.add(6 * 7 * 5)
_WANTS = _SHAPE.add(4 * 2 * 4 * 4 * 2)

_MOVE = FeatureSizes()
_SEAT_AND_ROOM = _MOVE.add(5 * 4 * 6)
_MOVED_RUN = _MOVE.add(5 * 13 * 3)
_RUN_MADE = _MOVE.add(14 * 13)
_SOURCE_SHAPE = _MOVE.add(*_SHAPE)
_TARGET_SHAPE = _MOVE.add(*_SHAPE)
_JOINS_CHANGE = _MOVE.add(5 * 5 * 5)
_TURNS_CHANGE = _MOVE.add(5 * 5 * 5)
_OPTIONS_AFTER = _MOVE.add(3 * 3 * 3 * 3 * 4)
_RANKS_CHANGE = _MOVE.add(3 * 13 * 4)
_UNCOVERED_USES = _MOVE.add(16 * 4 * 4)
_UNCOVERED_RUN = _MOVE.add(6 * 4 * 14)
_SOURCE_DEPTH = _MOVE.add(4 * 6 * 4)
_MOVE_FEATURES = len(_MOVE)
# A deal is a kind of its own, with other features in the first places.
_DEAL_ROOM, _DEAL_JOINS, _DEAL_TURNS = range(3)


@kernel
def _view(state: Words, column: int, above: int, out: Words) -> None:
    """Of a column without its top `above` cards."""
    size = height(state, column) - state[DOWN_COUNTS + column]
    for word in range(_VIEW):
        out[word] = 0
    out[_TOP] = out[_HEAD] = -1
    out[_SEAT], start = state[DOWN_COUNTS + column] > 0, above
    for depth in range(above, size):
        card, under = card_at(state, column, depth), card_at(state, column, depth + 1)
        if under == card + 4:
            continue
        seat = _ON_FIT if under >> 2 == (card >> 2) + 1 else _ON_MISFIT
        seat = seat if under < DOWN else int(state[DOWN_COUNTS + column] > 0)
        if not out[_RUNS]:
            out[_TOP], out[_HEAD] = card_at(state, column, above), card
            out[_LENGTH], out[_SEAT] = depth + 1 - start, seat
        out[_RUNS] += 1
        out[_IN_ORDER] += not out[_MISFITS]
        if seat != _ON_FIT:
            if out[_MISFITS] < 2:
                out[_FIRST_WANT + out[_MISFITS]] = 2 << (card >> 2)
            out[_MISFITS] += 1


@inlined
def _at(column: int, source: int, target: int) -> int:
    return _SOURCE if column == source else _TARGET if column == target else _VIEW * column


@kernel
def _survey(space: Words, source: int, target: int, out: Words) -> None:
    """What could be done next, with these two columns as they are after a move."""
    tops = ranks = empties = joins = shifts = turns = clears = 0
    for column in range(10):
        view = space[_at(column, source, target) :]
        if view[_TOP] >= 0:
            tops, ranks = tops | (1 << view[_TOP]), ranks | (1 << (view[_TOP] >> 2))
        empties += view[_TOP] < 0 and view[_SEAT] == _ON_NOTHING
    for column in range(10):
        view = space[_at(column, source, target) :]
        if view[_TOP] >= 0:
            can_move = (ranks >> ((view[_HEAD] >> 2) + 1)) & 1
            joins += (tops >> (view[_HEAD] + 4)) & 1
            shifts += can_move and view[_SEAT] == _ON_MISFIT
            turns += can_move and view[_SEAT] == _ON_FACE_DOWN
            clears += can_move and view[_SEAT] == _ON_NOTHING
    out[_EMPTIES], out[_JOINS], out[_SHIFTS] = empties, joins, shifts
    out[_TURNS], out[_CLEARS], out[_RANKS] = turns, clears, ranks


@kernel
def describe_position(state: Words, space: Words, out: Words) -> None:
    runs = misfits = easiest = longest = 0
    for column in range(10):
        view = space[_VIEW * column :]
        _view(state, column, 0, view)
        runs, misfits = runs + view[_RUNS], misfits + view[_MISFITS]
        longest = max(longest, view[_LENGTH])
        easiest += view[_MISFITS] == 1 and not state[DOWN_COUNTS + column]
    now, rows = space[_NOW:], state[STOCK] // 10
    _survey(space, -1, -1, now)
    done = state[COMPLETED] + state[COMPLETED + 1] + state[COMPLETED + 2] + state[COMPLETED + 3]
    out[_ROOM] = (rows * 5 + min(4, now[_EMPTIES])) * 2 + state[RELAXED]
    out[_CARDS_DOWN], out[_RUNS_DONE] = (state[FACE_DOWN] >> 1) * 6 + rows, done * 6 + rows
    out[_RUN_COUNT], out[_MISFIT_COUNT] = (
        min(31, runs >> 1) * 6 + rows,
        min(31, misfits >> 1) * 6 + rows,
    )
    out[_LINK_COUNT] = min(31, (state[LINKS] + 12 * done) // 3) * 6 + rows
    builds = min(3, now[_JOINS]) * 4 + min(3, now[_SHIFTS])
    out[_OPTIONS] = (builds * 3 + min(2, now[_TURNS])) * 3 + min(2, now[_CLEARS])
    out[_EASY_COLUMNS] = (min(4, easiest) * 5 + min(4, now[_EMPTIES])) * 6 + rows
    out[_LONGEST_RUN] = longest * 11 + count(now[_RANKS])


@inlined
def _cover(before: Words, head: int, cards: int, out: Words) -> None:
    """The view of a column once a run has been put on it."""
    for word in range(_VIEW):
        out[word] = before[word]
    out[_TOP] = head - 4 * (cards - 1)
    if before[_TOP] == head + 4:
        out[_LENGTH] += cards
        return
    out[_HEAD], out[_LENGTH] = head, cards
    out[_SEAT] = _ON_FIT if before[_TOP] >= 0 else _ON_NOTHING
    out[_RUNS], out[_IN_ORDER] = before[_RUNS] + 1, before[_IN_ORDER] + 1
    if before[_TOP] < 0:
        out[_MISFITS], out[_FIRST_WANT] = 1, 2 << (head >> 2)


@inlined
def _shape(view: Words, down: int, ranks: int, out: Words) -> None:
    """Two features of a column: what is in it, and whether its misfits have somewhere to go."""
    out[_CONTENTS] = (down * 7 + min(6, view[_RUNS])) * 5 + min(4, view[_MISFITS])
    wants = int((view[_FIRST_WANT] & ranks) != 0) * 2 + int((view[_SECOND_WANT] & ranks) != 0)
    kinged = ((view[_FIRST_WANT] | view[_SECOND_WANT]) >> 13) & 1
    order = min(3, view[_IN_ORDER]) * 4 + min(3, view[_MISFITS])
    out[_WANTS] = ((wants * 2 + kinged) * 16 + order) * 2 + (down > 0)


@inlined
def _change(space: Words, measure: int) -> int:
    return max(0, min(4, 2 + space[_THEN + measure] - space[_NOW + measure]))


@inlined
def _try(state: Words, space: Words, action: int) -> tuple[int, int, int, int]:
    """View the position after a move. Gives its columns, count of cards and their seat."""
    source, target, cards = split(action)
    _view(state, source, cards, space[_SOURCE:])
    _cover(space[_VIEW * target :], card_at(state, source, cards - 1), cards, space[_TARGET:])
    _survey(space, source, target, space[_THEN:])
    seat = _IN_SUIT if cards < state[RUNS + source] else space[_VIEW * source + _SEAT]
    return source, target, cards, seat


@kernel
def describe_move(state: Words, space: Words, action: int, out: Words) -> int:
    now, then, rows = space[_NOW:], space[_THEN:], state[STOCK] // 10
    if action == DEAL:
        for feature in range(_MOVE_FEATURES):
            out[feature] = 0
        out[_DEAL_ROOM] = rows * 5 + min(4, now[_EMPTIES])
        out[_DEAL_JOINS] = min(3, now[_JOINS]) * 4 + min(3, now[_SHIFTS])
        out[_DEAL_TURNS] = min(2, now[_TURNS]) * 3 + min(2, now[_CLEARS])
        return 3
    source, target, cards, seat = _try(state, space, action)
    left, taker, made = space[_SOURCE:], space[_VIEW * target :], space[_TARGET:]
    rank, room = card_at(state, source, cards - 1) >> 2, min(3, then[_EMPTIES])
    out[_SEAT_AND_ROOM] = (seat * 4 + room) * 6 + rows
    out[_MOVED_RUN] = (seat * 13 + rank) * 3 + min(2, cards - 1)
    out[_RUN_MADE] = made[_LENGTH] * 13 + left[_LENGTH] * (seat == _IN_SUIT)
    _shape(left, state[DOWN_COUNTS + source], then[_RANKS], out[_SOURCE_SHAPE:])
    _shape(taker, state[DOWN_COUNTS + target], now[_RANKS], out[_TARGET_SHAPE:])
    out[_JOINS_CHANGE] = (_change(space, _JOINS) * 5 + _change(space, _SHIFTS)) * 5 + seat
    out[_TURNS_CHANGE] = (_change(space, _TURNS) * 5 + _change(space, _CLEARS)) * 5 + seat
    options = (min(2, then[_JOINS]) * 3 + min(2, then[_SHIFTS])) * 3 + min(2, then[_TURNS])
    out[_OPTIONS_AFTER] = (options * 3 + min(2, then[_CLEARS])) * 4 + room
    ranks = max(0, min(2, 1 + count(then[_RANKS]) - count(now[_RANKS])))
    out[_RANKS_CHANGE] = (ranks * 13 + rank + 1 - cards) * 4 + room
    goes = 0
    for column in range(10 if left[_TOP] >= 0 else 0):
        other = space[_at(column, source, target) :]
        if other[_TOP] >= 0:
            goes |= int(other[_TOP] == left[_HEAD] + 4)
            goes |= int(other[_TOP] >> 2 == (left[_HEAD] >> 2) + 1) << 1
            goes |= int(other[_HEAD] + 4 == left[_TOP]) << 2
            goes |= int((other[_HEAD] >> 2) + 1 == left[_TOP] >> 2 and other[_SEAT] != _ON_FIT) << 3
    out[_UNCOVERED_USES] = (goes * 4 + left[_SEAT]) * 4 + room
    out[_UNCOVERED_RUN] = (min(5, left[_LENGTH]) * 4 + left[_SEAT]) * 14 + (left[_HEAD] >> 2) + 1
    spaces = min(3, then[_EMPTIES] + then[_CLEARS])
    out[_SOURCE_DEPTH] = (min(3, left[_RUNS]) * 6 + state[DOWN_COUNTS + source]) * 4 + spaces
    return 0 if taker[_TOP] < 0 else 1 + (made[_LENGTH] > cards)


@inlined
def _is_sensible(state: Words, action: int) -> bool:
    """A run is split only to make a longer one, and a whole column never moves to an empty one."""
    source, target, cards = split(action)
    if action == DEAL or (
        cards == state[RUNS + source] and (state[RUNS + target] or cards < height(state, source))
    ):
        return True
    joins = card_at(state, target, 0) == card_at(state, source, cards - 1) + 4
    return bool(joins and cards + state[RUNS + target] > state[RUNS + source])


@kernel
def shortlist(state: Words, space: Words, actions: Words, total: int) -> int:
    kept = 0
    for index in range(total):
        if _is_sensible(state, actions[index]):
            actions[index], actions[kept] = actions[kept], actions[index]
            kept += 1
    return kept or total


@kernel
def rate(state: Words, space: Words, action: int) -> int:
    """The heuristic: join runs of a suit, empty columns, turn cards, and else deal."""
    if action == DEAL or not _is_sensible(state, action):
        return 0 if action == DEAL else -1000
    source, _, cards, seat = _try(state, space, action)
    made, then, now = space[_TARGET:], space[_THEN:], space[_NOW:]
    points = (100 + 3 * made[_LENGTH]) * (made[_LENGTH] > cards) - 95 * (seat == _IN_SUIT)
    points += 45 * (then[_EMPTIES] - now[_EMPTIES]) + 8 * (then[_JOINS] - now[_JOINS])
    by_seat = -20, 60 - 3 * state[DOWN_COUNTS + source], -25, 30 - 2 * space[_SOURCE + _RUNS], 0
    points += by_seat[seat]
    return int(points + 20 * (seat == _ON_NOTHING) + (made[_HEAD] >> 2))


FEATURES = Features(
    version=1,
    position_sizes=tuple(_POSITION),
    move_sizes=tuple(_MOVE),
    describe_position=describe_position,
    describe_move=describe_move,
    kinds=4,
    space=SPACE,
    shortlist=shortlist,
)
