"""The third version of the features: those of `features.py`, and what a move brings within reach.

A position's *prospects* are worked out from its known cards as if no move ever spoiled another.
"""

from solitaire_agents.engine.features import FeatureSizes
from solitaire_agents.games.klondike import features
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
    RESIDUES,
    TALON,
    TURNS,
    VERY_DEEP,
    empty_columns,
)
from solitaire_agents.games.klondike.features import after_move, few
from solitaire_agents.games.klondike.simulator import OUTLOOK, SURVEY
from solitaire_envs.arrays import Words
from solitaire_envs.card_sets import KINGS, children, next_up, parents
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, lowest

_POSITION = FeatureSizes(features.POSITION_SIZES)
_TURNS_IN_PROSPECT = _POSITION.add(4 * 3 * 6)
_STUCK_BASES = _POSITION.add(5 * 6 * 3)

_CHANGES = FeatureSizes()
_TURN_CHANGE = _CHANGES.add(6 * 6 * 2)
_BASES_CHANGE = _CHANGES.add(4 * 3 * 3 * 3)
_TALON_CHANGE = _CHANGES.add(6 * 4 * 3)
_HOME_CHANGE = _CHANGES.add(7 * 9)

_MOVE = FeatureSizes(features.MOVE_SIZES)
_SURE_CHANGES = _MOVE.add(*_CHANGES)
_LIKELY_CHANGES = _MOVE.add(*_CHANGES)
_BY_REMAINDER = _MOVE.add(*[4 * 4 * 4] * 3)
_IDLE_TALON = _MOVE.add(4 * 3 * 6)
_FIRST_PLAYABLE = _MOVE.add(8 * 4 * 3)
_STILL_BURIED = _MOVE.add(5 * 15)

POSITION_SIZES, MOVE_SIZES = tuple(_POSITION), tuple(_MOVE)

# Prospects: the bases that can move, the talon cards that can be played, the foundations, the
# unseen cards that would have a place, and the step at which a card is first turned.
_MOVED, _PLAYED, _HOME, _HOPE, _FIRST_TURN, _SIZE = range(6)
_NOW = OUTLOOK + features.OUTLOOK_SIZE
_SURE, _LIKELY = _NOW + 2 * _SIZE, _NOW + 3 * _SIZE
SPACE = _LIKELY + _SIZE - OUTLOOK
_STEPS = 5
Sets = tuple[int, int, int, int, int, int, int]


@inlined
def _residue(survey: Words, gone: int, residue: int) -> int:
    """The talon cards whose places leave that remainder, once the card at `gone` has left."""
    before = survey[BEFORE + gone] if gone < 24 else -1
    shifted = survey[RESIDUES + (residue + 1) % 3] & ~before
    return int((survey[RESIDUES + residue] & before) | shifted)


@inlined
def _look_ahead(world: Words, sets: Sets, gone: int, shifts: bool, at: int) -> None:
    """With `shifts`, playing a talon card brings the later ones of the next remainder in reach."""
    face_up, bases, home, talon, reach, free, room = sets
    survey, hidden = world[SURVEY:], world[OUTLOOK + features.HIDDEN]
    moved = played = hope = once = twice = 0
    first_turn = _STEPS
    for step in range(_STEPS):
        fits, ready = children(free) | (KINGS if room else 0), next_up(home)
        hope |= hidden & (fits | ready)
        moving, playing = bases & (fits | (ready & free)), talon & reach & (fits | ready)
        up = ready & ((free & face_up) | playing)
        if not moving | playing | up:
            break
        first_turn = min(first_turn, step) if moving & world[DEEP] else first_turn
        room |= moving & ~world[DEEP]
        free |= (playing & fits) | (parents(up & face_up & ~bases) & face_up)
        moved, played, home = moved | moving, played | playing, home | up
        bases, talon = bases & ~moving, talon & ~playing
        while playing:
            index = survey[INDEX_OF + lowest(playing)] & 31
            playing &= playing - 1
            reach |= survey[CARD_AT + max(-1, index - 1 - (index - 1 == gone))]
            later = ~survey[BEFORE + index]
            once, twice = once | later, twice | (once & later)
        if shifts:
            reach |= (once & _residue(survey, gone, 0)) | (twice & _residue(survey, gone, 1))
    world[at + _MOVED], world[at + _PLAYED], world[at + _HOME] = moved, played, home
    world[at + _HOPE], world[at + _FIRST_TURN] = hope, first_turn


@inlined
def _look_twice(node: Words, world: Words, sets: Sets, gone: int, at: int) -> None:
    """The sure prospects, and then the likely ones, which differ only if a talon card is played."""
    _look_ahead(world, sets, gone, False, at)
    if world[at + _PLAYED] and node[TURNS]:
        _look_ahead(world, sets, gone, True, at + _SIZE)
    else:
        for word in range(_SIZE):
            world[at + _SIZE + word] = world[at + word]


