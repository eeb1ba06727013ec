"""Leaving until after a card has shown those moves of a line that can wait."""

import numpy as np

from solitaire_agents.engine.calling import call
from solitaire_agents.engine.simulator import copy_words
from solitaire_agents.network.scoring import Context, is_legal
from solitaire_agents.planning.lines import Line, Lister, Moves, Step, hash_of
from solitaire_envs.arrays import Words
from solitaire_envs.compiled import kernel


@kernel
def _end_of(context: Context, root: Words, moves: Words, node: Words, key: Words) -> int:
    """The hash of where the moves lead, or 0 if one is illegal."""
    copy_words(root, node, len(node))
    for move in moves:
        if not is_legal(context, node, move):
            return 0
        call(context.kernels.play, node, context.world, move)
    return hash_of(context, node, key)


@kernel
def _postpone(
    context: Context, root: Words, line: Words, node: Words, key: Words
) -> tuple[int, int]:
    """Put after a line's last move those that can follow it to the same end.

    Gives the count of the rest, and the hash of where they lead.
    """
    end, size = _end_of(context, root, line, node, key), len(line)
    for place in range(size - 2, -1, -1):
        for at in range(place, size - 1):
            line[at], line[at + 1] = line[at + 1], line[at]
        if _end_of(context, root, line, node, key) == end:
            size -= 1
            continue
        for at in range(size - 2, place - 1, -1):
            line[at], line[at + 1] = line[at + 1], line[at]
    return size, _end_of(context, root, line[:size], node, key)


class PostponingLister(Lister):
    """Lines that differ only in moves that can wait count as one."""

    def _urgent(self, moves: Moves, last: Step) -> tuple[Moves, int]:
        line, node = np.array(moves, np.int64), self._root.node
        size, hashed = _postpone(self._context, node, line, node.copy(), self._key)
        return tuple(line[:size].tolist()), hashed

    def rivals(self, best: Line, lines: list[Line]) -> list[Line]:
        """The likelier lines after which `best` can still be played, each followed by it."""
        found, node = [], self._root.node
        for line in lines:
            moves = (*line.urgent, *(move for move in best.moves if move not in line.urgent))
            is_likelier = line.cost < best.cost
            if is_likelier and _end_of(
                self._context, node, np.array(moves), node.copy(), self._key
            ):
                found.append(line._replace(moves=moves))
        return found
