"""A digest of a kernel's code, and of every function and constant that it can reach."""

import dis
import enum
import functools
import hashlib
import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted

_GLOBAL = dis.opmap["LOAD_GLOBAL"]
_LIBRARIES = sys.stdlib_module_names | {"numba", "numpy", "llvmlite"}
_PLAIN = (
    int,
    float,
    complex,
    str,
    bytes,
    np.generic,
    np.dtype,
    numba.types.Type,
    types.NoneType,
    types.EllipsisType,
)


class UndigestedError(Exception):
    """A kernel can reach a value of which no digest can be trusted."""


def global_names(code: types.CodeType) -> list[str]:
    """The globals that some code reads, in its inner functions too."""
    steps = (step for part in _parts(code) for step in dis.get_instructions(part))
    return list(dict.fromkeys(step.argval for step in steps if step.opcode == _GLOBAL))


def fingerprint(function: Any, options: object, path: tuple[Any, ...] = ()) -> str:
    """`path` holds the functions and modules that led here, so that recursion ends."""
    code = function.__code__
    attributes = tuple(name for part in _parts(code) for name in part.co_names)
    reached = (code, function.__defaults__, *_reached(function))
    described = _describe(reached, attributes, (*path, function))
    return hashlib.sha256(repr(options).encode() + described).hexdigest()[:12]


def _parts(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _parts(constant)


def _reached(function: Any) -> list[Any]:
    values = [function.__globals__.get(name) for name in global_names(function.__code__)]
    return values + [cell.cell_contents for cell in function.__closure__ or ()]


def _describe(value: Any, attributes: tuple[str, ...], path: tuple[Any, ...]) -> bytes:
    def all_of(*parts: Any, path: tuple[Any, ...] = path) -> bytes:
        return b"(%b)" % b",".join(_describe(part, attributes, path) for part in parts)

    if any(value is earlier for earlier in path):
        return b"again"
    if isinstance(value, enum.Enum):
        return all_of(value.name, type(value))
    if isinstance(value, enum.EnumType):
        return all_of(*((name, member.value) for name, member in value.__members__.items()))  # type: ignore[var-annotated]
    if isinstance(value, _PLAIN):
        return _text(value)
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return all_of(value.dtype, value.shape) + hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, tuple):
        return all_of(*getattr(value, "_fields", ()), *value)
    if isinstance(value, type) and issubclass(value, tuple):
        return all_of(
            *getattr(value, "_fields", ()), *getattr(value, "_field_defaults", {}).items()
        )
    if isinstance(value, slice):  # a constant since Python 3.14
        return b"slice" + all_of(value.start, value.stop, value.step)
    if isinstance(value, frozenset):
        return all_of(*sorted(value, key=repr))
    if isinstance(value, types.CodeType):
        return all_of(value.co_code, value.co_consts, value.co_names, value.co_varnames)
    if isinstance(value, types.ModuleType):
        used = [] if _is_library(value.__name__) else map(vars(value).get, attributes)
        return all_of(value.__name__, *used, path=(*path, value))
    if is_jitted(value):
        known = getattr(value, "fingerprint", None)
        options = sorted(value.targetoptions.items(), key=repr)
        return _text(known or fingerprint(value.py_func, options, (*path, value)))
    return _describe_callable(getattr(value, "__wrapped__", value), path)


def _describe_callable(value: Any, path: tuple[Any, ...]) -> bytes:
    owner = getattr(value, "__module__", None) or type(value).__module__
    if callable(value) and hasattr(value, "__name__") and _is_library(owner):
        return _text((owner, value.__name__))
    if not isinstance(value, types.FunctionType):
        raise UndigestedError
    # An intrinsic or an overloaded function, whose compiled form lies elsewhere in its file.
    described = _source(value.__code__.co_filename)
    for reached in (value.__code__, *_reached(value)):
        with suppress(UndigestedError):  # the tools with which it emits code
            described += _describe(reached, value.__code__.co_names, (*path, value))
    return described


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


def _text(value: object) -> bytes:
    # A NumPy scalar's `repr` follows the print options.
    return repr((value.dtype, value.tobytes()) if isinstance(value, np.generic) else value).encode()


@functools.cache
def _source(filename: str) -> bytes:
    path = Path(filename)
    return hashlib.sha256(path.read_bytes()).digest() if path.is_file() else b""
