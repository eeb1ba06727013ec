"""What taking a column apart from its top would cost in room, and bring home.

It is a rough count, made card by card without playing: each card goes home or onto another column
if it can, and takes a place of room otherwise.
"""

import numpy as np

from solitaire_envs.arrays import Words
from solitaire_envs.card_sets import children, next_up, parents
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import count, lowest
from solitaire_envs.freecell.state import BENEATH, CELLS, COLUMNS, FOUNDATION, TOPS

GAIN, PLACED, HOME, EMPTIES, DIG_SIZE = range(5)
NO_GAIN = -3


@inlined
def _settle(held: int, tops: int, home: int) -> tuple[int, int, int]:
    """Send the cards that wait in cells home, or onto `tops`, for as long as any can go."""
    while held & (next_up(home) | children(tops)):
        card = 1 << lowest(held & (next_up(home) | children(tops)))
        held ^= card
        if card & next_up(home):
            home |= card
        else:
            seats = parents(card) & tops
            tops ^= (seats & -seats) | card
    return held, tops, home


@kernel
def dig(state: Words, column: int, room: int, out: Words) -> None:
    """The best stop on the way down, within `room`: its gain in room, the cards that found a
    place, and those that went home. Also whether the column can be emptied at no loss."""
    cards, values = state[COLUMNS + column], state.view(np.uint8)
    card, home = lowest(cards & state[TOPS]), state[FOUNDATION]
    held, tops, waiting = state[CELLS], state[TOPS] & ~cards, count(state[CELLS])
    best, placed = -99, 0
    out[GAIN], out[PLACED], out[HOME], out[EMPTIES] = NO_GAIN, 0, 0, 0
    while cards:
        cards ^= 1 << card
        held, tops, home = _settle(held | (1 << card), tops, home)
        if count(held) - waiting > room:
            return
        placed, card = placed + 1, int(values[BENEATH + card]) - 1
        left, _, reached = _settle(held, tops | (1 << card if cards else 0), home)
        gain, homes = waiting - count(left) + (cards == 0), count(reached ^ state[FOUNDATION])
        merit = 4 * gain + 2 * homes + placed
        if merit > best and gain > NO_GAIN:
            best, out[GAIN], out[PLACED], out[HOME] = merit, gain, placed, homes
        out[EMPTIES] = cards == 0 and gain >= 0
