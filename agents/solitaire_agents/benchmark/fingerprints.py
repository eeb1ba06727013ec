"""Telling whether an agent is the one that played a benchmark's stored games."""

import dis
import functools
import hashlib
import sys
import types
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_agents.players import sb3_agent
from solitaire_agents.players.catalog import Source
from solitaire_agents.players.user_agents import FunctionAgent
from solitaire_agents.support import user_modules
from solitaire_agents.support.blame import is_users

_PLAIN = (int, float, complex, str, bytes, np.generic, types.NoneType, range)
_DEEPEST = 40


def fingerprint(source: Source, agent: Any) -> str:
    """Two digests: of code, options and our own weights; then of the values that the code holds.

    The second may also change by itself, as with a clock or a counter.
    """
    walk = _Walk()
    if source.kind == "built-in":
        options = {name: value for name, value in source.options.items() if name != "scorer"}
        walk.code.update(repr((source.value, sorted(options.items()))).encode())
    if source.kind in ("code", "live"):
        walk.code.update(repr(sorted(source.options.items())).encode())
        maker = user_modules.load(source.value) if source.kind == "code" else source.value
        walk.package = str(getattr(maker, "__module__", "")).partition(".")[0]
        walk.visit(maker if callable(maker) else None, ())
    walk.visit(agent, ())
    return f"{walk.code.hexdigest()[:16]} {walk.values.hexdigest()[:16]}"


class _Walk:
    """Follows all that a user's agent can reach, short of libraries."""

    def __init__(self) -> None:
        self.code, self.values = hashlib.sha256(), hashlib.sha256()
        self.package, self._seen = "", dict[Any, Any]()

    def _is_own(self, module: str | None) -> bool:
        top = str(module).partition(".")[0]
        if top in ("solitaire_agents", "solitaire_envs", "stable_baselines3", "sb3_contrib"):
            return False
        if top in sys.stdlib_module_names:
            return False
        file = getattr(sys.modules.get(str(module)), "__file__", None)
        return top == self.package or not isinstance(file, str) or is_users(file)

    def visit(self, value: Any, names: tuple[str, ...], depth: int = 0) -> None:
        """`names` are the attributes that the code at hand may take from a module."""
        if isinstance(value, _PLAIN):
            self.values.update(repr(value).encode(errors="replace"))
            return
        key = id(value), names if isinstance(value, types.ModuleType) else ()
        if depth < _DEEPEST and key not in self._seen:
            self._seen[key] = value  # kept, so that no other value takes its id
            for part in self._parts(value, names):
                self.visit(part, self._names(value) or names, depth + 1)

    def _names(self, value: Any) -> tuple[str, ...]:
        return _names_in(value.__code__) if isinstance(value, types.FunctionType) else ()

    def _parts(self, value: Any, names: tuple[str, ...]) -> list[Any]:
        if isinstance(value, types.ModuleType):
            found = (
                [vars(value).get(name) for name in names] if self._is_own(value.__name__) else []
            )
            return [part for part in found if part is not None and part is not value]
        if isinstance(value, types.FunctionType):
            return self._function_parts(value)
        if isinstance(value, type):
            members = [v for k, v in vars(value).items() if k[:2] != "__" or callable(v)]
            return [*members, *value.__bases__] if self._is_own(value.__module__) else []
        if isinstance(value, dict):
            return [*value, *value.values()]
        if isinstance(value, list | tuple | set | frozenset):
            return sorted(value, key=repr) if isinstance(value, set | frozenset) else list(value)
        if isinstance(value, np.ndarray):
            return (
                list(value.flat)
                if value.dtype.hasobject
                else [hashlib.sha256(value.tobytes()).digest()]
            )
        if isinstance(value, functools.partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, FunctionAgent):
            return [value.function]
        return self._object_parts(value)

    def _object_parts(self, value: Any) -> list[Any]:
        kind, own = type(value), getattr(value, "__dict__", {})
        if isinstance(
            mark := own.get("fingerprint") or (hasattr(kind, "fingerprint") and value.fingerprint),
            str,
        ):
            self.code.update(mark.encode())
        if sb3_agent.is_model(value):
            return [getattr(value, "policy", value).state_dict()]
        if kind.__module__ == "torch" or kind.__name__ == "Parameter":
            return [value.detach().cpu().double().numpy()] if hasattr(value, "detach") else []
        wrapped = ("__func__", "__self__", "fget", "func", "py_func", "__wrapped__", "_agent")
        parts = [getattr(value, name) for name in wrapped if name in own or hasattr(kind, name)]
        if self._is_own(kind.__module__):
            slots = [getattr(value, name, None) for name in getattr(kind, "__slots__", ())]
            return [*parts, kind, own, *slots]
        return [*parts, value.state_dict()] if hasattr(kind, "state_dict") else parts

    def _function_parts(self, function: types.FunctionType) -> list[Any]:
        held = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # an empty cell
                held.append(cell.cell_contents)
        if not self._is_own(function.__module__):
            return held
        self._add_code(function.__code__)
        reached = [function.__globals__.get(name) for name in _names_in(function.__code__)]
        return [function.__defaults__, function.__kwdefaults__, *held, *reached]

    def _add_code(self, code: types.CodeType) -> None:
        self.code.update(code.co_code + repr(code.co_names).encode())
        for constant in code.co_consts:
            if isinstance(constant, types.CodeType):
                self._add_code(constant)
            else:
                ordered = (
                    sorted(constant, key=repr) if isinstance(constant, frozenset) else constant
                )
                self.code.update(ascii(ordered).encode())
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME":
                with suppress(ImportError, ValueError, AttributeError, OSError, TypeError):
                    origin: Any = find_spec(step.argval).origin  # type: ignore[union-attr]
                    self.code.update(Path(origin).read_bytes() if is_users(origin) else b"")


def _names_in(code: types.CodeType) -> tuple[str, ...]:
    inner = (_names_in(part) for part in code.co_consts if isinstance(part, types.CodeType))
    return tuple(dict.fromkeys(sum(inner, code.co_names)))
