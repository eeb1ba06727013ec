"""Drawing with matplotlib, whatever the user's own settings for it are."""

import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from solitaire_agents.support.blame import describe

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLAIN_TEXT = {"text.usetex": False, "text.parse_math": False}
_TURN = threading.RLock()  # matplotlib's settings are process-wide


def import_matplotlib() -> None:
    """A notebook's child process inherits a backend that it may lack, and a plain import raises."""
    with _TURN:
        backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
        try:
            import matplotlib
        finally:
            if backend:
                os.environ["MPLBACKEND"] = backend
        if backend:
            with suppress(ValueError):
                matplotlib.rcParams["backend"] = backend


@contextmanager
def drawing(style: dict[str, Any] | None = None) -> Iterator[type["Figure"]]:
    """Gives the class of figures, which need no backend. Text is never read as TeX."""
    import_matplotlib()
    import matplotlib
    from matplotlib.figure import Figure

    with _TURN:
        settings: Any = _PLAIN_TEXT | (style or {})
        with matplotlib.rc_context(settings):
            yield Figure


@contextmanager
def optional_picture(path: Path) -> Iterator[None]:
    """Only warn if the block cannot draw `path`. No picture is worth losing a run for."""
    try:
        yield
    except Exception as error:
        warnings.warn(f"{path} could not be drawn: {describe(error)}", stacklevel=3)
