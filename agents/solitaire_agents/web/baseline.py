"""A person plays a benchmark's deals in order, once each.

The game under way is stored at every move, so that no reload or restart gives a second attempt.
"""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from solitaire_agents.benchmark.records import Record
from solitaire_agents.benchmark.scorecard import Scorecard
from solitaire_agents.benchmark.statistics import wilson
from solitaire_agents.web.link import MOST_MOVES, Name
from solitaire_agents.web.menu import Menu, title_of
from solitaire_agents.web.unfinished import PersonsGame, Unfinished, UnfinishedFile, file_name
from solitaire_agents.web.view import ENDED, view_of
from solitaire_envs import Deal, Game
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.render.page import to_page
from solitaire_envs.render.scene import Scene

REHEARSED = "the deal had been opened in free play"
_RETRY_SECONDS = 2


class Turn(msgspec.Struct, forbid_unknown_fields=True):
    game: Name
    at: tuple[int, int] | None = None
    """The deal's place and the count of moves that the page shows. None only asks for the table."""
    move: Name | None = None
    """None gives up."""
    then: Annotated[tuple[Name, ...], msgspec.Meta(max_length=MOST_MOVES)] = ()
    """The moves that follow it, when a run goes card by card."""


def _deal_keys(game: Game, deal: Deal) -> set[tuple[int, Deal | bytes]]:
    """A deal under any options of its game, whether it is given by number or card by card."""
    return {(hash(game.action_names), key) for key in (deal, game.deal_cards(deal).tobytes())}


class Baseline:
    """One person in one folder."""

    def __init__(self, card: Scorecard) -> None:
        self.card, self.file = card, UnfinishedFile(card.folder, card.player)
        self.has_ended = False
        """The game that the page shows is over, and the next has not been asked for."""
        self._delay = ""
        self._retry: threading.Timer | None = None
        self._lock = threading.RLock()

    def _games(self) -> Unfinished:
        """The game under way, whose number is past the last deal once all have been played."""
        stored, played = self.file.read() or Unfinished(0, ()), len(self.card.results)
        waiting = tuple(game for game in stored.waiting if game.number >= played)
        number = played + len(waiting)
        return replace(
            stored if stored.number == number else Unfinished(number, ()), waiting=waiting
        )

    def deal_under_way(self) -> Deal | None:
        with self._lock:
            number = self._games().number
            return self.card.deals[number] if number < len(self.card.deals) else None

    def replay(self) -> Knowledge:
        with self._lock:
            game, games = self.card.game, self._games()
            state = game.deal_state(self.card.deals[games.number])
            return Knowledge(game, state).after(games.moves)

    def take(self, turn: Turn, rehearsed: bool) -> dict[str, Any]:
        with self._lock:
            self.file.claim()
            self.store_waiting()
            games, card = self._games(), self.card
            if games.number >= len(card.deals):
                self.has_ended, empty = True, to_page(Scene(7, 3, ()))
                view = {"scene": empty, "status": "finished", "moves": 0, "buttons": []}
                view["rules"] = card.game.rules_text
                return view | ENDED | self._standing(turn.game, len(card.deals) - 1, 0)
            games = replace(games, rehearsed=games.rehearsed or rehearsed)
            known, result = self.replay(), None
            if turn.at is not None:
                if turn.at != (games.number, len(games.moves)):
                    raise ValueError("This game has gone on in another tab.")
                line = () if turn.move is None else (turn.move, *turn.then)
                room = card.step_limit - len(games.moves) if card.step_limit > 0 else len(line)
                known = known.after(line[:room])
                card.create()
                if not line or known.is_over or len(known.actions) == card.step_limit:
                    ended = PersonsGame(games.number, known.moves, games.rehearsed)
                    result = self._record(ended).result
                    waiting = (*games.waiting, ended)
                    self.file.write(Unfinished(games.number + 1, (), waiting=waiting))
                    self.store_waiting()
                else:
                    self.file.write(replace(games, moves=known.moves))
            self.has_ended = result is not None
            view = view_of(known, card.reward) | ({"status": result, **ENDED} if result else {})
            return view | self._standing(turn.game, games.number, len(known.actions), games)

    def _record(self, game: PersonsGame) -> Record:
        return self.card.record(game.number, game.moves, REHEARSED if game.rehearsed else "")

    def _waiting(self) -> list[Record]:
        waiting = self._games().waiting
        return [self._record(game) for game in waiting if game.number < len(self.card.deals)]

    def store_waiting(self) -> None:
        """Move the games that have ended into the benchmark, now or as soon as it is free."""
        with self._lock:
            self._delay = ""
            if self._retry:
                self._retry.cancel()
            try:
                if records := self._waiting():
                    self.card.add(records)
                    self.file.write(self._games())
            except (ValueError, OSError) as error:
                self._delay = f"Your game is kept, and will be added to the results later: {error}."
                self._retry = threading.Timer(_RETRY_SECONDS, self.store_waiting)
                self._retry.daemon = True
                self._retry.start()

    def _standing(
        self, name: str, number: int, moves: int, games: Unfinished | None = None
    ) -> dict[str, Any]:
        card, total = self.card, len(self.card.deals)
        results = card.results + [record.result for record in self._waiting()]
        wins, notices = results.count("won"), [self._delay]
        if games and games.rehearsed:
            notices.append(f"This game's record will say that {REHEARSED}.")
        if len(results) == total:
            rate, low, high = wilson(wins, total)
            notices.append(
                f"That was the last deal. {card.player} won {wins:,} of {total:,}, or {rate:.0%} "
                f"(95% interval {low:.0%} to {high:.0%}). To compare that with the agents, open "
                f"{card.folder / 'report.html'}."
            )
        score = f"{card.player} has won {wins:,} of {len(results):,}"
        return {
            "baseline": {"game": name, "at": (number, moves)},
            "standing": f"{title_of(name)}: game {number + 1:,} of {total:,}. {score}.",
            "more": len(results) < total,
            "notice": " ".join(filter(None, notices)),
            "title": title_of(name),
        }


