"""The disk cache of compiled kernels. Whatever goes wrong with it costs only a compilation.

Numba's own keeps one index for all the signatures and processors of a function, and saves it with
no lock, so two processes can leave an entry that points at the other's code. Here each entry is
one file, whose name says what it was compiled for and whose contents carry a checksum.
"""

import functools
import hashlib
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from solitaire_envs.support.files import atomic_writer

_CHECKSUM_SIZE = hashlib.sha256().digest_size
_COMPILER = ("instructions", "kernels", "lowering", "pipeline")


@functools.cache
def _compiler_digest() -> str:
    sources = (Path(__file__).with_name(f"{name}.py") for name in _COMPILER)
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


class KernelCache(FunctionCache):
    """For a function whose qualified name carries its fingerprint."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        base: Any = self
        base._cache_file = _Entries(Path(base.cache_path), base._impl.filename_base)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # such as a full disk
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


class _Entries:
    """A key is Numba's: the signature, the processor with its features, and the bytecode."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name

    def _path(self, key: Any) -> Path:
        described = repr(
            (key, numba.__version__, llvmlite.__version__, _compiler_digest())
        ).encode()
        return self._folder / f"{self._name}.{hashlib.sha256(described).hexdigest()[:16]}.nbi"

    def load(self, key: Any) -> Any:
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, contents = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
        if hashlib.sha256(contents).digest() != checksum:
            return None
        try:
            stored_key, compiled = pickle.loads(contents)
        except (ImportError, AttributeError):  # a type in its signature has moved
            return None
        return compiled if stored_key == key else None

    def save(self, key: Any, compiled: Any) -> None:
        contents = dumps((key, compiled))
        with atomic_writer(self._path(key)) as file:
            file.write(hashlib.sha256(contents).digest() + contents)

    def flush(self) -> None:
        for path in self._folder.glob(f"{self._name}.*.nbi"):
            path.unlink(missing_ok=True)
