"""A person's games in a benchmark's folder, stored one at a time."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from solitaire_agents.benchmark.outputs import write_outputs
from solitaire_agents.benchmark.playing import record_of
from solitaire_agents.benchmark.records import GAMES, PERSON, Record, is_numbered
from solitaire_agents.benchmark.run import deals_of, grow, new_header, open_store
from solitaire_agents.benchmark.store import RecordStore
from solitaire_agents.engine import referee
from solitaire_agents.support.environments import (
    full_id,
    make_env,
    reward_of,
    step_limit_of,
    unwrap,
)
from solitaire_agents.support.folders import is_empty_folder
from solitaire_envs import Deal
from solitaire_envs.game import LOST, WON

_DEALS = 1000


class Scorecard:
    """What is not given is taken from the benchmark in `folder`, if there is one.

    Only `create` and `add` write, so the rest works while `bench` runs in the folder.
    """

    def __init__(
        self, folder: Path, player: str, env_id: str, options: dict[str, Any], deals: Any = None
    ) -> None:
        self.folder, self.player, seed = folder.absolute(), player, 0
        self.env_id, path = full_id(env_id), self.folder / GAMES
        env = make_env(self.env_id, options)
        self.game, self.step_limit = unwrap(env).game, step_limit_of(env)
        self.reward = reward_of(env)
        if path.exists():
            with closing(RecordStore(path, replay=False)) as store:
                seed, deals = store.header["seed"], _own_deals(store) if deals is None else deals
        elif not is_empty_folder(self.folder):
            raise ValueError(f"{folder} holds other files than a benchmark: choose another folder")
        self.deals = deals_of(_DEALS if deals is None else deals, self.game)
        self._header = new_header(self.env_id, self.game, options, self.deals, seed)
        self.results: list[str] = []
        """Of the stored games, from the first deal on."""
        if path.exists():
            with closing(RecordStore(path, self._header, self.deals, replay=False)) as store:
                self._read(store)

    def _read(self, store: RecordStore) -> None:
        header, player = store.header, self.player
        is_person = header["fingerprints"].get(player) == PERSON
        if player in header["groups"] or (player in header["agents"] and not is_person):
            raise ValueError(f"{player} is an agent in {self.folder}: choose another --name")
        if player in header["agents"]:
            played = min(len(self.deals), store.unbroken(player))
            self.results = [record.result for record in store.games(player, played)]

    def create(self) -> None:
        """Give a new folder its game and its deals."""
        if not (self.folder / GAMES).exists():
            with ExitStack() as stack:
                open_store(stack, self.folder, self._header, self.deals)

    def record(self, number: int, moves: Sequence[str], note: str = "") -> Record:
        """Of a game as it stands. One that has not ended is given up."""
        deal, actions = self.deals[number], list(map(self.game.action_id, moves))
        state = self.game.deal_state(deal)
        status = referee.replay(self.game, state, actions)
        if status == referee.ILLEGAL:
            raise ValueError(f"the moves of {self.player}'s game {number + 1} are not legal")
        unfinished = "truncated" if len(actions) == self.step_limit else "conceded"
        result = {WON: "won", LOST: "lost"}.get(status, unfinished)
        record = record_of(self.game, self.player, (number, deal), result, actions, state)
        return record._replace(message=record.message or note)

    def add(self, records: Sequence[Record]) -> None:
        """Store games, in the order of their deals. A deal that has a game already keeps it."""
        with ExitStack() as stack:
            store = open_store(stack, self.folder, self._header, self.deals, replay=False)
            self._read(store)
            marks = store.header["fingerprints"] | {self.player: PERSON}
            grow(store, self._header, {self.player: None}, marks)
            for record in records:
                if record.number == store.unbroken(self.player):
                    store.add([record])
            self._read(store)
            write_outputs(store)


def _own_deals(store: RecordStore) -> int | Sequence[Deal]:
    header = store.header
    if is_numbered(header):
        return int(header["deals"])
    for agent in header["agents"]:
        if store.count(agent) == header["deals"]:
            return [record.deal for record in store.games(agent)]
    raise ValueError("no agent has finished this benchmark's list of deals: give it with --deals")
