"""Arrays on a kernel's own stack, since kernels may not allocate. They last until it returns."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from solitaire_envs.arrays import Bytes
from solitaire_envs.compiled.instructions import compile_as

MOST_CARDS = 1024
_BYTES, _WORD = types.uint8[::1], ir.IntType(64)


def _on_the_stack(context: Any, builder: Any, size: Any, room: int) -> Any:
    array = context.make_array(_BYTES)(context, builder)
    data = cgutils.alloca_once(builder, ir.IntType(8), room)
    populate_array(array, data, [size], [_WORD(1)], _WORD(1), None)
    return array._getvalue()


def scratch_bytes(size: int) -> Bytes:
    """Room for a deck or the like, of up to MOST_CARDS bytes."""
    return np.empty(size, np.uint8)


def _type_scratch(context: Any, size: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _on_the_stack(context, builder, args[0], MOST_CARDS)

    return _BYTES(types.int64), emit


compile_as(scratch_bytes, _type_scratch)


def unread_bytes(size: int) -> Callable[[], Bytes]:
    """A function that gives room for an unwanted output. LLVM drops writes that are never read."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _on_the_stack(context, builder, _WORD(size), size)

    return compile_as(lambda: np.empty(size, np.uint8), lambda context: (_BYTES(), emit))
