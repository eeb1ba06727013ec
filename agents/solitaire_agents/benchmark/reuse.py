"""Deciding whether an agent is the one that played its stored games, by playing some again."""

import hashlib
import inspect
import math
import os
import time
import warnings
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.agent import game_seen_by
from solitaire_agents.benchmark.dispatch import Dispatcher, ended_its_worker, timed_out
from solitaire_agents.benchmark.playing import is_code, takes_batches
from solitaire_agents.benchmark.records import FAILURES, PERSON, Record
from solitaire_agents.benchmark.store import RecordStore
from solitaire_agents.engine import referee
from solitaire_agents.network.catalog import BEST
from solitaire_agents.players.catalog import Source
from solitaire_agents.support import user_modules
from solitaire_agents.support.environments import package_version

_NEW_LABEL = "give it a new label, as in --agent NEW=AGENT, or choose another --out"
_MOST_FAILED = 20
_ROUNDING = 1e-5


class _Effort(NamedTuple):
    """How many games to play again: up to `most`, but only `least` once `seconds` have passed."""

    least: int
    most: int
    seconds: float


def fingerprint(source: Source, agent: Any) -> list[str]:
    """Marks of the form "KIND VALUE". Only a stated version is taken as proof of anything."""
    options = sorted((name, _identity(value)) for name, value in source.options.items())
    maker = user_modules.load(source.value) if source.kind == "code" else source.value
    stated = [getattr(each, "version", None) for each in (agent, maker)]
    marks = [f"version {v}" for v in stated if isinstance(v, str | int | float | tuple)][:1]
    marks.append(f"options {_digest(options)}")
    if not is_code(source):
        definition = source.value if source.kind == "built-in" else _identity(source.value)
        marks += [f"definition {definition}", f"release {package_version()}"]
        return marks + file_marks() if source.options.keys() & {"policy", "scorer"} else marks
    definition, neighbours = "", []
    with suppress(OSError, TypeError):  # it may have no source, as at a prompt
        code = maker if inspect.isroutine(maker) or inspect.isclass(maker) else type(maker)
        definition = _digest(inspect.getsource(code))
    if source.kind == "code" and (own := user_modules.file_of(source.value)):
        definition = _digest_of_file(own)
        neighbours = list(own.parent.glob("*.py"))  # which it may import only while it plays
    return [*marks, f"definition {definition}", *file_marks(neighbours)]


def file_marks(others: Iterable[Path] = ()) -> list[str]:
    """Of the user's own modules that have been imported so far, and of `others`."""
    return sorted({f"file {_digest_of_file(f)}" for f in (*user_modules.loaded_files(), *others)})


def _identity(value: object) -> str:
    """A file is known by what it holds, however its path is spelled."""
    if isinstance(value, str | os.PathLike):
        for path in (Path(value), Path(value, BEST)):
            if os.path.isfile(path):  # noqa: PTH113  (pathlib's raises on a name that is too long)
                return _digest_of_file(path)
    return repr(value) if isinstance(value, str | int | float | None) else type(value).__name__


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:10]


def _digest_of_file(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:10]
    return "unreadable"


def _of_kind(marks: list[str], *kinds: str) -> list[str]:
    return [mark for mark in marks if mark.partition(" ")[0] in kinds]


