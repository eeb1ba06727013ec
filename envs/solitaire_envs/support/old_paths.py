"""Modules that have moved. Released programs, pickles and SB3 files still name their old paths."""

import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVED: dict[str, str] = {}


def keep_old_paths(moved: Mapping[str, str]) -> None:
    """Make each old path import the module at its new one. A package's entry covers its modules."""
    if not _MOVED:
        # First, or a moved package's modules would be found on disk, and loaded a second time.
        sys.meta_path.insert(0, _Forwarder())
    _MOVED.update(moved)


def _new_path(name: str) -> str | None:
    old = name
    while old and old not in _MOVED:
        old = old.rpartition(".")[0]
    return _MOVED[old] + name.removeprefix(old) if old else None


class _Forwarder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if _new_path(name) else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(str(_new_path(module.__name__)))
