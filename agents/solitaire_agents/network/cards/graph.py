"""A batch of observations as the card network takes it.

Each observation has a *node* for the table as a whole, and then one for each card that is in play
and whose place is known. A node hears from others by *relations*. A relation leads to one node, or
to the sum of a *group*, such as the cards of one rank or of one pile.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solitaire_agents.network.cards import features
from solitaire_agents.network.cards.table import (
    INDEX,
    NO_CARD,
    NODE,
    PILE,
    RANK,
    SUIT,
    CardTable,
    neighbour,
    new_table,
    read_table,
)
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.game import card_view as view

# Within one observation, the groups and then the nodes are numbered by *slots*. Slot 0 is always
# empty, and slot 1 is for members that no relation leads to.
_EMPTY, _UNREAD, _ALL, _RANKS = 0, 1, 2, 3
_COLOURS = _RANKS + 13  # a rank in one colour
_NAMES = _COLOURS + 26  # a rank in one suit
_PILES = _NAMES + 52
_MOST_PILES = 16  # of one kind; any more share the last group
FIRST_NODE = _PILES + 2 * _MOST_PILES + len(view.PILES)
GROUPS = 5
"""How many a node is a member of."""
RELATIONS = {
    "itself": 1.0,
    "all": 1 / 16,
    "under": 1.0,
    "second under": 1.0,
    "over": 1.0,
    "second over": 1.0,
    "pile": 0.25,
    "same rank": 0.5,
    "same rank and colour": 0.7,
    "totalling 13": 0.5,
    "round the corner": 0.5,
    "one up": 0.5,
    "one up in the other colour": 0.7,
    "one up in suit": 1.0,
    "one down": 0.5,
    "one down in the other colour": 0.7,
    "one down in suit": 1.0,
}
"""Each with the factor that brings its sum near to the size of one node."""

Slots = NDArray[np.int16]


class Graph(NamedTuple):
    starts: Words
    """Where each observation's nodes start, and last where they all end."""
    owners: Words
    """Each node's observation."""
    table_rows: Words
    """The embedding rows of each observation."""
    node_rows: Words
    groups: Slots
    """For each node, the slots of its groups."""
    relations: Slots
    """For each node, the slot that each relation leads to."""
    move_rows: Words
    """The embedding rows of each legal move."""
    move_nodes: Words
    """The nodes of each move's card, its target, the card that it uncovers, and its table."""

    @property
    def slots(self) -> int:
        """Enough for any one observation."""
        return FIRST_NODE + int(np.diff(self.starts).max(initial=0))


@inlined
def _slot_of(table: CardTable, row: int) -> int:
    return _EMPTY if row == NO_CARD else int(FIRST_NODE + table.cards[row, NODE])


def _slots_by_name(name: int) -> list[int]:
    """A card's groups by rank, colour and suit. Then its relations from "totalling 13" on."""
    rank, suit = divmod(name, 4)
    red = int(suit in (1, 2))
    slots = [_RANKS + rank, _COLOURS + 2 * rank + red, _NAMES + name]
    slots.append(_RANKS + 11 - rank if rank < 12 else _EMPTY)
    slots.append(_RANKS + 12 - rank if rank in (0, 12) else _EMPTY)
    for other in (rank + 1, rank - 1):
        groups = _RANKS + other, _COLOURS + 2 * other + 1 - red, _NAMES + 4 * other + suit
        slots += groups if 0 <= other < 13 else [_EMPTY] * 3
    return slots


_BY_NAME = np.array([_slots_by_name(name) for name in range(52)], np.int16)


@inlined
def _relate(table: CardTable, card: Words, groups: Slots, out: Slots) -> None:
    """Fill in a card's groups, and its relations in the order of `RELATIONS`."""
    name, pile = 4 * card[RANK] + card[SUIT], _PILES + 2 * _MOST_PILES + card[PILE]
    if card[PILE] == view.IN_COLUMN or card[PILE] == view.IN_ROW:
        pile = (
            _PILES + _MOST_PILES * (card[PILE] == view.IN_ROW) + min(card[INDEX], _MOST_PILES - 1)
        )
    groups[0], groups[1] = _ALL, pile
    for group in range(3):
        groups[2 + group] = _BY_NAME[name, group]
    out[0], out[1] = FIRST_NODE + card[NODE], _ALL
    for second in range(2):
        out[2 + second] = _slot_of(table, neighbour(table, card, -1, second))
        out[4 + second] = _slot_of(table, neighbour(table, card, 1, second))
    out[6], out[7], out[8] = pile, groups[2], groups[3]
    for relation in range(8):
        out[9 + relation] = _BY_NAME[name, 3 + relation]


@kernel
def _fill(observations: Bytes, games: Words, moves: Words, table: CardTable, out: Graph) -> None:
    move = 0
    for game in range(len(observations)):
        first = out.starts[game]
        out.starts[game + 1] = first + 1 + read_table(observations[game], table)
        features.describe_table(table, out.table_rows[game])
        out.owners[first : out.starts[game + 1]] = game
        out.node_rows[first], out.relations[first], out.groups[first] = 0, _EMPTY, _UNREAD
        out.relations[first, 0], out.relations[first, 1] = FIRST_NODE, _ALL
        for card in table.cards:
            if card[NODE]:
                node = first + card[NODE]
                features.describe_card(table, card, out.node_rows[node])
                _relate(table, card, out.groups[node], out.relations[node])
        while move < len(games) and games[move] == game:
            features.describe_move(table, moves[move], out.move_rows[move], out.move_nodes[move])
            for place in range(out.move_nodes.shape[1]):
                out.move_nodes[move, place] += first
            move += 1


def graph_of(game: Game, observations: Bytes, masks: Bools) -> Graph:
    """Its moves are in the order of `np.nonzero(masks)`."""
    found = game.card_moves(observations, masks)  # which checks both arrays
    moves = np.stack([found.cards, found.others, found.piles, found.indices, found.places], axis=1)
    batch, cards = len(observations), len(game.deck)
    most = batch * (cards + 1)
    out = Graph(
        np.zeros(batch + 1, np.int64),
        np.empty(most, np.int64),
        np.empty((batch, features.TABLE_FEATURES), np.int64),
        np.empty((most, features.CARD_FEATURES), np.int64),
        np.empty((most, GROUPS), np.int16),
        np.empty((most, len(RELATIONS)), np.int16),
        np.zeros((len(moves), features.MOVE_FEATURES), np.int64),
        np.zeros((len(moves), 4), np.int64),
    )
    seen = np.require(observations, np.uint8, ["C", "W"])
    _fill(seen, np.ascontiguousarray(found.games), moves, new_table(cards), out)
    each = ("owners", "node_rows", "groups", "relations")
    return out._replace(**{name: getattr(out, name)[: out.starts[-1]] for name in each})
