"""Room for a deck on a kernel's own stack, since kernels may not allocate."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from solitaire_envs.arrays import Bytes
from solitaire_envs.compiled import INLINE_OVERLOAD

MOST_CARDS = 1024
_BYTES = types.uint8[::1]


def scratch_bytes(size: int) -> Bytes:
    """Up to MOST_CARDS bytes, which last until the calling kernel returns."""
    return np.empty(size, np.uint8)


def _typer(context: Any, size: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, one = context.make_array(_BYTES)(context, builder), ir.IntType(64)(1)
        data = cgutils.alloca_once(builder, ir.IntType(8), MOST_CARDS)
        context.populate_array(array, data, [args[0]], [one], one, None)
        return array._getvalue()

    return _BYTES(types.int64), emit


_instruction: Any = intrinsic(_typer)
overload(scratch_bytes, inline="always", jit_options=INLINE_OVERLOAD)(
    lambda size: lambda size: _instruction(size)
)
