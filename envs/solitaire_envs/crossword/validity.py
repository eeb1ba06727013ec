"""`state.check` as a kernel."""

from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count
from solitaire_envs.crossword.grid import CENTRE, COLUMN, GRID, line_cells
from solitaire_envs.crossword.state import (
    FACE_DOWN,
    FILLED,
    FULL_LINES,
    LEFTOVERS,
    ODD,
    ODD_LINES,
    RANKS,
    RESERVE,
    RESERVE_SIZE,
    SPACED,
    STOCK,
    STOCK_CARDS,
    STOCK_SIZE,
    SUITS,
)
from solitaire_envs.game import STATUS, WON
from solitaire_envs.game.validity import cards_in, differ


@inlined
def _shown_cards(state: Words) -> int:
    """The set of cards on the grid, or -1 if the sets of cells disagree."""
    cards = ranked = suited = odd = faults = 0
    for suit in range(4):
        faults |= suited & state[SUITS + suit]
        suited |= state[SUITS + suit]
    for rank in range(13):
        cells = state[RANKS + rank]
        faults |= ranked & cells
        ranked |= cells
        odd |= cells if rank < 10 and rank % 2 == 0 else 0
        for suit in range(4):
            cards |= int((cells & state[SUITS + suit]) != 0) << (4 * rank + suit)
    faults |= (ranked ^ suited) | (ranked & state[FACE_DOWN]) | (odd ^ state[ODD])
    faults |= ((ranked | state[FACE_DOWN]) ^ state[FILLED]) | (state[FILLED] & ~GRID)
    return -1 if faults or count(cards) != count(ranked) else cards


@inlined
def _lines_agree(state: Words) -> bool:
    odd = full = 0
    for line in range(14):
        cells = line_cells(line)
        odd |= (count(state[ODD] & cells) % 2) << line
        full |= int((state[FILLED] & cells) == cells) << line
    return bool(odd == state[ODD_LINES] and full == state[FULL_LINES])


@kernel
def is_valid(state: Words, blank: Words) -> bool:
    deck = 40 if state[RESERVE] else 52
    size, reserve, down = state[STOCK_SIZE], state[RESERVE_SIZE], state[FACE_DOWN]
    if differ(state, blank, RESERVE, STOCK_SIZE) or not (0 <= size < deck and 0 <= reserve <= 12):
        return False
    shown, stock = _shown_cards(state), cards_in(state, STOCK, 52, (1 << size) - 1)
    if (shown | stock) >> deck or shown & stock or stock != state[STOCK_CARDS]:
        return False
    full = state[FILLED] == GRID
    covered, covered_faces = deck - count(shown) - size, 52 - deck - reserve - count(down)
    if covered or covered_faces:
        if covered_faces < 0 or not (state[LEFTOVERS] and full):
            return False
    elif state[SPACED] and down & ((down >> 7) | ((down & ~COLUMN) >> 1)):
        return False
    return bool(
        count(stock) == size
        and ((state[FILLED] >> CENTRE) & 1) == 1
        and _lines_agree(state)
        and (state[STATUS] == WON) == (full and state[ODD_LINES] == 0)
    )
