"""Summing rows of an embedding table, and the gradient of that. Tables are in blocks of 32."""

from solitaire_agents.network.lanes import add_scaled, load, store
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.compiled import kernel


@kernel
def gather(table: Floats, blocks: int, rows: Words, sums: Floats) -> None:
    for bag in range(len(rows)):
        for block in range(blocks):
            total = load(sums, bag * blocks + block)
            for row in rows[bag]:
                total = add_scaled(total, load(table, row * blocks + block), 1.0)
            store(sums, bag * blocks + block, total)


@kernel
def scatter(table: Floats, blocks: int, rows: Words, slopes: Floats) -> None:
    for bag in range(len(rows)):
        for block in range(blocks):
            slope = load(slopes, bag * blocks + block)
            for row in rows[bag]:
                at = row * blocks + block
                store(table, at, add_scaled(load(table, at), slope, 1.0))
