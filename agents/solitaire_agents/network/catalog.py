"""Finding weights, and checking that they fit a game."""

import functools
from dataclasses import replace
from pathlib import Path

from solitaire_agents.agent import Agent
from solitaire_agents.network.archive import Archive, read_archive
from solitaire_agents.network.player import NetworkAgent
from solitaire_envs import Game

SHIPPED = Path(__file__).parent.parent / "weights"
BEST = "best.npz"


def weights_file(path: Path) -> Path:
    """The file that a run folder, or a file's own path, stands for."""
    if path.is_dir() and not (path / BEST).exists():
        raise ValueError(f"{path} is not a run folder with a checkpoint: it has no {BEST}")
    return path / BEST if path.is_dir() else path


def from_path(path: Path, game: Game) -> Agent:
    archive = read_archive(weights_file(path))
    if archive.description["policy"] not in ("structured", "mlp"):
        raise ValueError(f"{path} holds a move scorer: use it as search:scorer={path}")
    faults = _misfits(archive, game)
    if faults:
        trained = archive.description["env_id"]
        raise ValueError(f"{path} was trained on {trained} and does not fit: {'; '.join(faults)}")
    return _player(archive, game)


def shipped(game: Game, seed: int | None) -> Agent:
    archives = [a for a in _shipped_archives() if a.description["game"] == type(game).__name__]
    if not archives:
        raise ValueError(f"no ppo weights are shipped for {type(game).__name__}")
    nearest = min(archives, key=lambda archive: len(_misfits(archive, game)))
    faults = _misfits(nearest, game)
    if faults:
        raise ValueError(
            f"no shipped ppo weights fit these options ({'; '.join(faults)}): "
            "train your own with `solitaire-rl train --option ...`"
        )
    return _player(nearest, game)


@functools.cache
def _shipped_archives() -> list[Archive]:
    return [read_archive(path) for path in sorted(SHIPPED.glob("ppo-*.npz"))]


def _misfits(archive: Archive, game: Game) -> list[str]:
    description = archive.description
    if description["game"] != type(game).__name__:
        return [f"the weights are for {description['game']}, not {type(game).__name__}"]
    trained, wanted = description["options"], game.options
    if trained.get("moves") == "forward":  # the adapter plays table moves for it
        wanted["moves"] = "forward"
    if description["policy"] == "structured" and trained.get("thoughtful") is False:
        wanted["thoughtful"] = False  # it never reads a face-down card
    return [
        f"the weights are for {name}={trained.get(name)!r}, not {value!r}"
        for name, value in wanted.items()
        if trained.get(name) != value
    ]


def _player(archive: Archive, game: Game) -> Agent:
    if archive.description["options"].get("moves") != "forward":
        return NetworkAgent(archive, game)
    from solitaire_agents.games.klondike.catalog import in_forward_moves
    from solitaire_envs.klondike import Klondike

    assert isinstance(game, Klondike)
    return in_forward_moves(NetworkAgent(archive, replace(game, moves="forward")), game)
