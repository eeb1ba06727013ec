"""What describes a game: its rules, the layout of its observations, and its positions."""

from solitaire_envs.game.rules import FORMAT, LOST, PLAYING, STATUS, WON, Game, Kernels, Planning
from solitaire_envs.game.rules import MOVES as MOVES
from solitaire_envs.game.rules import WIN_REWARD as WIN_REWARD

__all__ = ["FORMAT", "LOST", "PLAYING", "STATUS", "WON", "Game", "Kernels", "Planning"]