class ReuseCheck:
    """Of one agent's stored games, leaving out those that are `due` to be played again anyway."""

    def __init__(
        self, store: RecordStore, dispatcher: Dispatcher, label: str, due: Callable[[Record], bool]
    ) -> None:
        self._store, self._dispatcher, self._label = store, dispatcher, label
        self._source, self._agent = dispatcher.setup.sources[label], dispatcher.agents[label]
        self._stored: list[str] = store.header["fingerprints"].get(label, [])
        self.marks = fingerprint(self._source, self._agent)
        """What to store with its games from now on."""
        if self._stored and set(self._stored) <= set(self.marks):
            # Any other files are ones that it has done without, so the header need not change.
            self.marks = list(dict.fromkeys([*_of_kind(self.marks, "version"), *self._stored]))
        self._sound: list[int] = []
        self._failed: list[int] = []
        for record in store.games(label) if store.count(label) else ():
            if not due(record):
                (self._failed if record.result in FAILURES else self._sound).append(record.number)

    def run(self, is_complete: bool) -> str | None:
        """Say how the games were checked, if there are any; or refuse an agent that has changed.

        `is_complete` says that the agent is to play no new game.
        """
        count = len(self._sound) + len(self._failed)
        if not count:
            return None
        if self._stored == PERSON:
            raise ValueError(f"{self._label} is a person in this benchmark: choose another label")
        if _of_kind(self._stored, "version") and (version := _of_kind(self.marks, "version")):
            if self._differs_in("version", "options"):
                raise self._changed("it states another version, or has other options")
            return f"trusted, as it still states {version[0]}"
        is_edited = not self._stored or not set(self._stored) <= set(self.marks)
        effort = _Effort(20, 2000, 30) if is_edited else _Effort(6, min(200, 20 + count // 5), 3)
        again = self._play_again(self._sample(effort.most), effort)
        if not again:
            reason = "every game that was played again ran out of time"
            warnings.warn(f"{self._label}'s stored games cannot be checked: {reason}", stacklevel=3)
            self.marks = self._stored  # so that a later call still looks hard for any change
            return f"not checked, as {reason}"
        differing = [pair for pair in again if not self._is_same(*pair)]
        if not differing:
            note = f"{len(again):,} of {count:,} were played again, and came out the same"
            return f"its files or the release differ, but {note}" if is_edited else note
        had_failed = all(then.result in FAILURES for then, _ in differing)
        is_mended = had_failed and any(now.result not in FAILURES for _, now in differing)
        if not is_mended and self._is_unrepeatable([now for _, now in again]):
            return self._judge_unrepeatable(is_edited)
        if had_failed:
            return self._judge_failures(differing, is_edited)
        return self._judge_difference(differing[0][0], is_complete)

    def _differs_in(self, *kinds: str) -> bool:
        stored = _of_kind(self._stored, *kinds)
        return bool(stored) and stored != _of_kind(self.marks, *kinds)

    def _changed(self, evidence: str, advice: str = _NEW_LABEL) -> ValueError:
        return ValueError(
            f"{self._label} has changed since it played its stored games (its weights, code or "
            f"options): {evidence}; {advice}"
        )

    def _judge_failures(self, differing: list[tuple[Record, Record]], is_edited: bool) -> str:
        """A few failures that do not recur in an unedited agent were accidents, as of a network."""
        evidence = f"it no longer fails as it did on deal {differing[0][0].deal}"
        retry = "--retry-errors plays the games that ended in an error again"
        if any(then.result != "error" for then, _ in differing):  # illegal moves are no accident
            raise self._changed(evidence)
        was_broken = len(self._failed) > max(1, len(self._sound))
        if is_edited or (was_broken and not all(timed_out(then) for then, _ in differing)):
            raise self._changed(evidence, f"{retry}; or {_NEW_LABEL}")
        warnings.warn(
            f"{self._label}'s failed games still count as losses, though {evidence}: {retry}",
            stacklevel=4,
        )
        return "some were played again, and only failed games came out differently"

    def _judge_unrepeatable(self, is_edited: bool) -> str:
        if _of_kind(self.marks, "version"):
            return f"trusted from now on, as it states {self.marks[0]}"
        if self._differs_in("definition", "options"):
            raise self._changed("its source differs, and it never plays a deal the same twice")
        doubt = ", and its files or the release differ" if is_edited else ""
        warnings.warn(
            f"{self._label} does not play a deal the same way twice, so its stored games "
            f"cannot be checked{doubt}: have it use its seed, or give it a `version` attribute",
            stacklevel=4,
        )
        return f"not checked, as it does not play a deal the same way twice{doubt}"

    def _judge_difference(self, first: Record, is_complete: bool) -> str:
        evidence = f"it now plays deal {first.deal} differently"
        is_older = self._source.kind == "built-in" and not self._differs_in("definition", "options")
        is_older &= _of_kind(self._stored, "release") != _of_kind(self.marks, "release")
        # Format 1 knew users' code by its name alone.
        if not is_complete or not (is_older or (is_code(self._source) and not self._stored)):
            raise self._changed(f"{evidence}, in this release" if is_older else evidence)
        self.marks = self._stored
        warnings.warn(
            f"{self._label} now plays differently: these are the figures of its stored games",
            stacklevel=4,
        )
        return f"kept from an earlier release, though {evidence}"

    def _is_unrepeatable(self, played: list[Record]) -> bool:
        """The order is reversed, to find agents whose games depend on the others."""
        if self._source.kind == "built-in":
            return False
        again = self._play_again(played[::-1], _Effort(len(played), len(played), 0))
        return not all(self._is_same(*pair) for pair in again)

    def _sample(self, size: int) -> list[Record]:
        """A few of each kind come first, in case time runs out."""
        shuffled = np.random.default_rng(0).permutation
        sound, failed = shuffled(self._sound)[:size], shuffled(self._failed)[:_MOST_FAILED]
        numbers = [*sound[:3], *failed[:3], *sound[3:], *failed[3:]]
        return [self._store.get(self._label, number) for number in numbers]

    def _play_again(self, games: list[Record], effort: _Effort) -> list[tuple[Record, Record]]:
        """Each game as it was and as it is now. It stops early once it has found enough."""
        stored, again = {record.number: record for record in games}, []
        places = [(record.number, record.deal) for record in games]
        results = self._dispatcher.check(self._label, places, any(map(ended_its_worker, games)))
        deadline, tried, has_differed = None, 0, False
        with closing(results):
            for played in results:
                deadline = deadline or time.monotonic() + effort.seconds
                for then, now in ((stored[now.number], now) for now in played):
                    if then.result in FAILURES or not timed_out(now):  # or else it shows nothing
                        again.append((then, now))
                        has_differed |= then.result not in FAILURES and not self._is_same(then, now)
                    tried += 1
                if tried >= effort.least and (has_differed or time.monotonic() > deadline):
                    break
        return again

    def _is_same(self, then: Record, now: Record) -> bool:
        if (then.result, then.moves) == (now.result, now.moves):
            return True
        return takes_batches(self._agent) and self._parted_at_a_tie(then, now)

    def _parted_at_a_tie(self, then: Record, now: Record) -> bool:
        """A network's rounding depends on the size of its batch, and decides between equals."""
        game = game_seen_by(self._agent, self._dispatcher.game)
        state = game.deal_state(then.deal)
        for moves in zip(then.moves, now.moves, strict=False):
            actions = list(map(game.action_id, moves))
            if actions[0] != actions[1] and hasattr(self._agent, "evaluate"):
                observation, mask = game.observe(state)
                with suppress(Exception):  # an agent's `evaluate` may be anything
                    logits = self._agent.evaluate(observation[None], mask[None])[0][0][actions]
                    return math.isclose(*logits, rel_tol=_ROUNDING, abs_tol=_ROUNDING / 100)
            if actions[0] != actions[1]:
                break
            referee.replay(game, state, actions[:1])
        return False
