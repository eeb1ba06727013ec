"""Whether a game can be won, by trying every legal move of a slow reference."""

import pickle

from tests.reference import freecell, golf, klondike, pyramid


def _klondike(game):
    columns = sorted(zip(map(tuple, game.down), map(tuple, game.up), strict=True))
    return columns, game.stock, game.waste, game.passes and game.turnovers


POSITION = {
    klondike.Klondike: _klondike,
    golf.Golf: lambda game: (game.columns, game.waste[-1][0], len(game.stock)),
    pyramid.Pyramid: lambda game: (game.pyramid, game.stock, game.waste, game.passes and game.trip),
    freecell.FreeCell: lambda game: (sorted(game.cells), sorted(game.columns)),
}
"""All that decides how a game can go on."""


def can_be_won(start, limit):
    """True or False, or None if there are more than `limit` positions."""
    stack, seen = [start], set()
    while stack and len(seen) <= limit:
        game = stack.pop()
        if game.won:
            return True
        stored = pickle.dumps(game)
        for move in () if game.over else sorted(game.legal()):
            child = pickle.loads(stored)
            child.play(move)
            if (position := repr(POSITION[type(child)](child))) not in seen:
                seen.add(position)
                stack.append(child)
    return None if stack else False
