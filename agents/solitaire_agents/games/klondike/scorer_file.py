"""A move scorer's weights on disk."""

import functools
from pathlib import Path

import numpy as np

from solitaire_agents.environments import package_version
from solitaire_agents.games.klondike.lanes import WIDTH
from solitaire_agents.games.klondike.scorer import TABLE_ROWS, aligned
from solitaire_agents.network.archive import Archive, read_archive, write_archive
from solitaire_agents.network.catalog import SHIPPED
from solitaire_envs.arrays import Floats
from solitaire_envs.klondike import Klondike


def write_scorer(path: Path, table: Floats, game: Klondike, games: int, seed: int) -> None:
    passes = f" --passes {game.passes}" if game.passes else ""
    description = {
        "env_id": "Solitaire/KlondikeForward-v0",
        "game": "Klondike",
        "options": game.options,
        "policy": "scorer",
        "seed": seed,
        "steps": games,
        "command": f"solitaire-rl train-scorer {path.name} --draw {game.draw}{passes} "
        f"--games {games} --seed {seed}",
        "package_version": package_version(),
    }
    write_archive(path, Archive(description, {"table": table.astype(np.float16)}), compress=True)


def read_scorer(game: Klondike, path: str | None = None) -> Floats:
    """The scorer at `path`, or the shipped one for the game's draw and kind of pass limit."""
    name = f"scorer-draw{game.draw}{'-limited' if game.passes else ''}.npz"
    file = SHIPPED / name if path is None else Path(str(path))
    return _read(file, game.draw, file.stat().st_mtime_ns if file.exists() else 0)


@functools.lru_cache(8)
def _read(path: Path, draw: int, modified: int) -> Floats:
    description, arrays = read_archive(path)
    if "table" not in arrays or arrays["table"].shape != (TABLE_ROWS, WIDTH):
        raise ValueError(f"{path} is not a move scorer: make one with `solitaire-rl train-scorer`")
    if description["options"].get("draw") != draw:
        raise ValueError(f"{path} was not trained for draw={draw}")
    return aligned(arrays["table"])
