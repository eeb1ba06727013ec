"""An agent's recorded games as chats, for fine-tuning a language model."""

import json
import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from solitaire_agents.benchmark.datasets import runs_in, warn_of_benchmark_deals
from solitaire_agents.benchmark.records import Record, games_file, variant_of
from solitaire_agents.benchmark.store import RecordStore
from solitaire_envs import Game
from solitaire_envs.support.checks import flag, whole_number
from solitaire_envs.support.files import atomic_writer
from solitaire_envs.text import prompts


def export_chats(
    results: str | os.PathLike[str],
    agent: str | None,
    path: str | os.PathLike[str],
    *,
    turns: int | None = None,
    wins_only: bool = False,
) -> int:
    """Write a JSON line of `messages` for each game, or for each `turns` moves, and count them."""
    turns = None if turns is None else whole_number("turns", turns, 1)
    wins_only, lines, deals = flag("wins_only", wins_only), 0, []
    if Path(path).exists():
        raise ValueError(f"{path} exists already")
    with closing(RecordStore(games_file(results))) as store, atomic_writer(Path(path)) as file:
        game, labels = variant_of(store.header).game, runs_in(store.header, agent)
        for record in (record for label in labels for record in store.games(label)):
            if record.moves and (record.result == "won" or not wins_only):
                deals.append(record.deal)
                about = {"deal": str(record.deal), "result": record.result}
                for messages in _chats(game, record, turns or len(record.moves)):
                    file.write(json.dumps({"messages": messages} | about).encode() + b"\n")
                    lines += 1
        if not lines:
            what = "won no game" if wins_only else "made no move"
            raise ValueError(f"{labels[0]} {what} in {results}")
    warn_of_benchmark_deals(deals)
    return lines


def _chats(game: Game, record: Record, turns: int) -> Iterator[list[dict[str, Any]]]:
    """A chat agent's own replies are kept. Any other agent is made to reply with just its move."""
    replies = {entry["move"]: entry["text"] for entry in record.transcript if not entry["refusal"]}
    state, messages = game.deal_state(record.deal), list[dict[str, Any]]()
    for number, move in enumerate(record.moves):
        observation, mask = game.observe(state)
        text = prompts.position(game, observation, prompts.legal_names(game, mask))
        messages += [
            {"role": "user", "content": text if messages else prompts.with_rules(game, text)},
            {"role": "assistant", "content": replies.get(number, f"Move: {move}")},
        ]
        if len(messages) == 2 * turns or number == len(record.moves) - 1:
            yield messages
            messages = []
        state = game.step_states(state[None], [game.action_id(move)]).states[0]
