"""A benchmark as one self-contained web page."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from solitaire_agents.benchmark import tables
from solitaire_agents.benchmark.charts import charts_of
from solitaire_agents.benchmark.records import Record, lineup_of, runs_of
from solitaire_agents.benchmark.store import RecordStore
from solitaire_agents.benchmark.summary import Summary
from solitaire_envs import Game, SolitaireEnv
from solitaire_envs.render.page import ASSETS, to_page
from solitaire_envs.support.files import write_text

_GAMES_A_PAIR = 3
_MOST_GAMES = 12
_MOST_CHATS, _MOST_CHAT_CHARACTERS = 20, 1_000_000
_MOST_MOVES = 5000
"""No deal is added once the replays have this many, since a game can take thousands."""


def write_report(path: Path, summary: Summary, store: RecordStore, game: Game) -> None:
    loader = jinja2.FileSystemLoader([Path(__file__).with_name("page"), ASSETS])
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    page = templates.get_template("report.html").render(
        summary=summary,
        description=tables.description(summary),
        tables=tables.text_tables(summary),
        notes=tables.notes(summary),
        charts=charts_of(summary),
        replays=_replays(summary, store, game),
    )
    write_text(path, page.encode(errors="replace").decode())


def _examples(summary: Summary, store: RecordStore) -> Iterator[list[Record]]:
    """A few deals that only one of two agents won: each pair's shortest, and then its next."""
    each = max(1, min(_GAMES_A_PAIR, _MOST_GAMES // max(1, len(summary.pairs))))
    groups = store.header["groups"]
    runs = {r.agent: groups[r.agent][next(iter(r.seeds))] for r in summary.agents if r.seeds}
    ranked: list[tuple[int, list[Record]]] = []
    for pair in summary.pairs[:_MOST_GAMES]:
        names = [runs.get(name, name) for name in (pair.first, pair.second)]
        both = [[store.get(name, number) for name in names] for number in pair.examples]
        both.sort(key=lambda records: max(len(record.moves) for record in records))
        ranked += enumerate(both[:each])
    moves = 0
    for _, records in sorted(ranked, key=lambda example: example[0]):
        if moves < _MOST_MOVES:
            moves += sum(len(record.moves) for record in records)
            yield records


def _chats(summary: Summary, store: RecordStore) -> Iterator[Record]:
    """Each chat agent's first games, since a weak one has no win to compare."""
    lineup = lineup_of(store.header)
    for result in (result for result in summary.agents if result.usage):
        characters = 0
        for record in store.games(runs_of(lineup, result.agent)[0], _MOST_CHATS):
            if characters < _MOST_CHAT_CHARACTERS:
                characters += len(str(record.transcript))
                yield record


def _replays(summary: Summary, store: RecordStore, game: Game) -> dict[str, Any]:
    """A frame is made of numbers into `parts`, so that frames share what has not changed."""
    parts: dict[bytes, int] = {}
    env = SolitaireEnv(game)

    def part(piece: Any) -> int:
        return parts.setdefault(msgspec.json.encode(piece), len(parts))

    def frame() -> list[Any]:
        page = to_page(env.scene())
        piles, labels = ([part(piece) for piece in page[kind]] for kind in ("piles", "labels"))
        return [part(page["size"]), part(page["notes"]), piles, labels]

    def replay(record: Record) -> dict[str, Any]:
        env.reset(options={"deal": record.deal})
        frames = [frame()]
        for move in record.moves:
            env.step(env.action_id(move))
            frames.append(frame())
        return {
            "agent": record.agent,
            "result": record.result,
            "moves": record.moves,
            "frames": frames,
            "transcript": record.transcript,
        }

    games = [
        {
            "deal": str(first.deal),
            "shared": _shared_moves(first, second),
            "sides": [replay(first), replay(second)],
        }
        for first, second in _examples(summary, store)
    ]
    games += [
        {"deal": str(record.deal), "sides": [replay(record)]} for record in _chats(summary, store)
    ]
    return {"games": games, "parts": [msgspec.json.decode(piece) for piece in parts]}


def _shared_moves(first: Record, second: Record) -> int:
    alike = map(str.__eq__, first.moves, second.moves)
    return sum(takewhile(bool, alike))
