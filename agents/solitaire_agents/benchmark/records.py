"""`games.jsonl`: a header that says what the benchmark is, then a line for each finished game."""

import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple

import msgspec

from solitaire_agents.engine import referee
from solitaire_agents.support.environments import Variant
from solitaire_agents.support.stored import Format
from solitaire_envs import Deal, Game
from solitaire_envs.game import LOST, PLAYING, WON

FORMAT = Format("solitaire-rl/games", 3, "benchmark")
GAMES = "games.jsonl"
FAILURES = ("error", "illegal")
PERSON = ["person"]
"""In place of a fingerprint, so that no agent can take over a person's games."""
MOST_DEALS = 100_000_000  # well below the validation deals
_ENDINGS = {
    "won": (WON,),
    "lost": (LOST,),
    "conceded": (PLAYING, LOST),
    "truncated": (PLAYING, LOST),
    "illegal": (PLAYING, LOST),
    "error": (PLAYING, WON, LOST),
}
_VERDICTS = {"winnable": (WON,), "unwinnable": (PLAYING, LOST), "unknown": (PLAYING, LOST)}
_MOST_LINE = 1 << 26


Lineup = dict[str, dict[str, str] | None]
"""Entrants by label. A group has, for each seed, the label that its records carry."""


class Record(NamedTuple):
    agent: str | None
    """None for the solver's verdict on the deal."""
    number: int
    """The deal's place in the benchmark, from 0."""
    deal: Deal
    result: str
    """won, lost, conceded, truncated, illegal or error; or else a verdict."""
    moves: list[str]
    """The legal moves made, in the id's move set."""
    illegal_moves: int
    scores: dict[str, float]
    seconds: float
    """CPU time."""
    message: str = ""
    transcript: Sequence[dict[str, Any]] = ()
    """Of a chat agent: an `Exchange` for each request."""


class Exchange(msgspec.Struct):
    """One request of a chat agent, and its reply."""

    move: int
    """How many moves had been made."""
    prompt: str
    text: str
    thinking: str
    refusal: str
    prompt_tokens: int
    reply_tokens: int
    seconds: float


class _Header(msgspec.Struct):
    env_id: str
    options: dict[str, Any]
    agents: list[str]
    deals: Annotated[int, msgspec.Meta(ge=1, le=MOST_DEALS)]
    deal_set: str
    seed: int
    package_version: str
    fingerprints: dict[str, list[str]] = {}
    groups: dict[str, dict[str, str]] = {}
    """For each group, the agent in `agents` that each of its seeds plays as."""


def to_line(record: Record) -> bytes:
    fields = record._asdict()
    if not record.transcript:
        del fields["transcript"]
    try:
        return msgspec.json.encode(fields) + b"\n"
    except UnicodeEncodeError:  # a lone surrogate, as from a file's name
        return json.dumps(fields).encode() + b"\n"


def from_line(line: bytes) -> Record:
    try:
        return Record(**msgspec.json.decode(line))
    except msgspec.DecodeError:
        return Record(**json.loads(line))


def games_file(folder: str | os.PathLike[str]) -> Path:
    path = Path(folder) if Path(folder).is_file() else Path(folder) / GAMES
    if not path.is_file():
        raise ValueError(f"{folder} holds no benchmark: it has no {GAMES}")
    return path


def read_header(file: BinaryIO, path: Path) -> dict[str, Any]:
    header, known = FORMAT.read(file.readline(_MOST_LINE), path, _Header)
    if any(name not in known.agents for seeds in known.groups.values() for name in seeds.values()):
        raise ValueError(f"{path} is damaged: a group's run is not among its agents")
    return {"fingerprints": {}, "groups": {}} | header


def variant_of(header: dict[str, Any]) -> Variant:
    return Variant(header["env_id"], header["options"])


def game_in(header: dict[str, Any]) -> Game | None:
    """The benchmark's rules, if its id is registered. Reading a file imports nothing."""
    variant = variant_of(header)
    return variant.game if variant.is_registered else None


def lineup_of(header: dict[str, Any]) -> Lineup:
    """Everyone in a benchmark. A run that has left its group stays in the file, and is left out."""
    groups, lineup = header["groups"], Lineup()
    for name in header["agents"]:
        group = name.rpartition("/seed-")[0]
        lineup |= {group: groups[group]} if group in groups else {name: None}
    return lineup


def runs_of(lineup: Lineup, label: str) -> list[str]:
    """The labels that an entrant's records carry."""
    seeds = lineup[label]
    return list(seeds.values()) if seeds else [label]


