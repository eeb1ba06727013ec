"""Room on a kernel's stack for an output that nobody wants."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from solitaire_envs.arrays import Bytes

_BYTES = types.uint8[::1]


def unread_bytes(size: int) -> Callable[[], Bytes]:
    """A function for kernels that gives `size` bytes. LLVM drops writes that are never read."""

    def typer(context: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            array, word = context.make_array(_BYTES)(context, builder), ir.IntType(64)
            data = cgutils.alloca_once(builder, ir.IntType(8), size)
            populate_array(array, data, [word(size)], [word(1)], word(1), None)
            return array._getvalue()

        return _BYTES(), emit

    compiled: Any = intrinsic(typer)
    return partial(np.empty, size, np.uint8) if vars(config)["DISABLE_JIT"] else compiled