class Baselines:
    """A baseline for each game on the menu."""

    def __init__(self, menu: Menu, player: str, record: Scorecard | None) -> None:
        """`record` is for the opening game. Any other gets a folder under `results`."""
        self._menu, self._player = menu, player
        self._folders = {
            name: Path("results", file_name(f"{player}-{name}")).absolute() for name in menu.ids
        }
        self._begun: dict[str, Baseline] = {}
        self._opened_freely: set[tuple[int, Deal | bytes]] = set()
        self._lock = threading.Lock()
        self.recorded = menu.opening.game if record else None
        if record:
            baseline = self._begun[menu.opening.game] = Baseline(record)
            self._folders[menu.opening.game] = record.folder
            baseline.file.claim()
            baseline.store_waiting()
        for name, folder in self._folders.items():
            with suppress(ValueError, OSError):  # it is explained if that baseline is asked for
                if folder.exists() and UnfinishedFile(folder, player).path.exists():
                    self._baseline(name)

    def _baseline(self, name: str) -> Baseline:
        with self._lock:
            if name not in self._begun:
                options = self._menu.changes(name, self._menu.usual_game(name))
                card = Scorecard(self._folders[name], self._player, self._menu.ids[name], options)
                self._begun[name] = Baseline(card)
            return self._begun[name]

    def about(self, turn: Turn) -> dict[str, str]:
        """What beginning would mean. It writes nothing."""
        changes = self._menu.changes(turn.game, self._menu.usual_game(turn.game))
        options = ", ".join(f"{name}={value}" for name, value in changes.items())
        rules = f"with {options}" if options else "with its usual options"
        title = f"{title_of(turn.game)} ({turn.game})"
        where = f"Your games go to {self._folders[turn.game]}."
        return {"text": f"You play {title}, {rules}, as {self._player}. {where}"}

    def take(self, turn: Turn) -> dict[str, Any]:
        baseline = self._baseline(turn.game)
        deal = baseline.deal_under_way()
        keys = set() if deal is None else _deal_keys(baseline.card.game, deal)
        return baseline.take(turn, rehearsed=bool(keys & self._opened_freely))

    def replay(self, name: str) -> Knowledge | None:
        """The game that the page shows, or None if it is over."""
        baseline = self._baseline(name)
        over = baseline.has_ended or baseline.deal_under_way() is None
        return None if over else baseline.replay()

    def allow_free_play(self, game: Game, deal: Deal) -> None:
        """Refuse a baseline's deal under way. Any other is remembered, to mark its record."""
        keys = _deal_keys(game, deal)
        for baseline in list(self._begun.values()):
            current = baseline.deal_under_way()
            if current is not None and keys & _deal_keys(baseline.card.game, current):
                raise ValueError(
                    f"{self._player} is playing this deal as a baseline, so it cannot be played "
                    "freely until that game ends"
                )
        self._opened_freely |= keys
