"""Room for a deck, or the like, on a kernel's own stack, since kernels may not allocate."""

from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

MOST_CARDS = 1024
_BYTES = types.uint8[::1]


def _typer(context: Any, size: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, one = context.make_array(_BYTES)(context, builder), ir.IntType(64)(1)
        data = cgutils.alloca_once(builder, ir.IntType(8), MOST_CARDS)
        populate_array(array, data, [args[0]], [one], one, None)
        return array._getvalue()

    return _BYTES(types.int64), emit


scratch_bytes: Any = (
    partial(np.empty, dtype=np.uint8) if vars(config)["DISABLE_JIT"] else intrinsic(_typer)
)
"""(size): up to MOST_CARDS bytes, which last until the calling kernel returns."""
