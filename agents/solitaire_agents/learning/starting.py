"""The weights that a warm start, or `load_model`, begins from."""

import os
from pathlib import Path
from typing import Any

from solitaire_agents.network.archive import Archive, read_archive
from solitaire_agents.network.cards.player import count_layers
from solitaire_agents.network.catalog import shipped_archive, shipped_files, weights_file
from solitaire_agents.support.environments import Variant
from solitaire_envs import Game


def starting_archive(source: str | os.PathLike[str], game: Game, reward: str) -> Archive:
    """A shipped network, as `NAME` or `NAME@ID`, or a run's. It may be for other options."""
    name, at, env_id = os.fspath(source).partition("@")
    if isinstance(source, str) and shipped_files(name, game):
        if at:
            other = Variant.named(env_id)
            archive = shipped_archive(name, other.game, other.reward)
        else:
            archive = shipped_archive(name, game, reward)
    elif Path(source).exists():
        archive = read_archive(weights_file(Path(source)))
    else:
        raise ValueError(f"{source} is neither a shipped network of this game, nor a run folder")
    trained = archive.description["game"]
    is_for_any_game = archive.description["policy"] == "cards"
    if not is_for_any_game and trained not in [owner.__name__ for owner in type(game).__mro__]:
        raise ValueError(f"{source} has weights for {trained}, not {type(game).__name__}")
    if archive.description["policy"] == "evaluation":
        raise ValueError(f"{source} holds a value network alone: give it as value_init={source}")
    if "actor.hidden.bias" not in archive.arrays and archive.description["policy"] != "module":
        raise ValueError(f"{source} has no policy's weights")
    return archive


def shape_of(archive: Archive) -> dict[str, Any]:
    """The settings that a network must have to take these weights."""
    description = archive.description
    if description["policy"] == "module":
        return {"policy": "module"}
    width = len(archive.arrays["actor.hidden.bias"])
    if description["policy"] == "cards":
        return {"policy": "cards", "width": width, "layers": count_layers(archive.arrays)}
    return {"policy": description["policy"], "features": description["features"], "width": width}
