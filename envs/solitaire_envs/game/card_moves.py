"""Which card each legal action moves, and where to, read from "cards" or "visible" observations."""

import functools
from typing import NamedTuple

import numpy as np

from solitaire_envs.arrays import Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.game.card_view import ANY, FEATURES, NOWHERE, PILES, Move

_WIDTH = len(FEATURES)
_PILE, _INDEX, _PLACE, _ABOVE = map(FEATURES.index, ("pile", "index", "place", "above"))


class CardMoves(NamedTuple):
    """An entry for each legal action of a batch, in the order of `np.nonzero(masks)`.

    A card is given as its row in `views(observations)["cards"]`. -1 is for none, or not known.
    """

    games: Words
    """The row of the batch."""
    actions: Words
    cards: Words
    """The card that moves. Any cards that lie on it move too."""
    others: Words
    """The card that it lands on, or with which it leaves as a pair."""
    piles: Words
    """The kind of pile that it goes to, as an index into `PILES`; 0 if no card moves."""
    indices: Words
    """Which pile of that kind; -1 if the game chooses, as among empty columns."""
    places: Words
    """Where in that pile, if the player chooses, as in a row of a grid."""


@inlined
def _find(seen: Bytes, pile: int, index: int, place: int, above: int) -> int:
    for at in range(0, len(seen) - _WIDTH if pile != NOWHERE else 0, _WIDTH):
        in_pile = seen[at + _PILE] == pile and seen[at + _INDEX] == index
        if in_pile and seen[at + _ABOVE] == above and (place == ANY or seen[at + _PLACE] == place):
            return at // _WIDTH
    return ANY


@kernel
def _resolve(observations: Bytes, moves: Words, games: Words, actions: Words, out: Words) -> None:
    for entry in range(len(games)):
        seen = observations[games[entry]]
        card, pile, index, place, other, from_pile, from_index, above = moves[actions[entry]]
        if card == ANY:
            card = _find(seen, from_pile, from_index, ANY, above)
        if other == ANY:
            other = _find(seen, pile, index, place, 0)
        elif index == ANY and seen[_WIDTH * other + _PILE] == pile:
            index = seen[_WIDTH * other + _INDEX]
        out[0, entry], out[1, entry] = card, other
        out[2, entry], out[3, entry], out[4, entry] = pile, index, place


@functools.cache
def _as_array(moves: tuple[Move, ...], cards: int) -> Words:
    for action, move in enumerate(moves):
        if not (ANY <= move.card < cards and ANY <= move.other < cards):
            raise ValueError(f"the move of action {action} names a row outside the deck: {move}")
        if not 0 <= move.to_pile < len(PILES):
            raise ValueError(f"the move of action {action} goes to no kind of pile: {move}")
    return np.array(moves, np.int64)


def resolve_moves(moves: tuple[Move, ...], observations: Bytes, masks: object) -> CardMoves:
    allowed = np.asarray(masks)
    if allowed.shape != (len(observations), len(moves)):
        raise ValueError(
            f"masks must have shape ({len(observations)}, {len(moves)}), not {allowed.shape}"
        )
    games, actions = np.divmod(np.flatnonzero(allowed), len(moves))
    out = np.empty((5, len(games)), np.int64)
    table = _as_array(moves, observations.shape[1] // _WIDTH - 1)
    _resolve(observations, table, games, actions, out)
    return CardMoves(games, actions, *out)
