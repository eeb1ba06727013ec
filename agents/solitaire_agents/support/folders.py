"""Output folders that one process at a time may write to."""

import errno
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

_LOCK, _SOFT_SUFFIX = ".lock", ".soft"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


def is_empty_folder(folder: Path) -> bool:
    """Whether `folder` holds nothing, apart from what a process killed at its start may leave."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file, not a folder")
    return all(
        _is_draft(path) or path.name.removesuffix(_SOFT_SUFFIX) == _LOCK
        for path in folder.glob("*")
    )


def _is_draft(path: Path) -> bool:
    return path.name.startswith(".") and path.name.endswith(".tmp")


def acquire(path: Path, busy: str, wait: float = 0) -> BaseFileLock:
    """A held lock, or else a ValueError that says `busy`.

    Where the file system has no locks, as on some NFS, a file's existence stands in for one.
    """
    lock: BaseFileLock = FileLock(path, timeout=wait, thread_local=False)
    try:
        try:
            lock.acquire()
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            lock = SoftFileLock(f"{path}{_SOFT_SUFFIX}", timeout=wait, thread_local=False)
            busy += f"; if that process has ended, delete {lock.lock_file}"
            lock.acquire()
    except Timeout:
        raise ValueError(busy) from None
    return lock


@contextmanager
def locked_folder(folder: Path, wait: float = 0) -> Iterator[None]:
    """Create and lock `folder`, and clear away the drafts of writes that were cut off.

    It waits up to `wait` seconds for another process to leave.
    """
    folder.mkdir(parents=True, exist_ok=True)
    lock = acquire(folder / _LOCK, f"another process is writing to {folder}", wait)
    try:
        for draft in filter(_is_draft, folder.glob("*")):
            draft.unlink()
        yield
    finally:
        lock.release()


@contextmanager
def warn_if_unwritable(path: Path) -> Iterator[None]:
    """Only warn if the block cannot write `path`, a file that can be made again from others.

    Windows will not replace a file that a spreadsheet has open.
    """
    try:
        yield
    except OSError as error:
        warnings.warn(f"{path} is out of date, as it cannot be written: {error}", stacklevel=3)
