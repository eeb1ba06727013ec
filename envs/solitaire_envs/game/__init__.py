"""What describes a game: its rules, the layout of its observations, and its positions."""

from solitaire_envs.game.kernels import FORMAT, LOST, PLAYING, STATUS, WON, Kernels, Planning
from solitaire_envs.game.kernels import WIN_REWARD as WIN_REWARD
from solitaire_envs.game.rules import MOVES as MOVES
from solitaire_envs.game.rules import Game

__all__ = ["FORMAT", "LOST", "PLAYING", "STATUS", "WON", "Game", "Kernels", "Planning"]