@kernel
def describe_position(node: Words, world: Words, out: Words) -> None:
    features.describe_position(node, world, out)
    face_up, bases, outlook = node[FACE_UP], node[BASES], world[OUTLOOK:]
    reach, free = outlook[features.REACH], outlook[features.FREE]
    room = empty_columns(face_up, bases)
    sets = face_up, bases, node[FOUNDATION], node[TALON], reach, free, room
    _look_twice(node, world, sets, 24, _NOW)
    sure, likely = world[_NOW:], world[_NOW + _SIZE :]
    turns = min(3, count(sure[_MOVED] & world[DEEP])) * 3 + few(likely[_MOVED] & ~sure[_MOVED])
    out[_TURNS_IN_PROSPECT] = turns * 6 + likely[_FIRST_TURN]
    stuck = min(4, count(bases & world[DEEP] & ~likely[_MOVED]))
    played = min(5, count(likely[_PLAYED]) >> 1)
    out[_STUCK_BASES] = (stuck * 6 + played) * 3 + max(0, min(2, room))


@inlined
def movable(world: Words) -> tuple[int, int]:
    """After `describe_position`: the cards with a sure move in prospect, and a likely one."""
    sure, likely = world[_NOW:], world[_NOW + _SIZE :]
    return (
        sure[_MOVED] | sure[_PLAYED] | sure[_HOME] | sure[_HOPE],
        likely[_MOVED] | likely[_PLAYED] | likely[_HOME] | likely[_HOPE],
    )


@inlined
def _signed(change: int, most: int) -> int:
    return max(0, min(2 * most, most + change))


@inlined
def _depth(world: Words, bases: int) -> int:
    return 0 if not bases else 3 if bases & world[VERY_DEEP] else 2 if bases & world[DEEP] else 1


@inlined
def _compare(world: Words, before: Words, after: Words, bit: int, out: Words) -> None:
    """Four features of how a move changes the prospects."""
    old, new = before[_MOVED] & ~bit, after[_MOVED]
    turns = before[_FIRST_TURN] * 6 + after[_FIRST_TURN]
    out[_TURN_CHANGE] = turns * 2 + ((before[_MOVED] & bit) != 0)
    out[_BASES_CHANGE] = (_depth(world, old & ~new) * 3 + few(new & ~old)) * 9
    out[_BASES_CHANGE] += few(new & world[DEEP]) * 3 + few(old & ~new)
    old, new = before[_PLAYED] & ~bit, after[_PLAYED]
    change = min(5, count(old & ~new)) * 4 + min(3, count(new & ~old))
    out[_TALON_CHANGE] = change * 3 + min(2, count(new) // 3)
    home = count(after[_HOME]) - count(before[_HOME])
    hope = count(after[_HOPE]) - count(before[_HOPE])
    out[_HOME_CHANGE] = _signed(home, 3) * 9 + _signed(hope, 4)


@kernel
def describe_move(node: Words, world: Words, move: int, out: Words) -> int:
    kind = features.describe_move(node, world, move, out)
    face_up, bases, home, talon, reach, free, room, gone = after_move(world)
    survey, bit = world[SURVEY:], 0 if move == DRAW else 1 << (move >> 1)
    sets = face_up, bases, home, talon, reach, free, room
    _look_twice(node, world, sets, gone, _SURE)
    sure, likely = world[_SURE:], world[_LIKELY:]
    _compare(world, world[_NOW:], sure, bit, out[_SURE_CHANGES:])
    _compare(world, world[_NOW + _SIZE :], likely, bit, out[_LIKELY_CHANGES:])

    # The talon by remainder: what can be played, what will soon be wanted, and what is low.
    ready, fits = next_up(home), children(free) | (KINGS if room else 0)
    deep = bases & world[DEEP]
    wanted = parents(deep & ~fits) | next_up(likely[_HOME]) | ready | (ready << 4)
    for residue in range(3):
        cards = _residue(survey, gone, residue) & talon
        code = min(3, count(cards & (fits | ready))) * 4 + min(3, count(cards & wanted))
        out[_BY_REMAINDER + residue] = code * 4 + min(3, count(cards & likely[_PLAYED]))
    idle = talon & ~likely[_PLAYED]
    blocked = idle & (next_up(likely[_HOME]) | parents(deep & ~likely[_MOVED]))
    out[_IDLE_TALON] = (min(3, count(blocked & ~reach)) * 3 + few(talon & 0xFFF & ~reach)) * 6
    out[_IDLE_TALON] += min(5, count(idle) // 3)

    # The card beneath this one, and where in the talon the first card that could shift others lies.
    first, movable = 24, talon & reach & (fits | ready)
    while movable:
        first, movable = min(first, survey[INDEX_OF + lowest(movable)]), movable & (movable - 1)
    out[_FIRST_PLAYABLE] = (
        min(7, first // 3) * 4 + min(3, count(talon & reach & (fits | ready)))
    ) * 3
    out[_FIRST_PLAYABLE] += 2 if gone == 24 else int(first < gone)
    stuck, buried = deep & ~likely[_MOVED], 0
    while stuck:
        buried, stuck = buried + world[DEPTH + lowest(stuck)], stuck & (stuck - 1)
    out[_STILL_BURIED] = min(4, buried >> 2) * 15 + min(14, count(likely[_HOPE]))
    return kind
