"""Action `card`, which plays it onto the waste, then `draw`."""

from solitaire_envs.cards import NAMES

DRAW = 52
ACTION_NAMES = (*(f"{name}>W" for name in NAMES), "draw")
