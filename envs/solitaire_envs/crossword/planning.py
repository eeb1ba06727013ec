"""The kernels that planners use in place of observations."""

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, gather, lowest
from solitaire_envs.crossword.grid import CENTRE, FROM_RESERVE, GRID, STOP, line_cells
from solitaire_envs.crossword.observation import LAYOUT, open_cells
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
from solitaire_envs.deals.shuffling import splitmix
from solitaire_envs.game import PLAYING, STATUS, WON, Planning

_TOP, _UNSEEN, _RESERVE = map(LAYOUT.offset, ("top", "unseen", "reserve"))


@kernel
def legal(state: Words, actions: Words) -> int:
    for_stock, for_reserve = open_cells(state)
    total = 0
    for first, cells in ((0, for_stock), (FROM_RESERVE, for_reserve)):
        while cells:
            actions[total] = first + lowest(cells)
            cells &= cells - 1
            total += 1
    actions[total] = STOP
    return total + int(total > 0 and state[FILLED] == GRID)


@kernel
def key(state: Words, out: Words) -> None:
    """Only parities count, and the cells of odd cards only if they can be covered."""
    out[0] = state[FILLED] | (state[ODD_LINES] << 49)
    out[1] = (
        (state[FACE_DOWN] * state[SPACED]) | (state[STOCK_SIZE] << 49) | (state[RESERVE_SIZE] << 56)
    )
    out[2] = state[ODD] * state[LEFTOVERS]


@inlined
def _unpack_grid(observation: Bytes, state: Words) -> int:
    """Gives the set of the cards that show, or -1."""
    for plane in range(STOCK - FACE_DOWN):
        state[FACE_DOWN + plane] = gather(observation, 49 * (2 + plane), 49)
    cards = cells = ranked = suited = state[ODD] = 0
    for rank in range(13):
        ranked += count(state[RANKS + rank])
        state[ODD] |= state[RANKS + rank] if rank < 10 and rank % 2 == 0 else 0
        for suit in range(4):
            here = state[RANKS + rank] & state[SUITS + suit]
            cards, cells = cards | (int(here != 0) << (4 * rank + suit)), cells | here
    for suit in range(4):
        suited += count(state[SUITS + suit])
    state[FILLED] = cells | state[FACE_DOWN]
    sound = count(cards) == count(cells) == ranked == suited and not cells & state[FACE_DOWN]
    return cards if sound else -1


@kernel
def unpack(observation: Bytes, state: Words) -> bool:
    shown, top = _unpack_grid(observation, state), gather(observation, _TOP, 52)
    below, deck = gather(observation, _UNSEEN, 52), 40 if state[RESERVE] else 52
    if shown < 0 or count(top) > 1 or (below and not top) or (shown | top) & below or shown & top:
        return False
    stock = state[STOCK_CARDS] = top | below
    size = state[STOCK_SIZE] = count(stock)
    for place in range(size):
        state[STOCK + place] = lowest(below if below else top)
        below &= below - 1
    state[RESERVE_SIZE] = count(gather(observation, _RESERVE, 12))
    for line in range(14):
        state[ODD_LINES] |= (count(state[ODD] & line_cells(line)) & 1) << line
        state[FULL_LINES] |= int(not line_cells(line) & ~state[FILLED]) << line
    full = state[FILLED] == GRID
    state[STATUS] = WON if full and not state[ODD_LINES] else PLAYING
    covered = deck - count(shown | stock)
    covered_faces = 52 - deck - state[RESERVE_SIZE] - count(state[FACE_DOWN])
    if (covered or covered_faces) and (covered_faces < 0 or not (full and state[LEFTOVERS])):
        return False
    return bool(not (shown | stock) >> deck and (state[FILLED] >> CENTRE) & 1)


@kernel
def unseen(state: Words) -> int:
    return max(0, int(state[STOCK_SIZE]) - 1)


@kernel
def resample(state: Words, seed: int) -> None:
    for place in range(unseen(state) - 1, 0, -1):
        here, other = STOCK + place, STOCK + splitmix(seed, place, place + 1)
        state[here], state[other] = state[other], state[here]


PLANNING = Planning(legal, key, 3, unpack, resample, unseen)
