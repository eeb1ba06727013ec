"""Pyramid. docs/pyramid.md gives the rules, the observation and the actions."""

from solitaire_envs.pyramid.actions import DRAW
from solitaire_envs.pyramid.game import Pyramid

__all__ = ["DRAW", "Pyramid"]
