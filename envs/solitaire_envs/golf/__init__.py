"""Golf. docs/golf.md gives the rules, the observation and the actions."""

from solitaire_envs.golf.actions import DRAW
from solitaire_envs.golf.game import Golf

__all__ = ["DRAW", "Golf"]
