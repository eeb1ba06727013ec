"""A run's settings: the presets, with a user's file and flags on top."""

import json
import os
import tomllib
import warnings
from pathlib import Path
from typing import Any

from solitaire_agents.kit import kit_for
from solitaire_agents.learning.algorithms import ALGORITHMS, algorithm_named
from solitaire_agents.learning.settings import Settings, network_named
from solitaire_envs import Game
from solitaire_envs.support.checks import unknown_name

_MOST_FILE = 1 << 20


def check_names(values: dict[str, Any]) -> None:
    """Refuse a setting that no algorithm has."""
    kinds = (algorithm.settings_class for algorithm in ALGORITHMS.values())
    known = list(dict.fromkeys(name for kind in kinds for name in kind.__struct_fields__))
    for name in values:
        if name not in known:
            raise ValueError(unknown_name("setting", name, known))


def read_settings_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        with Path(path).open("rb") as file:
            data = file.read(_MOST_FILE + 1)
        if len(data) > _MOST_FILE:
            raise ValueError("a file of settings is at most 1 MiB")
        values = tomllib.loads(data.decode(json.detect_encoding(data), "replace"))
        check_names(values)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
    return values


def settings_for(
    game: Game, given: dict[str, Any], reward: str = "progress", shape: dict[str, Any] | None = None
) -> Settings:
    """The game's presets, under the `shape` of any weights to start from, under what is `given`."""
    kit, overrides = kit_for(game.with_observation("full")), (shape or {}) | given
    values: dict[str, Any] = {"algo": "ppo", "policy": "mlp"}
    if game.observation != "full":
        values["policy"] = "cards"
    elif kit.features:
        values |= {"policy": "structured", "features": kit.features[-1].version}
    algo, policy = ((values | overrides)[key] for key in ("algo", "policy"))
    kind = algorithm_named(algo).settings_class
    # TOML has no None.
    facts = {name: "none" if value is None else value for name, value in game.options.items()}
    facts |= {"algo": algo, "policy": network_named(policy), "reward": reward}
    presets = _read(Path(__file__).parent) + (_read(kit.folder) if kit.folder else [])
    for preset in sorted(presets, key=_names_a_method):
        if all(_matches(facts.get(name), wanted) for name, wanted in preset.pop("when").items()):
            values |= preset
    values |= overrides
    check_names(values)
    settings = kind.checked({k: v for k, v in values.items() if k in kind.__struct_fields__})
    warn_of_unused(settings, given, reward)
    return settings


def warn_of_unused(settings: Settings, given: dict[str, Any], reward: str) -> None:
    others = given.keys() - set(settings.__struct_fields__)
    unused = dict.fromkeys(others, f"algo {settings.algo}") | settings.unused(reward)
    for name in sorted(unused.keys() & given.keys()):
        warnings.warn(f"{unused[name]} has no use for the setting {name}", stacklevel=4)


def _matches(value: Any, wanted: Any) -> bool:
    return value in wanted if isinstance(wanted, list) else bool(value == wanted)


def _names_a_method(preset: dict[str, Any]) -> bool:
    return bool(preset["when"].keys() & {"algo", "policy"})


def _read(folder: Path) -> list[dict[str, Any]]:
    path = folder / "presets.toml"
    presets = tomllib.loads(path.read_text("utf-8")).get("preset", []) if path.exists() else []
    return [{"when": {}} | preset for preset in presets]
