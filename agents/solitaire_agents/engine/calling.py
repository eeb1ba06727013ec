"""Calling a kernel by its address.

Numba compiles a callee again inside each of its callers. By address, a game's kernels compile once,
and so do the search, the solver and the learner, for all games together.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.extending import is_jitted

from solitaire_envs.compiled.instructions import compile_as

Address = Any
"""An integer; or, with compilation switched off, the function itself."""

WORD, WORDS, BYTES, BOOLS = types.int64, types.int64[::1], types.uint8[::1], types.boolean[::1]
FLOATS_2D = types.float32[:, ::1]


def address_of(kernel: Callable[..., Any], *arguments: Any) -> Address:
    """Compile `kernel` for arguments of these types, which every call must then match.

    It must give a word, a bool, a float or nothing.
    """
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return kernel
    if not is_jitted(kernel):
        raise TypeError(f"{kernel!r:.60} must be decorated with solitaire_envs.compiled.kernel")
    dispatcher: Any = kernel
    dispatcher.compile(arguments)
    compiled = dispatcher.overloads[arguments]
    if isinstance(compiled.signature.return_type, types.BaseTuple | types.Array):
        raise TypeError(f"kernel {dispatcher.__name__} must give one number, or nothing")
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


def call(address: Address, *arguments: Any) -> int:
    """Call a kernel that gives a word, a bool or nothing."""
    return int(address(*arguments) or 0)


def call_float(address: Address, *arguments: Any) -> float:
    return float(address(*arguments))


def _compile_as(function: Callable[..., Any], result: Any) -> None:
    def typer(context: Any, address: Any, *given: Any) -> Any:
        arguments = types.StarArgTuple([types.unliteral(kind) for kind in given])
        kinds = [WORD if isinstance(kind, types.Integer) else kind for kind in arguments]

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            convention = context.call_conv
            pointer = convention.get_function_type(result, kinds).as_pointer()
            typed = zip(cgutils.unpack_tuple(builder, args[1]), arguments, kinds, strict=True)
            values = [context.cast(builder, *argument) for argument in typed]
            status, value = convention.call_function(
                builder, builder.inttoptr(args[0], pointer), result, kinds, values
            )
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return value

        return result(WORD, arguments), emit

    compile_as(function, typer)


_compile_as(call, WORD)
_compile_as(call_float, types.float64)
