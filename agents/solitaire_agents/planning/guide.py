"""The networks that order a planner's moves, if the game has any."""

from pathlib import Path
from typing import NamedTuple

from solitaire_agents.engine.simulator import Rules, Simulator, rules_of, simulator_of
from solitaire_agents.kit import kit_for
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.catalog import fitting_archive, shipped_archive, shipped_files
from solitaire_agents.network.encoder import features_for
from solitaire_agents.network.player import network_of
from solitaire_agents.network.scoring import Desk, new_desk, no_network
from solitaire_envs import Game


class Guide(NamedTuple):
    simulator: Simulator
    desk: Desk


def guiding_archives(game: Game, path: str | None = None) -> list[Archive]:
    """The weights at `path`; else the kit's `policy` and its quicker `scorer`, if it has them."""
    if path is None:
        names = [name for name in ("policy", "scorer") if shipped_files(name, game)]
        return [shipped_archive(name, game) for name in names]
    # Weights from table moves can order forward moves too.
    moves = [k for k, v in game.table_rules.options.items() if game.forward_rules.options[k] != v]
    archive = fitting_archive(Path(str(path)), game, {*kit_for(game).interchangeable, *moves})
    if archive.description["policy"] != "structured":
        raise ValueError(f"{path} is not a move scorer: a plain network cannot guide the search")
    return [archive]


def guide_for(game: Game, archive: Archive | None) -> Guide:
    if archive is None:
        features, simulator = None, simulator_of(game)
        network = no_network()
    else:
        features = features_for(game, archive.description["features"])
        simulator, network = features.simulator(game), network_of(archive, features)
    rules = rules_of(simulator, *Rules._fields)
    return Guide(simulator, new_desk(simulator, rules, features, network))
