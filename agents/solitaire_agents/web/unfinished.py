"""The file that keeps a person's games until the benchmark has them."""

import getpass
import hashlib
import json
import os
import tempfile
from pathlib import Path
from urllib.parse import quote

import msgspec
from filelock import FileLock, Timeout

from solitaire_agents.support.stored import Format
from solitaire_envs.support.files import write_text

_FORMAT = Format("solitaire-rl/unfinished-game", 2, "unfinished game")
_LONGEST_NAME = 241  # a file system's 255, less what an atomic write adds


class PersonsGame(msgspec.Struct, frozen=True):
    number: int
    """The deal's place in the benchmark."""
    moves: tuple[str, ...]
    rehearsed: bool = False
    """The deal was opened in free play first."""


class Unfinished(PersonsGame, frozen=True):
    """The game under way. Version 1 had only `number` and `moves`."""

    waiting: tuple[PersonsGame, ...] = ()
    """Games that ended while the benchmark could not be written to."""


def file_name(text: str, suffix: str = "") -> str:
    """A name that any file system takes, and that no other text has."""
    name = quote(os.fsencode(text), safe="")
    if len(name + suffix) > _LONGEST_NAME:
        name = f"{name[:60]}-{_digest(text)}"
    return name + suffix


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:24]


class UnfinishedFile:
    def __init__(self, folder: Path, player: str) -> None:
        self.path = folder / file_name(f"unfinished-{player}", ".json")
        self._taken = f"another server is recording {player}'s games in {folder}"
        # Outside the folder, which must not change before a move is made.
        name = f"solitaire-rl-{_digest(f'{getpass.getuser()} {self.path.resolve()}')}.lock"
        self._lock = FileLock(
            Path(tempfile.gettempdir(), name), timeout=0, thread_local=False, is_singleton=True
        )

    def claim(self) -> None:
        """Keep other servers away, for as long as this one runs."""
        try:
            if not self._lock.is_locked:
                self._lock.acquire()
        except Timeout:
            raise ValueError(f"{self._taken}: use that one, or choose another --name") from None

    def read(self) -> Unfinished | None:
        if not self.path.exists():
            return None
        return _FORMAT.read(self.path.read_bytes(), self.path, Unfinished)[1]

    def write(self, games: Unfinished) -> None:
        if games.moves or games.waiting:
            write_text(self.path, json.dumps(_FORMAT.stamp(msgspec.to_builtins(games))))
        else:
            self.path.unlink(missing_ok=True)
