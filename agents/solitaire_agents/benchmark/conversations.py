"""A chat agent's games. Each reply is saved as it comes, so that none is paid for twice."""

import hashlib
import json
import threading
import time
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from solitaire_agents.agent import UnplayedError
from solitaire_agents.benchmark.playing import Place, Setup, game_seed, record_of
from solitaire_agents.benchmark.records import Record
from solitaire_agents.players.chat import Ask, ChatAgent
from solitaire_agents.players.chat_server import Messages, Reply
from solitaire_agents.players.episode import Episode
from solitaire_agents.support.environments import unwrap
from solitaire_agents.support.parallel.threads import in_threads
from solitaire_envs.support.checks import whole_number

OUT_OF_TOKENS = "the token budget is spent"
_FOLDER = "replies"


class TokenBudget:
    """What one run may spend, on prompts and replies together. None is no limit."""

    def __init__(self, tokens: int | None) -> None:
        self._left, self._lock, self._fault = tokens, threading.Lock(), OUT_OF_TOKENS

    @classmethod
    def of(cls, given: "int | TokenBudget | None") -> "TokenBudget":
        """A budget is kept as it is, so that several benchmarks can share it."""
        if isinstance(given, TokenBudget):
            return given
        return cls(None if given is None else whole_number("the token budget", given, 1))

    @property
    def is_limited(self) -> bool:
        return self._left is not None

    def check(self) -> None:
        if self._left is not None and self._left <= 0:
            raise UnplayedError(self._fault)

    def spend(self, tokens: int) -> None:
        with self._lock:
            if self._left is not None and not tokens:
                self._left, self._fault = 0, "the server counts no tokens, so no budget can hold"
            elif self._left is not None:
                self._left -= tokens


class _SavedReplies:
    """The replies of a game under way, each under a digest of the request that it answers."""

    def __init__(self, path: Path, ask: Ask) -> None:
        self._path, self._ask, self._saved = path, ask, dict[str, Reply]()
        self._asked = 0
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError, TypeError):  # cut off by a kill
                digest, *reply = json.loads(line)
                self._saved[digest] = Reply(*reply)

    def __call__(self, messages: Messages, request: dict[str, Any]) -> Reply:
        self._asked += 1  # a game may come back to a position, and ask again
        digest = _digest([self._asked, messages, request])
        if digest in self._saved:
            return self._saved[digest]
        reply = self._ask(messages, request)
        try:
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("a", encoding="ascii") as file:
                file.write("\n" + json.dumps([digest, *reply]))
        except OSError as error:
            raise UnplayedError(f"cannot write {self._path}: {error.strerror}") from error
        return reply


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


class Conversations:
    """Plays chat agents' games on threads. `stops` says why any agent's games are unplayed."""

    def __init__(self, setup: Setup, folder: Path, at_once: int, budget: TokenBudget) -> None:
        self._setup, self._folder = setup, folder / _FOLDER
        self._at_once, self._budget = at_once, budget
        self.stops: dict[str, str] = {}

    def play(
        self, label: str, agent: ChatAgent, places: Iterable[Place]
    ) -> Generator[list[Record], None, None]:
        """Once one game is stopped, those under way play on, and no other begins."""
        is_abandoned = False

        def ask(messages: Messages, request: dict[str, Any]) -> Reply:
            if is_abandoned:
                raise UnplayedError("the run was interrupted")
            self._budget.check()
            reply = agent.ask(messages, request)
            self._budget.spend(reply.prompt_tokens + reply.reply_tokens)
            return reply

        def play_one(place: Place) -> Record | None:
            try:
                saved = _SavedReplies(self._path(label, place[0]), ask)
                return self._play(label, agent.asking(saved), place)
            except UnplayedError as error:
                self.stops.setdefault(label, str(error))
                return None

        due = takewhile(lambda _: label not in self.stops, places)
        try:
            with closing(in_threads(play_one, due, self._at_once)) as records:
                for record in filter(None, records):
                    yield [record]
                    self._path(label, record.number).unlink(missing_ok=True)  # the record has them
        finally:
            is_abandoned = True
        with suppress(OSError):
            self._folder.rmdir()

    def _path(self, label: str, number: int) -> Path:
        return self._folder / f"{_digest(label)}-{number}.jsonl"

    def _play(self, label: str, agent: ChatAgent, place: Place) -> Record:
        env = self._setup.variant.make()
        game, started = unwrap(env).game, time.thread_time()
        agent.reseed(game_seed(self._setup.seed, game, place[1]))
        episode = Episode(env, agent, place[1]).finish()
        result, message = episode.result, episode.message
        refusals = [entry["refusal"] for entry in agent.transcript if entry["refusal"]]
        if result == "conceded":
            result, message = "illegal", agent.last_refusal
        seconds, state = time.thread_time() - started, unwrap(env).get_state()
        record = record_of(game, label, place, result, episode.actions, state, seconds)
        return record._replace(
            illegal_moves=len(refusals),
            message=message or record.message,
            transcript=agent.transcript,
        )
