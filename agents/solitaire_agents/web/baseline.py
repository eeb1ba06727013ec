"""A person plays a benchmark's deals in order, once each.

The game under way is stored at every move, so that no reload or restart gives a second attempt.
"""

import json
import threading
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

from solitaire_agents.benchmark.scorecard import Scorecard
from solitaire_agents.support.stored import Format
from solitaire_agents.web.link import Name, Replay
from solitaire_agents.web.menu import Menu
from solitaire_agents.web.view import view_of
from solitaire_envs.support.files import write_text

_UNFINISHED = Format("solitaire-rl/unfinished-game", 1, "unfinished game")


class Turn(msgspec.Struct, forbid_unknown_fields=True):
    game: Name
    at: tuple[int, int] | None = None
    """The deal's place and the count of moves that the page shows. None only asks for the table."""
    move: Name | None = None
    """None gives up."""


class _Unfinished(msgspec.Struct):
    number: int
    moves: tuple[str, ...]


class Baselines:
    def __init__(self, menu: Menu, player: str, record: tuple[Path, Scorecard] | None) -> None:
        """`record` is for the opening game. Any other gets a folder under `results`."""
        self._menu, self._player = menu, player
        self._folders = {
            game: Path("results", _file_name(f"{player}-{game}")).absolute() for game in menu.ids
        }
        self._cards: dict[str, Scorecard] = {}
        if record:
            self._folders[menu.opening.game], self._cards[menu.opening.game] = record
        self._lock = threading.Lock()

    def about(self, turn: Turn) -> dict[str, str]:
        """What beginning would mean. It writes nothing."""
        game = self._menu.usual_game(turn.game)
        options = ", ".join(f"{name}={value}" for name, value in game.options.items())
        where = self._folders[turn.game]
        return {"text": f"You play {turn.game} ({options}) as {self._player}, into {where}."}

    def table(self, game: str) -> Replay:
        with self._lock:
            return self._current(game)[1]

    def take(self, turn: Turn) -> dict[str, Any]:
        with self._lock:
            number, table = self._current(turn.game)
            card, result = self._card(turn.game), None
            if turn.at is not None:
                if turn.at != (number, len(table.actions)):
                    raise ValueError("This game has gone on in another tab.")
                table = table if turn.move is None else table.after((turn.move,))
                if turn.move is None or table.is_over or len(table.actions) == card.step_limit:
                    result = card.add(number, list(table.actions)).result
                    self._unfinished(turn.game).unlink(missing_ok=True)
                else:
                    fields = _UNFINISHED.stamp({"number": number, "moves": table.moves})
                    write_text(self._unfinished(turn.game), json.dumps(fields))
            score = f"{self._player} has won {card.wins:,} of {card.played:,}"
            return view_of(table) | {
                "baseline": {"game": turn.game, "at": (number, len(table.actions))},
                "standing": f"{turn.game}, game {number + 1:,} of {card.total:,}: {score}",
                "more": card.played < card.total,
                **({"status": result, "legal": [], "gestures": []} if result else {}),
            }

    def _card(self, game: str) -> Scorecard:
        if game not in self._cards:
            options = self._menu.changes(game, self._menu.usual_game(game))
            folder, env_id = self._folders[game], self._menu.ids[game]
            self._cards[game] = Scorecard(folder, self._player, env_id, options)
        return self._cards[game]

    def _unfinished(self, game: str) -> Path:
        return self._folders[game] / _file_name(f"unfinished-{self._player}.json")

    def _current(self, game: str) -> tuple[int, Replay]:
        card = self._card(game)
        following = card.next_deal()
        if following is None:
            score = f"{self._player} won {card.wins:,} of {card.total:,}"
            raise ValueError(f"Every deal in {self._folders[game]} has been played: {score}.")
        (number, deal), path = following, self._unfinished(game)
        table = Replay(card.game, card.game.deal_state(deal))
        if path.exists():
            _, stored = _UNFINISHED.read(path.read_bytes(), path, _Unfinished)
            if stored.number == number:
                table = table.after(stored.moves)
        return number, table


def _file_name(text: str) -> str:
    return quote(text, safe="")
