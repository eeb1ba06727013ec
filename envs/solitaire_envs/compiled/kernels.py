"""`kernel`: Numba compilation with a disk cache that cannot go stale.

Numba checks a cached function against its own file alone, so it keeps old code after a callee or
a constant in another file changes. Here the cache entry's name carries a digest of everything that
the kernel can reach.
"""

import builtins
import functools
import types
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted, overload

from solitaire_envs.compiled.cache import KernelCache
from solitaire_envs.compiled.fingerprints import UndigestedError, fingerprint, global_names
from solitaire_envs.compiled.interpreted import interpreted

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,  # kernels never allocate, so counting references would be pure cost
    "error_model": "numpy",
    "no_cfunc_wrapper": True,  # no kernel is passed as a value, and a wrapper takes time to compile
}
# For Numba's `overload`: merge the function into the kernels that call it.
INLINE_OVERLOAD: Any = {"forceinline": True, "_nrt": False}


def kernel(function: F) -> F:
    """Compile `function` on its first call. It trusts its arguments and may not allocate arrays.

    The kernels and constants that it uses must be defined before it.
    """
    return _compile(function, cache=True)


def inlined(function: F) -> F:
    """A small kernel that is always merged into its callers.

    They get it as an overload, which compiles sooner: it needs no wrapper for Python, and is not
    compiled again for each constant that it is given.
    """
    alone: Any = _compile(function, cache=False)
    if not is_jitted(alone):
        return cast(F, alone)

    @functools.wraps(function)
    def merged(*arguments: Any) -> Any:
        return alone(*arguments)

    vars(merged).update(kernel=alone, py_func=function)
    merged.__qualname__ = function.__name__
    options = _OPTIONS | INLINE_OVERLOAD
    overload(merged, strict=False, jit_options=options)(
        functools.wraps(function)(lambda *_, **__: function)
    )
    return cast(F, merged)


def specialise(template: F, /, *, nogil: bool = True, merged: bool = False, **callees: Any) -> F:
    """A kernel with the code of `template`, whose global names in `callees` are rebound.

    A closure would do the same, but Numba never finds a closure over kernels in its cache.
    With `merged`, it is like an `inlined` one.
    """
    namespace = template.__globals__ | callees
    function = types.FunctionType(template.__code__, namespace, template.__name__)
    return cast(F, inlined(function) if merged else _compile(function, cache=True, nogil=nogil))


def _compile(function: F, cache: bool, **changes: Any) -> F:
    for name in global_names(function.__code__):
        if name not in function.__globals__ and not hasattr(builtins, name):
            raise NameError(f"kernel {function.__name__} uses {name}, which must be defined first")
    settings: Any = numba.config
    if settings.DISABLE_JIT:
        return cast(F, interpreted(function))
    options = _OPTIONS | changes
    compiled: Any = numba.njit(**options)(function)
    with suppress(UndigestedError):  # then it is not cached, and neither are its callers
        # Numba would serve unchecked code from the cache when bounds checks are asked for.
        compiled.fingerprint = fingerprint(function, (options, settings.BOUNDSCHECK))
        function.__qualname__ = f"{function.__name__}_{compiled.fingerprint}"
        if cache:
            with suppress(RuntimeError):  # no folder is writable, so compile in every process
                compiled._cache = KernelCache(function)
    return cast(F, compiled)
