"""Crossword as the structured network reads it. Shipped weights depend on every detail here."""

import numpy as np

from solitaire_agents.network.encoder import Encoder
from solitaire_envs.arrays import Bytes, Floats, Words
from solitaire_envs.bits import count
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.crossword import STOP, Crossword
from solitaire_envs.crossword.grid import CENTRE, COLUMN, FROM_RESERVE, GRID, ROW, around, beside

_FILLED, _ODD, _FACE_DOWN, _TOP, _UNSEEN, _ODD_LINES, _RESERVE = map(
    Crossword.layout.offset,
    ("grid.filled", "grid.odd", "grid.face_down", "top", "unseen", "odd_lines", "reserve"),
)
_ODD_CARDS = sum(0xF << 4 * rank for rank in range(0, 10, 2))
_POSITION_SIZES = (21, 33, 13, 50, 64)
_MOVE_SIZES = (98, 256, 144, 20, 21, 33, 13)
_POSITION_AT = np.cumsum((0, *_POSITION_SIZES))
_MOVE_AT = np.cumsum((_POSITION_AT[-1], *_MOVE_SIZES))
_KIND_ROWS, _KINDS = sum(_MOVE_SIZES), 8
_STOP_ROW = sum(_POSITION_SIZES) + _KINDS * _KIND_ROWS
_SHARED, _OWN = len(_POSITION_SIZES), len(_MOVE_SIZES)
_LINE_FEATURES = 16 + 12


@inlined
def _bits(observation: Bytes, at: int, width: int) -> int:
    bits = 0
    for index in range(width):
        bits |= int(observation[at + index] != 0) << index
    return bits


@inlined
def _cells(line: int) -> int:
    return ROW << 7 * line if line < 7 else COLUMN << line - 7


@inlined
def _describe_position(observation: Bytes, out: Words) -> None:
    stock = _bits(observation, _UNSEEN, 52) | _bits(observation, _TOP, 52)
    odd_lines = _bits(observation, _ODD_LINES, 14)
    out[0], out[1] = count(stock & _ODD_CARDS), count(stock & ~_ODD_CARDS)
    out[2], out[3] = count(_bits(observation, _RESERVE, 12)), count(_bits(observation, _FILLED, 49))
    out[4] = count(odd_lines & ROW) * 8 + count(odd_lines >> 7)
    for feature in range(_SHARED):
        out[feature] += _POSITION_AT[feature]


@inlined
def _describe_lines(empty: int, odd_lines: int, out: Words) -> None:
    """For each line, its parity and empty cells; then the same pooled over the lines it crosses."""
    for side in range(2):
        in_odd = in_tight = 0
        for line in range(7 - 7 * side, 14 - 7 * side):
            in_odd |= _cells(line) if odd_lines >> line & 1 else 0
            in_tight |= _cells(line) if count(empty & _cells(line)) <= 2 else 0
        for line in range(7 * side, 7 * side + 7):
            gaps = empty & _cells(line)
            out[line] = (odd_lines >> line & 1) * 8 + count(gaps)
            out[14 + line] = min(3, count(gaps & in_odd)) * 3 + min(2, count(gaps & in_tight))


@kernel
def _encode_moves(
    observations: Bytes, owners: Words, actions: Words, space: Words, out: Words
) -> None:
    shared, lines = space[0], space[1]
    empty = odd = spaced = top = 0
    for move in range(len(actions)):
        if move == 0 or owners[move] != owners[move - 1]:
            seen = observations[owners[move]]
            empty, odd = GRID ^ _bits(seen, _FILLED, 49), _bits(seen, _ODD, 49)
            spaced = empty & ~beside(_bits(seen, _FACE_DOWN, 49))
            top = 2 if _bits(seen, _TOP, 52) & _ODD_CARDS else 1
            _describe_position(seen, shared)
            _describe_lines(empty, _bits(seen, _ODD_LINES, 14), lines)
        cell, row = actions[move] % 49, out[move]
        across, down, bit = cell // 7, 7 + cell % 7, 1 << cell
        # A reserve, even or odd card; the same on a full grid, where covering an odd card is apart.
        kind = 0 if actions[move] >= FROM_RESERVE else top
        if not empty:
            kind = 6 + (kind == 2) if odd & bit else 3 + kind
        row[0] = cell * 2 + (odd >> CENTRE & 1)
        row[1] = lines[across] * 16 + lines[down]
        row[2] = lines[14 + across] * 12 + lines[14 + down]
        nearby = min(4, count(beside(bit) & spaced & ~bit))
        row[3] = (nearby * 2 + (spaced & bit != 0)) * 2 + (around(GRID ^ empty) & bit != 0)
        for feature in range(3):
            row[4 + feature] = shared[feature] - _POSITION_AT[feature]
        for feature in range(_OWN):
            row[feature] += _MOVE_AT[feature] + kind * _KIND_ROWS
            row[feature] = _STOP_ROW if actions[move] == STOP else row[feature]
        for feature in range(_SHARED):
            row[_OWN + feature] = shared[feature]


@kernel
def _encode_items(observations: Bytes, space: Words, positions: Words, out: Floats) -> None:
    lines = space[1]
    for game in range(len(observations)):
        seen = observations[game]
        _describe_position(seen, positions[game])
        _describe_lines(GRID ^ _bits(seen, _FILLED, 49), _bits(seen, _ODD_LINES, 14), lines)
        for line in range(14):
            out[game, line, lines[line]] = out[game, line, 16 + lines[14 + line]] = 1.0


ENCODER = Encoder(
    rows=_STOP_ROW + 1,
    position_rows=sum(_POSITION_SIZES),
    move_features=_OWN + _SHARED,
    position_features=_SHARED,
    items=(14, _LINE_FEATURES),
    space=(2, 28),
    move_kernel=_encode_moves,
    item_kernel=_encode_items,
    # Uniform play spends the whole reserve at once, and so never learns what keeping it is worth.
    rare_rows=range(_MOVE_AT[-2], _MOVE_AT[-1]),
)
