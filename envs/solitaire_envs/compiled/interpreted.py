"""Kernels under `NUMBA_DISABLE_JIT=1`, where they must still play the same games.

Compiled arithmetic widens small integers to 64 bits, and wraps silently. NumPy's does neither:
`1 << np.uint8(40)` is 0.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np


class _Widening(np.ndarray[Any, Any]):
    def __getitem__(self, index: Any) -> Any:
        value = super().__getitem__(index)
        return np.int64(value) if isinstance(value, np.integer) and value.itemsize < 8 else value

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(value, np.integer):
            value = value.astype(self.dtype)
        super().__setitem__(index, value)


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` with the arithmetic, and the plain results, that it would have if compiled."""

    @functools.wraps(function)
    def run(*arguments: Any, **named: Any) -> Any:
        if any(isinstance(argument, _Widening) for argument in arguments):
            # Called by another kernel, whose scratch bytes may be among the arguments.
            return function(*map(_widening, arguments), **named)
        with np.errstate(all="ignore"):
            return _plain(function(*map(_widening, arguments), **named))

    return run


def _widening(value: Any) -> Any:
    return value.view(_Widening) if type(value) is np.ndarray else value


def _plain(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value
