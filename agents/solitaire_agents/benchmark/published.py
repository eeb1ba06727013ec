"""Ceilings and published win rates. Each game's kit has its own."""

from solitaire_agents.kit import Reference, kit_for
from solitaire_envs import Game

__all__ = ["Reference", "references"]


def references(game: Game) -> list[Reference]:
    """The figures that compare with `game` on random deals."""
    return kit_for(game).references(game)
