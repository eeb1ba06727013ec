"""What a player knows, and the legal moves."""

import numpy as np

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.cards import RANKS as RANK_NAMES
from solitaire_envs.cards import SUITS as SUIT_NAMES
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import spread
from solitaire_envs.crossword.grid import FROM_RESERVE, GRID, STOP, around, beside
from solitaire_envs.crossword.state import (
    FACE_DOWN,
    FILLED,
    LEFTOVERS,
    ODD,
    ODD_LINES,
    RESERVE,
    RESERVE_SIZE,
    SPACED,
    STOCK,
    STOCK_CARDS,
    STOCK_SIZE,
    Position,
)
from solitaire_envs.game import PLAYING, STATUS
from solitaire_envs.game.layout import Field, Layout

_PLANES = (
    "filled",
    "odd",
    "face_down",
    *(f"rank_{rank}" for rank in RANK_NAMES),
    *(f"suit_{suit}" for suit in SUIT_NAMES),
)
LAYOUT = Layout(
    Field("grid", (7, 7), planes=_PLANES),
    Field("top", (52,)),
    Field("unseen", (52,)),
    Field("odd_lines", (2, 7)),
    Field("reserve", (12,)),
    Field("rules", (3,)),
)
_TOP, _UNSEEN, _ODD_LINES = map(LAYOUT.offset, ("top", "unseen", "odd_lines"))


@inlined
def open_cells(state: Words) -> tuple[int, int]:
    """Where a stock card may go, and where a reserve card may."""
    filled, for_stock, for_reserve = state[FILLED], GRID, GRID
    if filled != GRID:
        for_stock = around(filled) & ~filled
        for_reserve ^= filled | (beside(state[FACE_DOWN]) if state[SPACED] else 0)
    playing = state[STATUS] == PLAYING and (filled != GRID or state[LEFTOVERS] != 0)
    for_stock = for_stock if playing and state[STOCK_SIZE] else 0
    return for_stock, for_reserve if playing and state[RESERVE_SIZE] else 0


@kernel
def observe(state: Words, out: Bytes, mask: Bools) -> bool:
    filled, stock, reserve = state[FILLED], state[STOCK_SIZE], state[RESERVE_SIZE]
    spread(filled, 49, out, 0)
    spread(state[ODD], 49, out, 49)
    for plane in range(STOCK - FACE_DOWN):
        spread(state[FACE_DOWN + plane], 49, out, 49 * (2 + plane))
    top = 1 << state[STOCK + stock - 1] if stock else 0
    spread(top, 52, out, _TOP)
    spread(state[STOCK_CARDS] ^ top, 52, out, _UNSEEN)
    rules = state[RESERVE] | (state[SPACED] << 1) | (state[LEFTOVERS] << 2)
    spread(state[ODD_LINES] | (((1 << reserve) - 1) << 14) | (rules << 26), 29, out, _ODD_LINES)

    for_stock, for_reserve = open_cells(state)
    stuck = (for_stock | for_reserve) == 0
    spread(for_stock, 49, mask, 0)
    spread(for_reserve, 49, mask, FROM_RESERVE)
    mask[STOP] = stuck or filled == GRID
    return bool(stuck)


def position_of(observation: Bytes, rng: np.random.Generator) -> Position:
    """The position that an observation shows, with the stock below its top card shuffled."""
    views = LAYOUT.views(observation)
    grid = views["grid"].reshape(49, -1)
    cards = 4 * grid[:, 3:16].argmax(axis=1) + grid[:, 16:].argmax(axis=1)
    return Position(
        {int(cell): int(cards[cell]) for cell in np.flatnonzero(grid[:, 0] > grid[:, 2])},
        set(np.flatnonzero(grid[:, 2]).tolist()),
        np.flatnonzero(views["top"])[:1].tolist()
        + rng.permutation(np.flatnonzero(views["unseen"])[:50]).tolist(),
        int(views["reserve"].sum()),
    )
