"""A game as a link carries it. The server keeps no games: it plays each again from its deal."""

import random
from typing import Annotated

import msgspec

from solitaire_envs import Game, parse_deal
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.game.position_text import MOST_TEXT
from solitaire_envs.game.typed_position import read_position

MOST_MOVES = 10_000
_MOST_RECENT = 16
_FRESH_DEALS = range(1_000_000, 10_000_000)  # short to type, and past any usual benchmark

Name = Annotated[str, msgspec.Meta(max_length=200)]
Text = Annotated[str, msgspec.Meta(max_length=MOST_TEXT)]
Option = bool | int | float | Name | None


class Link(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    game: Name
    options: dict[Name, Option] = {}
    deal: Text | None = None
    position: Text | None = None
    moves: Annotated[tuple[Name, ...], msgspec.Meta(max_length=MOST_MOVES)] = ()

    def dealt(self) -> "Link":
        """This link, with a fresh deal if it has no start."""
        if self.deal is None and self.position is None:
            return msgspec.structs.replace(self, deal=str(random.choice(_FRESH_DEALS)))
        return self


_recent: dict[tuple[Game, str], Knowledge] = {}
"""Typed positions are slow to replay, and most requests only add a move to the last."""


def replay(game: Game, link: Link) -> Knowledge:
    if link.position is not None:
        if link.deal is not None:
            raise ValueError("give a deal or a position, not both")
        return _from_position(game, link.position, link.moves)
    deal = parse_deal(link.deal or "", game)
    if deal is None:
        raise ValueError("give a deal or a position")
    return Knowledge(game, game.deal_state(deal)).after(link.moves)


def _from_position(game: Game, text: str, moves: tuple[str, ...]) -> Knowledge:
    known = _recent.get((game, text))
    if (
        known is None
        or moves[: len(known.moves)] != known.moves
        or len(moves) > len(known.moves) + 1
    ):
        known = read_position(game, text)
    known = known.after(moves[len(known.moves) :])
    if len(_recent) >= _MOST_RECENT:
        _recent.clear()
    _recent[game, text] = known
    return known
