"""Adam, for the networks that kernels train. Their weights are one table, as in `network.table`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solitaire_agents.network.lanes import WIDTH, add_scaled, load, store
from solitaire_agents.network.table import aligned
from solitaire_envs.arrays import Floats
from solitaire_envs.compiled import kernel

_MEAN_RATE, _SQUARE_RATE = 0.1, 0.002  # 1 - beta, for each moment
_DAMPING = 0.01  # Adam would otherwise throw about the rows that are seldom met
_TINY = 1e-12  # keeps slow subnormal numbers away


@kernel
def ascend(
    table: Floats, parts: Floats, moments: Floats, rate: float, first: int, stop: int
) -> None:
    """Adam's step for some rows, on the sum of the gradient's `parts`, which it clears."""
    total, mean, square = parts[0], moments[0], moments[1]
    for row in range(first, stop):
        for part in range(1, len(parts)):
            more = load(parts[part], row)
            store(total, row, add_scaled(load(total, row), more, 1.0))
            store(parts[part], row, add_scaled(more, more, -1.0))
        for unit in range(WIDTH):
            slope, total[row, unit] = total[row, unit] + np.float32(_TINY), 0.0
            mean[row, unit] += np.float32(_MEAN_RATE) * (slope - mean[row, unit])
            square[row, unit] += np.float32(_SQUARE_RATE) * (slope * slope - square[row, unit])
            damped = np.sqrt(square[row, unit]) + np.float32(_DAMPING)
            table[row, unit] += np.float32(rate) * mean[row, unit] / damped


class Adam:
    """Climbs the sum of `gradients`, which has a table like `table` for each of `parts` threads."""

    def __init__(self, table: Floats, parts: int = 1) -> None:
        self._table, self.steps = table, 0
        self._moments = np.zeros((2, *table.shape), np.float32)
        shape = parts, *table.shape
        self.gradients = aligned(np.zeros(shape, np.float32)).reshape(shape)

    def step(self, rate: float, map_parts: Callable[..., Iterable[Any]] = map) -> None:
        """Follow the gradients, and clear them. A thread pool's `map` shares the rows out."""
        self.steps += 1
        rate *= (1 - (1 - _SQUARE_RATE) ** self.steps) ** 0.5 / (1 - (1 - _MEAN_RATE) ** self.steps)
        table, parts = self._table, len(self.gradients)
        edges = [len(table) * part // parts for part in range(parts + 1)]

        def ascend_rows(first: int, stop: int) -> None:
            ascend(table, self.gradients, self._moments, rate, first, stop)

        list(map_parts(ascend_rows, edges[:-1], edges[1:]))

    def state(self) -> dict[str, NDArray[Any]]:
        return {"adam.moments": self._moments.copy(), "adam.updates": np.array(float(self.steps))}

    def restore(self, arrays: dict[str, NDArray[Any]]) -> None:
        """Weights alone leave it as it is."""
        if "adam.moments" in arrays:
            self._moments[:], self.steps = arrays["adam.moments"], int(arrays["adam.updates"])
