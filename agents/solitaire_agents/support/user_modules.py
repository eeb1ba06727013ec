"""Importing a user's code, as it is on disk now."""

import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import ModuleType
from typing import Any

from solitaire_agents.support.blame import is_users

_sources: dict[str, tuple[Path, bytes | None]] = {}
"""The modules that were imported from here, with their files as they then were."""


def load(name: str) -> Any:
    """What "module:name" or "path/to/file.py:name" stands for."""
    where, _, attribute = name.rpartition(":")
    _forget_if_edited()
    before = set(sys.modules)
    try:
        module = _import(where)
        before.discard(module.__name__)
    finally:
        _remember(sys.modules.keys() - before)
    return reduce(getattr, attribute.split("."), module)


def file_of(name: str) -> Path | None:
    """The user's file that holds what `load` gave for `name`."""
    return _users_file(_import(name.rpartition(":")[0]))


def loaded_files() -> set[Path]:
    """The user's own source files that this process has imported."""
    files = filter(None, map(_users_file, list(sys.modules.values())))
    return {file for file in files if file.suffix == ".py"}


@contextmanager
def watching_imports(wanted: bool = True) -> Iterator[None]:
    """Let `load` also notice edits to the modules that its code imports later, within the block."""
    count = len(sys.modules)
    try:
        yield
    finally:
        if wanted and len(sys.modules) > count:
            _remember(list(sys.modules)[count:])


def _import(where: str) -> ModuleType:
    return _import_file(Path(where).resolve()) if where.endswith(".py") else import_from_here(where)


def _users_file(module: object) -> Path | None:
    # Not `getattr`, which would make a lazy module load itself.
    file = object.__getattribute__(module, "__dict__") if isinstance(module, ModuleType) else {}
    name = file.get("__file__")
    is_own = isinstance(name, str) and is_users(name) and Path(name).is_absolute()
    return Path(str(name)) if is_own else None


def _remember(names: Iterable[str]) -> None:
    for name in set(names) - {"__main__", "__mp_main__"}:
        if file := _users_file(sys.modules.get(name)):
            _sources.setdefault(name, (file, _read(file)))


def import_from_here(module: str) -> ModuleType:
    """A console script does not look in the working folder, where a user's module usually is."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    invalidate_caches()
    return import_module(module)


def _read(path: Path) -> bytes | None:
    return hashlib.sha256(path.read_bytes()).digest() if path.is_file() else None


def _forget_if_edited() -> None:
    """A notebook or a Dask worker outlasts edits. All go, as each may hold parts of the others."""
    edited = [path for path, source in _sources.values() if _read(path) != source]
    for path in edited:
        # Python would trust this after an edit that kept the file's size and second.
        Path(importlib.util.cache_from_source(str(path))).unlink(missing_ok=True)
    if edited:
        for name in list(_sources):
            _forget(name)


def _forget(name: str) -> None:
    sys.modules.pop(name, None)
    del _sources[name]


def _import_file(path: Path) -> ModuleType:
    """Under a name of its own, so that two files of one name, and their neighbours, stay apart."""
    name = f"{path.stem.replace('.', '_')}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise FileNotFoundError(f"there is no file {path}")
    for other, (file, _) in list(_sources.items()):
        top = path.with_name(other.partition(".")[0])
        if not file.is_relative_to(path.parent) and (top.is_dir() or Path(f"{top}.py").is_file()):
            _forget(other)
    sys.path.insert(0, str(path.parent))  # as for `python file.py`
    invalidate_caches()
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
