"""Finding weights, and checking that they fit a game."""

import functools
from collections.abc import Collection
from pathlib import Path
from typing import Any

from solitaire_agents.kit import has_rules_of, kit_for
from solitaire_agents.network.archive import Archive, read_archive
from solitaire_agents.support import groups, suites
from solitaire_envs import Game

BEST = "best.npz"
ANY_GAME = Game.__name__
"""The `game` of weights that were trained on several."""
_GENERAL_WEIGHTS = Path(__file__).parent / "weights"


def weights_file(path: Path) -> Path:
    """The file that a run folder, or a file's own path, stands for."""
    if suites.is_suite(path):
        raise ValueError(
            f"{path} has a run for each task, and only bench and suite take it whole: name one, "
            f"as {suites.task_folder(path, next(iter(suites.TASKS)))}"
        )
    if groups.is_group(path):
        first = groups.member(path, groups.read_seeds(path)[0])
        raise ValueError(
            f"{path} is a group of runs, which only bench takes whole: name one, as {first}"
        )
    if path.is_dir() and not (path / BEST).exists():
        raise ValueError(f"{path} is not a run folder with a checkpoint: it has no {BEST}")
    return path / BEST if path.is_dir() else path


def fitting_archive(path: Path, game: Game, ignored: Collection[str] = ()) -> Archive:
    """A user's weights, if they were trained under the game's options but for those `ignored`."""
    archive = read_archive(weights_file(path))
    if faults := _misfits(archive, game, ignored):
        trained = archive.description["env_id"]
        raise ValueError(f"{path} was trained on {trained} and does not fit: {'; '.join(faults)}")
    return archive


def shipped_files(name: str, game: Game) -> list[Path]:
    """Where a kit ships no stronger network, its `ppo` is its `policy`."""
    folder = kit_for(game.with_observation("full")).folder
    files = sorted((folder / "weights").glob("*.npz")) if folder else []
    if game.card_view and len(game.card_view.moves) == len(game.action_names):
        files += _GENERAL_WEIGHTS.glob("*.npz")
    found = [file for file in files if file.stem.partition("-")[0] == name]
    return found or (shipped_files("ppo", game) if name == "policy" else [])


def plays_for_a_score(reward: str) -> bool:
    """Progress is only a guide to winning, so under it the objective is still to win."""
    return reward not in ("progress", "win")


def objective_of(archive: Archive) -> str:
    """The score that the weights were trained for, or else "win"."""
    reward = str(archive.description.get("reward", "win"))
    return reward if plays_for_a_score(reward) else "win"


def shipped_archive(name: str, game: Game, reward: str = "progress") -> Archive:
    """The weights under that name in the game's kit whose options are nearest to the game's.

    They play for `reward` if such weights are as near as any, and otherwise to win.
    """
    archives = [_read_shipped(file, file.stat().st_mtime_ns) for file in shipped_files(name, game)]
    archives = [archive for archive in archives if objective_of(archive) in (reward, "win")]
    if not archives:
        raise ValueError(f"no {name} weights are shipped for {type(game).__name__}")
    loose = () if name == "ppo" else kit_for(game.with_observation("full")).interchangeable

    def misfits(archive: Archive) -> list[str]:
        # A subclass may add options, of which shipped weights know nothing.
        return _misfits(archive, game, {*loose, *game.options.keys() - _options(archive)})

    def distance(archive: Archive) -> list[float]:
        gaps = [_gap(_options(archive).get(option), game.options.get(option)) for option in loose]
        return [len(misfits(archive)), *gaps, objective_of(archive) == "win"]

    nearest = min(archives, key=distance)
    if faults := misfits(nearest):
        raise ValueError(
            f"no shipped {name} weights fit these options ({'; '.join(faults)}): "
            "train your own with `solitaire-rl train --option ...`"
        )
    return nearest


def observation_of(archive: Archive) -> str:
    return str(archive.description.get("options", {}).get("observation", "full"))


def rules_for(archive: Archive, game: Game) -> Game:
    """Whichever of the game and its forward moves the weights were trained in, as they saw it."""
    game = game.with_observation(observation_of(archive))
    forward, trained = game.forward_rules, _options(archive)
    same = (trained.get(k) == v for k, v in game.options.items() if forward.options[k] != v)
    return game if all(same) else forward


def knows_the_rules(archive: Archive, game: Game) -> bool:
    """False for weights from a base class with other rules, whose estimates would be wrong."""
    trained = (base for base in type(game).__mro__ if base.__name__ == archive.description["game"])
    if archive.description["game"] == ANY_GAME:
        return True
    return has_rules_of(next(trained, type(game)), game.with_observation("full"))


@functools.lru_cache(32)
def _read_shipped(path: Path, modified: int) -> Archive:
    return read_archive(path)


def _options(archive: Archive) -> dict[str, Any]:
    return dict(archive.description["options"])


def _gap(trained: Any, wanted: Any) -> float:
    """Any number is nearer to another than to anything else, such as no limit."""
    if isinstance(trained, int | float) and isinstance(wanted, int | float):
        return 1 - 1 / (1 + abs(trained - wanted))
    return float(trained != wanted)


def _misfits(archive: Archive, game: Game, ignored: Collection[str]) -> list[str]:
    description, trained = archive.description, _options(archive)
    if description["game"] not in [owner.__name__ for owner in type(game).__mro__]:
        return [f"the weights are for {description['game']}, not {type(game).__name__}"]
    if description["game"] == ANY_GAME:
        return []
    if description["policy"] == "structured" and trained.get("thoughtful") is False:
        ignored = {*ignored, "thoughtful"}  # it never reads a face-down card
    return [
        f"the weights are for {name}={trained.get(name)!r}, not {value!r}"
        for name, value in rules_for(archive, game).options.items()
        if trained.get(name) != value and name not in ignored
    ]
