"""A person's games in a benchmark's folder, stored one at a time."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from solitaire_agents.benchmark.ledger import Ledger
from solitaire_agents.benchmark.playing import record_of
from solitaire_agents.benchmark.records import GAMES, Record, is_numbered
from solitaire_agents.benchmark.run import deals_of, grow, new_header, open_ledger
from solitaire_agents.engine import referee
from solitaire_agents.support.environments import full_id, make_env, step_limit_of, unwrap
from solitaire_envs import Deal
from solitaire_envs.game import LOST, WON

_PERSON = ["person"]  # in place of a fingerprint, so that no agent can take over these games
_DEALS = 1000


class Scorecard:
    """What is not given is taken from the benchmark in `folder`, if there is one."""

    def __init__(
        self, folder: Path, player: str, env_id: str, options: dict[str, Any], deals: Any = None
    ) -> None:
        self._folder, self._player, seed = folder.absolute(), player, 0
        self.env_id, self.options = full_id(env_id), options
        env = make_env(self.env_id, options)
        self.game, self.step_limit = unwrap(env).game, step_limit_of(env)
        if (folder / GAMES).exists():
            with closing(Ledger(folder / GAMES)) as ledger:
                seed, deals = ledger.header["seed"], _own_deals(ledger) if deals is None else deals
        self._deals = deals_of(_DEALS if deals is None else deals, self.game)
        self._header = new_header(self.env_id, self.game, options, self._deals, seed)
        self.total, self.played, self.wins = len(self._deals), 0, 0
        with self._open():
            pass

    @contextmanager
    def _open(self) -> Iterator[Ledger]:
        with ExitStack() as stack:
            ledger = open_ledger(stack, self._folder, self._header, self._deals, replay=False)
            marks, player = ledger.header["fingerprints"], self._player
            if ledger.count(player) and marks.get(player) != _PERSON:
                raise ValueError(f"{player} is an agent in {self._folder}: choose another --name")
            grow(ledger, self._header, {player: None}, marks | {player: _PERSON})
            yield ledger
            self.played = min(self.total, ledger.unbroken(player))
            self.wins = sum(record.result == "won" for record in ledger.games(player, self.played))

    def next_deal(self) -> tuple[int, Deal] | None:
        return (self.played, self._deals[self.played]) if self.played < self.total else None

    def add(self, number: int, actions: list[int]) -> Record:
        """Store a game as it stands. One that has not ended is given up."""
        state = self.game.deal_state(self._deals[number])
        status = referee.replay(self.game, state, actions)
        unfinished = "truncated" if len(actions) == self.step_limit else "conceded"
        result, place = (
            {WON: "won", LOST: "lost"}.get(status, unfinished),
            (number, self._deals[number]),
        )
        record = record_of(self.game, self._player, place, result, actions, state)
        with self._open() as ledger:
            is_next = number == ledger.unbroken(self._player) and status != referee.ILLEGAL
            ledger.add([record] * is_next)
        if not is_next:
            raise ValueError("This game has been played elsewhere.")
        return record


def _own_deals(ledger: Ledger) -> int | Sequence[Deal]:
    header = ledger.header
    if is_numbered(header):
        return int(header["deals"])
    for agent in header["agents"]:
        if ledger.count(agent) == header["deals"]:
            return [record.deal for record in ledger.games(agent)]
    raise ValueError("no agent has finished this benchmark's list of deals: give it with --deals")
