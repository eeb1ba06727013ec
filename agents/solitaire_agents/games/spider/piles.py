"""Columns as the search sees them, with every face-down card unknown.

A *pile* is a run of one suit on top of another pile. Piles 0 to 5 are that many face-down cards
and nothing else. The same columns recur all through a search, so each is stored once, with its
share of the evaluation, and a position is ten piles' numbers.
"""

from typing import NamedTuple

import numpy as np

from solitaire_envs.arrays import Floats, Words
from solitaire_envs.compiled import inlined

# A pile's words. The last three say what it offers to other columns, and what it wants from them.
UNDER, HEAD, LENGTH, TOP, COUNTS, OFFERS, WANTS, RANK_SETS = range(8)
PILE_WORDS = 8
EMPTY, BARE_PILES, NO_CARD = 0, 6, 127
# The bytes of COUNTS, which add up over a position's piles.
EMPTIES, FACE_DOWN, RUNS, TURNING = 0, 8, 16, 24
# The 16-bit sets in RANK_SETS: the top card's rank, and the ranks that would take the cards in
# order on top, and then the run beneath those.
TOP_RANK, FIRST_WANT, SECOND_WANT = 0, 16, 32

# The words of `PileCache.facts`, which hold for a whole search.
PILES, MOST_PILES, ROWS_LEFT, RELAXED, UNSEEN_OF_RANK = range(5)
MISSING_OF_SUIT = UNSEEN_OF_RANK + 13
FACTS = MISSING_OF_SUIT + 4
MOST_ROWS = 512


class PileCache(NamedTuple):
    weights: Floats
    piles: Words
    shares: Floats
    """The sum of each pile's rows of `weights`."""
    slots: Words
    """A hash table of piles."""
    facts: Words
    rows: Words
    """Working space."""


def new_cache(weights: Floats, piles: int) -> PileCache:
    facts = np.zeros(FACTS, np.int64)
    facts[MOST_PILES] = piles
    return PileCache(
        weights,
        np.zeros((piles, PILE_WORDS), np.int64),
        aligned_rows(piles, weights.shape[1]),
        np.zeros(2 << (piles - 1).bit_length(), np.int64),
        facts,
        np.zeros(MOST_ROWS, np.int64),
    )


def aligned_rows(rows: int, width: int) -> Floats:
    """Zeros whose rows start on cache lines."""
    spare = np.zeros(rows * width + 16, np.float32)
    skip = -spare.ctypes.data % 64 // 4
    return spare[skip : skip + rows * width].reshape(rows, width)


@inlined
def fits(piles: Words, pile: int) -> bool:
    """Whether a pile's run lies on a face-up card one rank higher."""
    return bool(piles[piles[pile, UNDER], TOP] >> 2 == (piles[pile, HEAD] >> 2) + 1)


@inlined
def sequence_base(piles: Words, pile: int) -> int:
    """The pile whose run heads the cards that are in order on top of `pile`."""
    while fits(piles, pile):
        pile = piles[pile, UNDER]
    return pile


@inlined
def summarise(piles: Words, pile: int) -> None:
    """Fill in the rest of a pile from its first three words."""
    under, head = piles[pile, UNDER], piles[pile, HEAD]
    top = head - 4 * (piles[pile, LENGTH] - 1)
    piles[pile, TOP], piles[pile, OFFERS], piles[pile, WANTS] = top, 1 << top, 16 << head
    piles[pile, COUNTS] = (piles[under, COUNTS] & (0xFFFF << FACE_DOWN)) + (1 << RUNS)
    base = sequence_base(piles, pile)
    ranks = (1 << (top >> 2)) | (2 << (FIRST_WANT + (piles[base, HEAD] >> 2)))
    if piles[base, UNDER] >= BARE_PILES:
        ranks |= 2 << (SECOND_WANT + (piles[piles[base, UNDER], HEAD] >> 2))
    piles[pile, RANK_SETS] = ranks


@inlined
def summarise_bare(piles: Words, pile: int) -> None:
    piles[pile, TOP] = NO_CARD
    piles[pile, COUNTS] = (pile << FACE_DOWN) | (1 << (TURNING if pile else EMPTIES))
