"""Fresh arrays for a step's outputs, in memory that nobody holds any more.

An allocator hands large blocks back to the system, and touching new pages then takes a third of a
large batch's step.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_MOST_KEPT = 4


def _holders(blocks: list[NDArray[Any]], index: int) -> int:
    return sys.getrefcount(blocks[index])


_UNUSED = _holders([np.empty(1)], 0)


class Outputs:
    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._shape, self._dtype = shape, dtype
        self._blocks: list[NDArray[Any]] = []

    def take(self) -> NDArray[Any]:
        """A view of a block. Any view of that, or tensor over it, also refers to the block."""
        for index in range(len(self._blocks)):
            if _holders(self._blocks, index) == _UNUSED:
                return self._blocks[index].view()
        self._blocks = [*self._blocks[1 - _MOST_KEPT :], np.empty(self._shape, self._dtype)]
        return self._blocks[-1].view()
