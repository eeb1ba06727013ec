"""The network that orders the search's moves, if there is one."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from solitaire_agents.engine.simulator import KernelAddresses, Simulator, addresses_of, simulator_of
from solitaire_agents.kit import kit_for
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.catalog import fitting_archive, shipped_archive, shipped_files
from solitaire_agents.network.encoder import features_for
from solitaire_agents.network.player import NetworkAgent, network_of
from solitaire_agents.network.protocol import CheckedNetwork, as_network
from solitaire_agents.network.scoring import Context, new_context, no_network
from solitaire_envs import Game

Scorer = Archive | CheckedNetwork | None
"""A move network's weights, which run compiled; any other network; or none, for random rollouts."""


class Guide(NamedTuple):
    simulator: Simulator
    context: Context


def scorer_for(game: Game, given: Any, reward: str) -> Scorer:
    """From the option `scorer`: a path, an archive or a network. By default it is `policy`."""
    if given is None:
        return shipped_archive("policy", game, reward) if shipped_files("policy", game) else None
    if isinstance(given, str | os.PathLike):
        # Weights from table moves can order forward moves too.
        table = game.table_rules.options
        moves = [name for name, value in table.items() if game.options[name] != value]
        archive = fitting_archive(Path(given), game, {*kit_for(game).interchangeable, *moves})
        if archive.description["policy"] == "evaluation":
            raise ValueError(f"{given} scores no moves: give it as value_network={given}")
        given = archive
    if isinstance(given, Archive):
        if given.description["policy"] == "structured":
            return given
        given = NetworkAgent(given, game)
    checked = given
    if not isinstance(given, CheckedNetwork):
        seen = game.with_observation(getattr(given, "observation", "full"))
        checked = as_network(given, seen, "the scorer")
    own = checked.network._archive if isinstance(checked.network, NetworkAgent) else None
    return own if own and own.description["policy"] == "structured" else checked


def guide_for(game: Game, scorer: Scorer) -> Guide:
    features, simulator, network = None, simulator_of(game), no_network()
    if isinstance(scorer, Archive):
        features = features_for(game, scorer.description["features"])
        simulator, network = features.simulator(game), network_of(scorer, features)
    elif scorer and kit_for(game).features:
        reduced = features_for(game).simulator(game)
        simulator = reduced if reduced.fill else simulator
    kernels = addresses_of(simulator, *KernelAddresses._fields)
    return Guide(simulator, new_context(simulator, kernels, features, network))
