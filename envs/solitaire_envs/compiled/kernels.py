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
from numba.core.errors import TypingError
from numba.core.registry import CPUDispatcher

from solitaire_envs.compiled import pipeline
from solitaire_envs.compiled.cache import KernelCache
from solitaire_envs.compiled.fingerprints import UndigestedError, fingerprint, global_names
from solitaire_envs.compiled.interpreted import interpreted

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "nopython": True,
    "nogil": True,
    "_nrt": False,  # kernels never allocate, so counting references would be pure cost
    "error_model": "numpy",
    "no_cfunc_wrapper": True,  # no kernel is passed as a value, and a wrapper takes time to compile
}


class _Callee(CPUDispatcher):
    """A kernel as other kernels call it."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile it again for each constant that it is given.
        try:
            return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)
        except TypingError:
            return super().get_call_template(args, kws)

    def add_overload(self, cres: Any) -> None:
        cres = cres._replace(entry_point=cres.fndesc)  # the key by which callers find its code
        self.targetctx.insert_user_function(cres.entry_point, cres.fndesc, [cres.library])
        self.overloads[tuple(cres.signature.args)] = cres


class _Kernel(CPUDispatcher):
    """A kernel as Python calls it."""

    callee_pipeline: Any = pipeline.Callee

    def __init__(self, py_func: Any, locals: Any, targetoptions: Any) -> None:
        super().__init__(py_func, locals, targetoptions, pipeline.Entry)

    @functools.cached_property
    def _callee(self) -> Any:
        return _Callee(self.py_func, {}, self.targetoptions, self.callee_pipeline)

    @property
    def _numba_type_(self) -> Any:
        return self._callee._numba_type_


class _Inlined(_Kernel):
    callee_pipeline = pipeline.Merged


def kernel(function: F) -> F:
    """Compile `function` on its first call. It trusts its arguments and may not allocate arrays.

    The kernels and constants that it uses must be defined before it.
    """
    return _compile(function, _Kernel)


def inlined(function: F) -> F:
    """A small kernel that is always merged into its callers."""
    return _compile(function, _Inlined)


def specialise(template: F, /, *, nogil: bool = True, merged: bool = False, **callees: Any) -> F:
    """A kernel with the code of `template`, whose global names in `callees` are rebound.

    A closure would do the same, but Numba never finds a closure over kernels in its cache.
    With `merged`, it is like an `inlined` one.
    """
    namespace = template.__globals__ | callees
    function = types.FunctionType(template.__code__, namespace, template.__name__)
    return cast(F, _compile(function, _Inlined if merged else _Kernel, nogil=nogil))


def _compile(function: F, kind: type[_Kernel], **changes: Any) -> F:
    for name in global_names(function.__code__):
        if name not in function.__globals__ and not hasattr(builtins, name):
            raise NameError(f"kernel {function.__name__} uses {name}, which must be defined first")
    settings: Any = numba.config
    if settings.DISABLE_JIT:
        return cast(F, interpreted(function))
    options = _OPTIONS | changes
    compiled: Any = kind(function, {}, options)
    with suppress(UndigestedError):  # then it is not cached, and neither are its callers
        # Numba would serve unchecked code from the cache when bounds checks are asked for.
        compiled.fingerprint = fingerprint(function, (options, kind.__name__, settings.BOUNDSCHECK))
        function.__qualname__ = f"{function.__name__}_{compiled.fingerprint}"
        with suppress(RuntimeError):  # no folder is writable, so compile in every process
            compiled._cache = KernelCache(function)
    return cast(F, compiled)
