"""An open benchmark file. It keeps only each record's offset in memory."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from solitaire_agents.benchmark import records
from solitaire_agents.benchmark.records import FORMAT, Record
from solitaire_envs import Deal
from solitaire_envs.support.files import atomic_writer, naming, write_text


def describe_deals(deals: Sequence[Deal]) -> str:
    if isinstance(deals, range):
        return f"deals 0–{len(deals) - 1:,}"
    digest = hashlib.sha256()
    for deal in deals:
        digest.update(f"{deal}\n".encode())
    return f"{len(deals):,} listed deals (SHA-256 {digest.hexdigest()[:16]})"


def _header_line(header: dict[str, Any]) -> str:
    return json.dumps(FORMAT.stamp({}) | header | FORMAT.stamp({})) + "\n"


class RecordStore:
    """Given `wanted`, a header, it is created if need be and may be written to.

    `deals` are the first deals that it must have. It changes nothing until it is added to.
    """

    def __init__(
        self,
        path: Path,
        wanted: dict[str, Any] | None = None,
        deals: Sequence[Deal] = (),
        replay: bool = True,
    ) -> None:
        self.path, self._mended = path, False
        if wanted and not path.exists():
            write_text(path, _header_line(wanted))
        self._file = path.open("r+b" if wanted else "rb")
        try:
            self.header = records.read_header(self._file, path)
            self._start = self._file.tell()
            self._refuse_other(wanted or {}, deals)
            self._index(deals, replay)
        except BaseException:
            self._file.close()
            raise

    def _different(self, what: str) -> ValueError:
        folder = self.path.parent
        return ValueError(f"{folder} holds a different benchmark ({what}): choose another --out")

    def _refuse_other(self, wanted: dict[str, Any], deals: Sequence[Deal]) -> None:
        stored, count = self.header, self.header["deals"]
        for key in wanted.keys() & {"env_id", "options", "seed"}:
            if stored[key] != wanted[key]:
                raise self._different(f"its {key}: {stored[key]}, not {wanted[key]}")
        if deals and (
            isinstance(deals, range) != records.is_numbered(stored)
            or (len(deals) >= count and describe_deals(deals[:count]) != stored["deal_set"])
        ):
            raise self._different(f"more deals must follow its own, {stored['deal_set']}")

    def _index(self, deals: Sequence[Deal], replay: bool) -> None:
        count = self.header["deals"]
        self._offsets = {
            agent: np.zeros(count, np.int64) for agent in (*self.header["agents"], None)
        }
        for line, offset, record in records.checked_lines(
            self._file, self.path, self.header, replay
        ):
            fault, number = None, record.number
            if self._offsets[record.agent][number]:
                fault = "its game is there already"
            elif number < len(deals) and record.deal != deals[number]:
                if len(deals) < count:
                    raise self._different(f"it has {self.header['deal_set']}")
                fault = f"game {number} is of another deal"
            if fault:
                raise ValueError(f"{self.path}: line {line} cannot be right: {fault}")
            self._offsets[record.agent][number] = offset
        self._end = self._file.tell()

    def _mend(self) -> None:
        """Drop a line that was cut off, and end one that lacks only its newline."""
        if not self._mended:
            self._file.truncate(self._end)
            self._file.seek(self._end - 1)
            if self._file.read(1) != b"\n":
                self._file.write(b"\n")
            self._mended = True

    def update(self, **changes: Any) -> None:
        """Change the header, as for more agents or more deals."""
        header = self.header | changes
        if header == self.header:
            return
        self._mend()
        self._file.seek(0)
        self._start, line = len(self._file.readline()), _header_line(header).encode()
        with atomic_writer(self.path) as draft:
            draft.write(line)
            shutil.copyfileobj(self._file, draft)
            self._file.close()  # Windows replaces no open file
        self._start, shift = len(line), len(line) - self._start
        self._file, self.header = self.path.open("r+b"), header
        for agent in (*header["agents"], None):
            old = self._offsets.get(agent, np.zeros(0, np.int64))
            self._offsets[agent] = np.zeros(header["deals"], np.int64)
            self._offsets[agent][: len(old)] = (old + shift) * (old > 0)

    def drop(self, games: list[tuple[str | None, int]]) -> None:
        """Remove the records of these agents and places, so that they are played again."""
        if not games:
            return
        self._mend()
        dropped = {int(self._offsets[agent][number]) for agent, number in games}
        offset = self._file.seek(0)
        with atomic_writer(self.path) as draft:
            for line in self._file:
                if offset not in dropped:
                    draft.write(line)
                offset += len(line)
            self._file.close()
        self._file = self.path.open("r+b")
        self._file.seek(self._start)
        self._index((), replay=False)

    def describe(self, agent: str, count: int) -> str:
        """The first `count` deals, which `agent` has played."""
        if records.is_numbered(self.header):
            return describe_deals(range(count))
        return describe_deals([record.deal for record in self.games(agent, count)])

    def missing(self, agent: str | None, deals: int) -> Iterator[int]:
        """The places, among the first `deals`, that `agent` has yet to play."""
        return (number for number, offset in enumerate(self._offsets[agent][:deals]) if not offset)

    def count(self, agent: str | None, deals: int | None = None) -> int:
        return int(np.count_nonzero(self._offsets.get(agent, np.zeros(0))[:deals]))

    def unbroken(self, agent: str | None) -> int:
        """How many deals `agent` has played from the first on, with no gap."""
        return int(np.append(self._offsets[agent] > 0, False).argmin())

    def add(self, played: Iterable[Record]) -> None:
        with naming(self.path):
            self._mend()
            offset = self._file.seek(0, os.SEEK_END)
            for record in played:
                self._offsets[record.agent][record.number] = offset
                offset += self._file.write(records.to_line(record))
            self._file.flush()

    def get(self, agent: str | None, number: int) -> Record:
        return self._read_at(int(self._offsets[agent][number]))

    def games(self, agent: str | None, deals: int | None = None) -> Iterator[Record]:
        """An agent's records in the order of the deals, whatever order they finished in."""
        return (self._read_at(int(at)) for at in self._offsets[agent][:deals] if at)

    def _read_at(self, offset: int) -> Record:
        self._file.seek(offset)
        return records.from_line(self._file.readline())

    def close(self) -> None:
        with naming(self.path):
            self._file.close()