def is_numbered(header: dict[str, Any]) -> bool:
    """Whether its deals are 0, 1, 2, …"""
    return re.fullmatch(r"deals 0–[\d,]+", header["deal_set"]) is not None


def checked_lines(
    file: BinaryIO, path: Path, header: dict[str, Any], replay: bool = True
) -> Iterator[tuple[int, int, Record]]:
    """Each record's line and offset. It leaves `file` before a last line that was cut off."""
    game, numbered, offset = game_in(header) if replay else None, is_numbered(header), file.tell()
    agents = {*header["agents"], None}
    ids = {name: action for action, name in enumerate(game.action_names)} if game else {}
    for number, line in enumerate(iter(lambda: file.readline(_MOST_LINE), b""), 2):
        try:
            record = msgspec.convert(tuple(from_line(line)), Record) if line.strip() else None
        except (ValueError, TypeError, RecursionError, msgspec.ValidationError):
            if not line.endswith(b"\n") and len(line) < _MOST_LINE:
                break
            raise ValueError(f"{path}: line {number} is not a game record") from None
        if record:
            try:
                if record.agent not in agents or not 0 <= record.number < header["deals"]:
                    raise ValueError("it is a game from another benchmark")
                if numbered and record.deal != record.number:
                    raise ValueError(
                        f"game {record.number} is of deal {record.number}, not {record.deal!r:.40}"
                    )
                _check_result(record, game, ids)
            except ValueError as error:
                raise ValueError(f"{path}: line {number} cannot be right: {error}") from None
            yield number, offset, record
        offset += len(line)
    file.seek(offset)


def _check_result(record: Record, game: Game | None, ids: dict[str, int]) -> None:
    endings = (_VERDICTS if record.agent is None else _ENDINGS).get(record.result)
    if endings is None:
        raise ValueError(f"{record.result!r:.40} is not a result")
    if not (0 <= record.seconds < math.inf and record.illegal_moves >= 0):
        raise ValueError("its time or its count of illegal moves is out of range")
    if record.transcript:
        msgspec.convert(record.transcript, list[Exchange])
    if game is None:
        return
    rules = game.table_rules if record.agent is None else game
    if rules.action_names is not game.action_names:
        ids = {name: action for action, name in enumerate(rules.action_names)}
    state = rules.deal_state(record.deal)
    status = referee.replay(rules, state, [ids.get(move, -1) for move in record.moves])
    if status == referee.ILLEGAL:
        raise ValueError("its moves are not legal on its deal")
    if status not in endings:
        raise ValueError(f"its moves do not end in the result {record.result!r}")
    for name, score in referee.scores_of(game, state).items() if record.agent is not None else ():
        if not math.isclose(record.scores.get(name, math.nan), score, abs_tol=1e-6):
            raise ValueError(f"its moves do not earn its {name} score")


def read_records(folder: str | os.PathLike[str]) -> tuple[dict[str, Any], Iterator[Record]]:
    """A benchmark's header, and its records in the order in which they finished."""
    path = games_file(folder)

    def records() -> Iterator[Record]:
        with path.open("rb") as file:
            yield from (
                record for _, _, record in checked_lines(file, path, read_header(file, path))
            )

    with path.open("rb") as file:
        return read_header(file, path), records()


def find_record(
    folder: str | os.PathLike[str], agent: str | None, deal: Deal | None
) -> tuple[dict[str, Any], Record]:
    """An agent's game of a deal. None stands for the only agent, and for its first game."""
    header, records = read_records(folder)
    agent = only_agent(header, agent)
    game = game_in(header)
    cards: Any = game.deal_text if game else str
    wanted = None if deal is None else cards(deal)
    for record in records:
        if record.agent == agent and (
            cards(record.deal) == wanted if wanted else not record.number
        ):
            return header, record
    where = "its first deal" if deal is None else f"deal {deal}"
    raise ValueError(f"{folder} has no game by {agent} on {where}")


def only_agent(header: dict[str, Any], agent: str | None) -> str:
    """The agent whose records are meant."""
    agents = list(header["groups"].get(agent, {}).values()) or header["agents"]
    if agent in agents or (len(agents) == 1 and (agent is None or agent in header["groups"])):
        return str(agent if agent in agents else agents[0])
    wrong = "" if agent is None or agent in header["groups"] else f"there is no agent {agent!r}; "
    raise ValueError(f"{wrong}choose one with --agent: {', '.join(agents)}")
