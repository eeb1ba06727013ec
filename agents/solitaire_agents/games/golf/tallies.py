"""Counts of cards by rank, four bits to a rank, and what they prove.

Every card in a column needs a *leader*: a card of a neighbouring rank that tops the waste just
before it. No card leads twice.
"""

from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.golf.actions import DRAW
from solitaire_envs.golf.rules import DECK
from solitaire_envs.golf.state import (
    QUEENS_ON_KINGS,
    STOCK,
    STOCK_SIZE,
    WASTE,
    WASTE_TOP,
    WRAP,
)

_ONE_EACH = DECK // 15


@inlined
def one(card: int) -> int:
    """The tally of a single card."""
    return 1 << (card & 60)


@inlined
def tally(cards: int) -> int:
    pairs = cards - ((cards >> 1) & (5 * _ONE_EACH))
    return (pairs & (3 * _ONE_EACH)) + ((pairs >> 2) & (3 * _ONE_EACH))


@inlined
def at_rank(counts: int, rank: int) -> int:
    return (counts >> (4 * rank)) & 15


@inlined
def stock_cards(state: Words) -> int:
    """The set of the stock's cards, which a player knows by elimination."""
    cards = 0
    for place in range(state[STOCK_SIZE]):
        cards |= 1 << state[STOCK + place]
    return cards


@inlined
def leading(state: Words, cards: int) -> int:
    """A set or a tally, without the kings if nothing goes onto them."""
    return cards if state[QUEENS_ON_KINGS] else cards & (DECK >> 4)


@inlined
def beside(state: Words, counts: int) -> int:
    """For each rank, the sum of its neighbours' counts."""
    around = (counts >> 48) + ((counts & 15) << 48) if state[WRAP] else 0
    return ((counts << 4) & DECK) + (counts >> 4) + around


@inlined
def stranded(state: Words, columns: int, others: int) -> int:
    """How many of the columns' cards must go without a leader, among these two tallies.

    On a line of ranks, the greedy matching is the best. With `wrap` this is a lower bound.
    """
    leaders = leading(state, columns + others)
    below, here, total = at_rank(leaders, 12) * state[WRAP], at_rank(leaders, 0), 0
    leaders |= (here * state[WRAP]) << 52
    for rank in range(13):
        wanted = max(at_rank(columns, rank) - below, 0)
        above = at_rank(leaders, rank + 1)
        total += max(wanted - above, 0)
        below, here = here, max(above - wanted, 0)
    return total


@kernel
def solver_moves(state: Words, actions: Words, total: int) -> int:
    """No move once a card is stranded. Plays already come before the draw."""
    stock = stock_cards(state)
    columns = tally(DECK ^ state[WASTE] ^ stock)
    if stranded(state, columns, tally(stock) + one(state[WASTE_TOP])):
        return 0
    needs_top = actions[total - 1] == DRAW and stranded(state, columns, tally(stock)) > 0
    return total - int(needs_top)
