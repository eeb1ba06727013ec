"""The set of positions that a search has visited: an exact hash table, with open addressing.

A table's length is a power of two, and 0 marks a free slot. A key of one word is kept in the table
itself, which saves a look at memory. Longer keys stay in the rows of the search's own array, and
the table holds each one's row beside a part of its hash.
"""

import numpy as np

from solitaire_agents.engine.simulator import digest
from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.compiled.bits import highest

TABLE_BYTES_A_ROW = 32
"""The most that `table_of_rows` takes for each row."""
_ROW, _IN_USE = (1 << 32) - 1, 1 << 62
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@inlined
def add_row(table: Words, rows: Words, key_size: int, row: int) -> bool:
    """Add the key with which `rows[row]` starts, and say whether it is new."""
    hashed, last = digest(rows[row], key_size, 1), len(table) - 1
    mark, slot = (hashed & ~_ROW) | _IN_USE, (hashed >> 32) & last
    while table[slot]:
        if (table[slot] & ~_ROW) == mark:
            other, differences = table[slot] & _ROW, 0
            for word in range(key_size):
                differences |= rows[other, word] ^ rows[row, word]
            if not differences:
                return False
        slot = (slot + 1) & last
    table[slot] = mark | row
    return True


@kernel
def _add_rows(table: Words, rows: Words, key_size: int, first: int, stop: int) -> None:
    for row in range(first, stop):
        add_row(table, rows, key_size, row)


def table_of_rows(rows: Words, key_size: int, first: int, stop: int) -> Words:
    """A table with room for all of `rows`, which holds those from `first` up to `stop`."""
    table = np.zeros(1 << (2 * len(rows) - 1).bit_length(), np.int64)
    _add_rows(table, rows, key_size, first, stop)
    return table


@inlined
def find_word(table: Words, key: int) -> int:
    """The row of `table` that starts with `key`, or is free for it. Its other word is a value."""
    slot = np.int64((np.uint64(key) * _MULTIPLIER) >> np.uint64(64 - highest(len(table))))
    while table[slot, 0] != 0 and table[slot, 0] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot  # type: ignore[return-value]


@kernel
def move_words(old: Words, new: Words) -> None:
    """Put the keys and values of one table into a larger one."""
    for row in range(len(old)):
        if old[row, 0]:
            slot = find_word(new, old[row, 0])
            new[slot, 0], new[slot, 1] = old[row, 0], old[row, 1]
