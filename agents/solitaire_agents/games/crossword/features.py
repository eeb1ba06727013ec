"""Crossword as the move network reads it. Shipped weights depend on every detail here."""

from solitaire_agents.engine.features import Features, FeatureSizes, Items
from solitaire_envs.arrays import Bytes, Floats, Words
from solitaire_envs.compiled import kernel
from solitaire_envs.compiled.bits import count, gather, lowest
from solitaire_envs.crossword import STOP, Crossword
from solitaire_envs.crossword.grid import (
    CENTRE,
    FROM_RESERVE,
    GRID,
    ROW,
    around,
    beside,
    line_cells,
)
from solitaire_envs.crossword.state import (
    FACE_DOWN,
    FILLED,
    ODD,
    ODD_LINES,
    RESERVE_SIZE,
    STOCK,
    STOCK_CARDS,
    STOCK_SIZE,
)

_FILLED, _ODD, _FACE_DOWN, _TOP, _UNSEEN, _ODD_LINES, _RESERVE = map(
    Crossword.layout.offset,
    ("grid.filled", "grid.odd", "grid.face_down", "top", "unseen", "odd_lines", "reserve"),
)
_ODD_CARDS = sum(0xF << (4 * rank) for rank in range(0, 10, 2))
_KINDS = 8
_CROSSINGS, _STOCKS, _SPACE = 14, 28, 31  # the working space starts with a word for each line

_POSITION = FeatureSizes()
_ODD_LEFT = _POSITION.add(21)
_EVEN_LEFT = _POSITION.add(33)
_RESERVE_LEFT = _POSITION.add(13)
_CELLS_FILLED = _POSITION.add(50)
_LINES_TO_MEND = _POSITION.add(8 * 8)

_MOVE = FeatureSizes()
_CELL = _MOVE.add(49 * 2)
_ITS_LINES = _MOVE.add(16 * 16)
_LINES_CROSSED = _MOVE.add(12 * 12)
_NEIGHBOURS = _MOVE.add(5 * 2 * 2)
_CARDS_LEFT = _MOVE.add(21, 33, 13)  # the position's first three again


@kernel
def _skim(state: Words, space: Words, seen: Bytes) -> bool:
    """The stock becomes its top card alone, beside the set of all its cards."""
    state[FILLED], state[ODD] = gather(seen, _FILLED, 49), gather(seen, _ODD, 49)
    state[FACE_DOWN], state[ODD_LINES] = gather(seen, _FACE_DOWN, 49), gather(seen, _ODD_LINES, 14)
    top, state[RESERVE_SIZE] = gather(seen, _TOP, 52), count(gather(seen, _RESERVE, 12))
    state[STOCK_CARDS] = gather(seen, _UNSEEN, 52) | top
    state[STOCK_SIZE], state[STOCK] = top != 0, lowest(top) & 63
    return True


@kernel
def _describe_position(state: Words, space: Words, out: Words) -> None:
    stock, odd_lines, empty = state[STOCK_CARDS], state[ODD_LINES], GRID ^ state[FILLED]
    out[_ODD_LEFT], out[_EVEN_LEFT] = count(stock & _ODD_CARDS), count(stock & ~_ODD_CARDS)
    out[_RESERVE_LEFT], out[_CELLS_FILLED] = state[RESERVE_SIZE], count(state[FILLED])
    out[_LINES_TO_MEND] = count(odd_lines & ROW) * 8 + count(odd_lines >> 7)
    for feature in range(3):
        space[_STOCKS + feature] = out[_ODD_LEFT + feature]
    # For each line, its parity and empty cells; then the same pooled over the lines it crosses.
    for side in range(2):
        in_odd = in_tight = 0
        for line in range(7 - 7 * side, 14 - 7 * side):
            in_odd |= line_cells(line) if (odd_lines >> line) & 1 else 0
            in_tight |= line_cells(line) if count(empty & line_cells(line)) <= 2 else 0
        for line in range(7 * side, 7 * side + 7):
            gaps = empty & line_cells(line)
            space[line] = ((odd_lines >> line) & 1) * 8 + count(gaps)
            odd, tight = count(gaps & in_odd), count(gaps & in_tight)
            space[_CROSSINGS + line] = min(3, odd) * 3 + min(2, tight)


@kernel
def _describe_move(state: Words, space: Words, action: int, out: Words) -> int:
    cell, empty, odd = action % 49, GRID ^ state[FILLED], state[ODD]
    across, down, bit = cell // 7, 7 + cell % 7, 1 << cell
    spaced = empty & ~beside(state[FACE_DOWN])
    out[_CELL] = cell * 2 + ((odd >> CENTRE) & 1)
    out[_ITS_LINES] = space[across] * 16 + space[down]
    out[_LINES_CROSSED] = space[_CROSSINGS + across] * 12 + space[_CROSSINGS + down]
    nearby = min(4, count(beside(bit) & spaced & ~bit))
    is_spaced, touches = (spaced & bit) != 0, (around(state[FILLED]) & bit) != 0
    out[_NEIGHBOURS] = (nearby * 2 + is_spaced) * 2 + touches
    for feature in range(3):
        out[_CARDS_LEFT + feature] = space[_STOCKS + feature]
    # A reserve, even or odd card; the same on a full grid, where covering an odd card is apart.
    size, kind = state[STOCK_SIZE], 0
    if action < FROM_RESERVE:
        kind = 1 + ((_ODD_CARDS >> (state[STOCK + size - 1] & 63)) & 1) if size else 1
    if not empty:
        kind = 6 + (kind == 2) if odd & bit else 3 + kind
    return _KINDS if action == STOP else int(kind)


@kernel
def _describe_lines(state: Words, space: Words, out: Floats) -> None:
    for line in range(14):
        out[line, space[line]] = out[line, 16 + space[_CROSSINGS + line]] = 1.0


_FIRST_KIND_END = sum(_POSITION) + sum(_MOVE)

FEATURES = Features(
    version=1,
    position_sizes=tuple(_POSITION),
    move_sizes=tuple(_MOVE),
    describe_position=_describe_position,
    describe_move=_describe_move,
    kinds=_KINDS,
    space=_SPACE,
    items=Items((14, 16 + 12), _describe_lines),
    featureless_kind=True,
    # Uniform play spends the whole reserve at once, and so never learns what keeping it is worth.
    rare_rows=range(_FIRST_KIND_END - _MOVE[-1], _FIRST_KIND_END),
    skim=_skim,
)
