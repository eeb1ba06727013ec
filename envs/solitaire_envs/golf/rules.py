"""Dealing, moving and scoring."""

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.golf.actions import DRAW
from solitaire_envs.golf.state import (
    COLUMNS,
    HEIGHTS,
    QUEENS_ON_KINGS,
    STOCK,
    STOCK_SIZE,
    WASTE,
    WASTE_TOP,
    WRAP,
)

DECK = (1 << 52) - 1
ACE, KING = 0, 12


@inlined
def ranks_onto(state: Words, rank: int) -> int:
    """The set of ranks that may be played onto a waste card of `rank`."""
    if rank == KING and not state[QUEENS_ON_KINGS]:
        return 0
    ranks = ((0b101 << rank) >> 1) & 0x1FFF
    if state[WRAP]:
        ranks |= (int(rank == ACE) << KING) | (int(rank == KING) << ACE)
    return ranks


@inlined
def top_card(state: Words, column: int) -> int:
    """Meaningless for an empty column."""
    return int(state[COLUMNS + 5 * column + state[HEIGHTS + column] - 1] & 63)


@inlined
def playable(state: Words) -> int:
    """The set of cards that can go onto the waste now."""
    ranks, cards = ranks_onto(state, state[WASTE_TOP] >> 2), 0
    for column in range(7):
        card = top_card(state, column)
        cards |= ((ranks >> (card >> 2)) & int(state[HEIGHTS + column] > 0)) << card
    return cards


@inlined
def legal_actions(state: Words, cards: int) -> int:
    """The set of moves, given the playable `cards`."""
    return cards | (int(state[STOCK_SIZE] > 0) << DRAW) if state[STATUS] == PLAYING else 0


@inlined
def cards_left(state: Words) -> int:
    """How many cards the columns hold."""
    cards = 0
    for column in range(7):
        cards += state[HEIGHTS + column]
    return cards


@kernel
def start(state: Words, deck: Bytes) -> None:
    for place in range(35):
        state[COLUMNS + place] = deck[place]
    for column in range(7):
        state[HEIGHTS + column] = 5
    for place in range(16):
        state[STOCK + place] = deck[51 - place]
    state[STATUS], state[STOCK_SIZE], state[WASTE_TOP] = PLAYING, 16, deck[35]
    state[WASTE] = 1 << int(state[WASTE_TOP])


@kernel
def play(state: Words, action: int) -> None:
    if action != DRAW:
        source = 0
        for column in range(7):
            found = (top_card(state, column) == action) & (state[HEIGHTS + column] > 0)
            source = column if found else source
        state[HEIGHTS + source] -= 1
        at = COLUMNS + 5 * source + state[HEIGHTS + source]
    elif state[STOCK_SIZE]:
        state[STOCK_SIZE] -= 1
        at = STOCK + state[STOCK_SIZE]
    else:
        return  # the action only ends a game that has no move
    state[WASTE_TOP], state[at] = state[at], 0
    state[WASTE] |= 1 << state[WASTE_TOP]
    if cards_left(state) == 0:
        state[STATUS] = WON


@kernel
def score(state: Words, index: int) -> float:
    return (35 - cards_left(state)) / 35
