"""FreeCell. docs/freecell.md gives the rules, the observation and the actions."""

from solitaire_envs.freecell.game import FreeCell

__all__ = ["FreeCell"]
