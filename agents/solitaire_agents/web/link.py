"""A game as a link carries it. The link is all that the server needs to play it again."""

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


_recent: dict[tuple[Game, str | None, str | None], Knowledge] = {}
"""The latest of a few games, since most requests only add a move to the last."""


def replay(game: Game, link: Link) -> Knowledge:
    key, moves = (game, link.deal, link.position), link.moves
    known = _recent.get(key)
    if known is None or known.moves not in (moves, moves[:-1]):
        known = _start(game, link)
    known = known.after(moves[len(known.moves) :])
    if len(_recent) >= _MOST_RECENT:
        _recent.clear()
    _recent[key] = known
    return known


def _start(game: Game, link: Link) -> Knowledge:
    if link.position is not None:
        if link.deal is not None:
            raise ValueError("give a deal or a position, not both")
        return read_position(game, link.position)
    deal = parse_deal(link.deal or "", game)
    if deal is None:
        raise ValueError("give a deal or a position")
    return Knowledge(game, game.deal_state(deal))
