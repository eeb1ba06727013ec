"""All that serves only the networks' and the runs' files of earlier releases."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from solitaire_agents.network.lanes import WIDTH
from solitaire_agents.network.table import SECOND_LAYER, actor_arrays
from solitaire_envs import Game, env_ids, make_game
from solitaire_envs.arrays import Floats, Words

TIE = 1e-4
"""Logits this close may be equal but for rounding."""


def migrate_weights(description: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Bring a weights file up to date, in place. Raises a ValueError if it is damaged."""
    description.setdefault("features", 1)
    description["algo"] = description.get("algo") or description.get("settings", {}).get("algo")
    if description["policy"] == "scorer":  # version 1's, which read the second features
        table = arrays.get("table", np.empty(0))
        if table.shape[1:] != (WIDTH,) or len(table) <= SECOND_LAYER + WIDTH:
            raise ValueError("it has no scorer's table")
        description.update(policy="structured", features=2, algo="reinforce")
        arrays.clear()
        arrays.update(actor_arrays(table.astype(np.float32), WIDTH))


def run_settings(stored: dict[str, Any], version: int, own: Collection[str]) -> dict[str, Any]:
    """Before version 3, a run stored the settings of every algorithm, and not just its `own`."""
    return stored if version >= 3 else {name: stored[name] for name in stored if name in own}


def game_of_sizes(shape: tuple[int, ...] | None, actions: int) -> Game:
    """The observation space in an SB3 file from 0.1.0 does not name its game."""
    for game in map(make_game, env_ids()):
        if ((game.layout.size,), len(game.action_names)) == (shape, actions):
            return game.forward_rules
    raise ValueError(f"no game has observations of shape {shape} and {actions} actions")


def has_old_ties(description: Mapping[str, Any]) -> bool:
    """Whether these weights chose between equal moves by the rounding of 0.1.0's sums."""
    is_first = description.get("version") == description.get("features") == 1
    return is_first and description["policy"] == "structured"


def old_logits(
    weights: Mapping[str, Floats], position: Words, moves: Words, moves_first: bool
) -> Floats:
    """Those sums, in their order, from the embedding rows of a position and of its moves."""
    positions = np.tile(position, (len(moves), 1))
    rows = np.concatenate([moves, positions] if moves_first else [positions, moves], axis=1)
    first = np.maximum(weights["actor.embedding"].take(rows.T, 0).sum(0) + weights["actor.bias"], 0)
    second = np.maximum(first @ weights["actor.hidden.weight"].T + weights["actor.hidden.bias"], 0)
    logits: Floats = np.concatenate([first, second], axis=1) @ weights["actor.out.weight"][0]
    return logits
