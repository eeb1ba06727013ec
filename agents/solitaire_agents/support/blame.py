"""Saying in one line what went wrong in a user's code."""

import os
import site
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import solitaire_envs

PACKAGES = (Path(__file__).parents[1], Path(solitaire_envs.__file__).parent)
_FOLDERS = (*PACKAGES, sysconfig.get_path("stdlib"), *site.getsitepackages(), site.USER_SITE)
_LIBRARIES = ("<frozen", *(f"{Path(folder)}{os.sep}" for folder in _FOLDERS if folder))
_LONGEST = 400


def printable(text: object) -> str:
    """One line of text, in which escape codes and other controls are spelled out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def is_users(filename: str) -> bool:
    """Whether a file is the user's own, and no part of Python, a library or this project."""
    return not filename.startswith(_LIBRARIES)


def describe(error: BaseException) -> str:
    """The error, and the user's file and line that led to it."""
    report = traceback.TracebackException.from_exception(error, lookup_lines=False)
    text = printable(f"{type(error).__name__}: {report}".removesuffix(": ")[:_LONGEST])
    for frame in reversed(report.stack):
        if is_users(frame.filename):
            return f"{text} ({printable(Path(frame.filename).name)}, line {frame.lineno})"
    return text


@contextmanager
def blamed(failure: str) -> Iterator[None]:
    """Turn what the block raises, Ctrl-C aside, into a ValueError that starts with `failure`."""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # `sys.exit` and `CancelledError` are no Exceptions
        raise ValueError(f"{failure}: {describe(error)}") from error
