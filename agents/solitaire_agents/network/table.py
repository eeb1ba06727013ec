"""The move network's weights as one table, which is how kernels read them.

The features' embeddings come first, then the rows named below, then a critic's if there is one.
A network is padded to whole blocks of 32: row `r` is `table[r * blocks : (r + 1) * blocks]`.
"""

from collections.abc import Mapping

import numpy as np

from solitaire_agents.network.lanes import WIDTH
from solitaire_envs.arrays import Floats

# Counted from the end of the embeddings. SECOND_LAYER has a row for each unit of the first.
FIRST_BIAS, SECOND_BIAS, FIRST_OUT, SECOND_OUT, SECOND_LAYER = range(5)

Arrays = Mapping[str, Floats]


def blocks_for(width: int) -> int:
    return -(-width // WIDTH)


def aligned(rows: Floats) -> Floats:
    """A copy in blocks that start on cache lines, which load faster."""
    space = np.empty(rows.size + 16, np.float32)
    skip = -space.ctypes.data % 64 // 4
    copy = space[skip : skip + rows.size].reshape(-1, WIDTH)
    copy[:] = rows.reshape(-1, WIDTH)
    return copy


def actor_rows(arrays: Arrays) -> Floats:
    """The padded rows of a weights file's actor."""
    width = len(arrays["actor.bias"])
    rows = np.vstack(
        [
            *(arrays[f"actor.{name}"] for name in ("embedding", "bias", "hidden.bias")),
            arrays["actor.out.weight"].reshape(2, width),
            arrays["actor.hidden.weight"].T,
        ]
    )
    return np.pad(rows.astype(np.float32), (0, -width % WIDTH))


def actor_arrays(rows: Floats, width: int) -> dict[str, Floats]:
    """The inverse of `actor_rows`."""
    end = len(rows) - SECOND_LAYER - rows.shape[1]
    embedding, named = rows[:end, :width], rows[end:, :width]
    return {
        "actor.embedding": embedding.copy(),
        "actor.bias": named[FIRST_BIAS].copy(),
        "actor.hidden.weight": named[SECOND_LAYER : SECOND_LAYER + width].T.copy(),
        "actor.hidden.bias": named[SECOND_BIAS].copy(),
        "actor.out.weight": named[FIRST_OUT : SECOND_OUT + 1].flatten()[None],
    }
