"""Value networks: estimates of how a game will end, which let a rollout stop early."""

import os
import warnings
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.engine.calling import WORDS, Address, address_of, call
from solitaire_agents.network.archive import Archive, read_archive
from solitaire_agents.network.catalog import knows_the_rules, objective_of, weights_file
from solitaire_agents.network.scoring import PackedNetwork, forward, new_network, no_network, share
from solitaire_agents.network.table import actor_rows, aligned, blocks_for
from solitaire_envs import Game
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.compiled import inlined

PREFIX = "value."
"""Starts the names of a value network's arrays, in a file that also holds a policy."""
VERSION = "version"


class ValueFeatures(NamedTuple):
    """A description of whole positions, as a list of embedding rows of any length."""

    version: int
    describe: Callable[[Words, Words, Words], int]
    """(node, world, out): write the rows, and count them. It must read no unseen card."""
    rows: int
    most_rows: int
    space: int
    """Words of working space, after the simulator's world."""


class ValueNetwork(NamedTuple):
    """As kernels take it. With no blocks in `network`, it stands for none."""

    describe: Address
    network: PackedNetwork
    rows: Words
    """Working space."""
    most: float
    """What a won game is worth. The network gives the share of the way there that will be made."""


def no_value_network() -> ValueNetwork:
    return ValueNetwork(0, no_network(), np.zeros(1, np.int64), 1.0)


def value_shapes(features: ValueFeatures, width: int) -> dict[str, tuple[int, ...]]:
    return {
        "actor.embedding": (features.rows, width),
        "actor.bias": (width,),
        "actor.hidden.weight": (width, width),
        "actor.hidden.bias": (width,),
        "actor.out.weight": (1, 2 * width),
    }


def value_network_of(
    features: ValueFeatures, arrays: dict[str, Floats], most: float = 1.0
) -> ValueNetwork:
    width = arrays.get("actor.bias", np.empty(0)).size
    check_shapes(arrays, value_shapes(features, width))
    network = new_network(aligned(actor_rows(arrays)), features.rows, blocks_for(width))
    describe = address_of(features.describe, WORDS, WORDS, WORDS)
    return ValueNetwork(describe, network, np.zeros(features.most_rows, np.int64), float(most))


def check_shapes(arrays: dict[str, Floats], shapes: dict[str, tuple[int, ...]]) -> None:
    for name, shape in shapes.items():
        if name not in arrays or arrays[name].shape != shape:
            raise ValueError(f"the value network is damaged: its {name} should have shape {shape}")


@inlined
def describe(value: ValueNetwork, node: Words, world: Words, rows: Words) -> int:
    """Write a position's rows, and count them."""
    total = call(value.describe, node, world, rows)
    for index in range(total):
        rows[index] = max(0, min(rows[index], value.network.embeddings - 1))
    return total


@inlined
def predict(network: PackedNetwork, rows: Words, total: int) -> float:
    """From 0 to 1."""
    share(network, rows, 0)
    return float(1 / (1 + np.exp(-forward(network, rows, total))))


def with_prefix(arrays: dict[str, Any], prefix: str) -> dict[str, Any]:
    """The arrays whose names start with `prefix`, under the rest of their names."""
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}


def value_part(archive: Archive) -> Archive | None:
    """The value network in a file, whether it lies alone or beside a policy."""
    description, arrays = archive
    if description["policy"] == "evaluation":
        return archive
    own = with_prefix(arrays, PREFIX)
    if VERSION not in own:
        return None
    version = int(own.pop(VERSION).sum())
    return Archive(description | {"policy": "evaluation", "features": version}, own)


def misfit(archive: Archive, game: Game, version: int, objective: str) -> str | None:
    """Why a value network cannot serve, if there is a reason."""
    description, name = archive.description, type(game).__name__
    if description["game"] not in [owner.__name__ for owner in type(game).__mro__]:
        return f"it is for {description['game']}, not {name}"
    if not knows_the_rules(archive, game):
        return f"it is for {description['game']}, whose rules {name} changes"
    if description["features"] != version:
        return f"it reads version {description['features']} of the features, and not {version}"
    if (trained := objective_of(archive)) != objective:
        return f"it estimates the reward {trained!r}, not {objective!r}"
    return None


def other_options(archive: Archive, game: Game, ignored: Collection[str]) -> str | None:
    """How the rules that a value network learned differ from the game's, if they do."""
    for option, trained in archive.description["options"].items():
        wanted = game.options.get(option, trained)
        if trained != wanted and option not in ignored:
            return f"learned with {option}={trained!r}, not {wanted!r}"
    return None


def read_value_network(
    source: Any, game: Game, version: int, objective: str, ignored: Collection[str]
) -> Archive:
    """The value network of an archive, a file or a run folder, if it fits."""
    if not isinstance(source, Archive | str | os.PathLike) or source == "":
        raise ValueError(f"value_network must be a file, a run folder or false, not {source!r:.40}")
    if isinstance(source, Archive):
        path, archive = "the archive", value_part(source)
    else:
        path, archive = str(source), value_part(read_archive(weights_file(Path(source))))
    if archive is None:
        raise ValueError(f"{path} holds no value network: `train --algo expert` makes one")
    if cause := misfit(archive, game, version, objective):
        raise ValueError(f"the value network in {path} does not fit: {cause}")
    if cause := other_options(archive, game, ignored):
        warnings.warn(f"{path} {cause}", stacklevel=2)
    return archive
