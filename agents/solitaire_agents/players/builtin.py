"""The agents that every game gets, beside those of its kit."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from solitaire_agents.agent import Agent
from solitaire_agents.engine.compiling import announced
from solitaire_agents.kit import kit_for
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.catalog import (
    fitting_archive,
    rules_for,
    shipped_archive,
    shipped_files,
)
from solitaire_agents.network.player import NetworkAgent
from solitaire_agents.planning.adapter import on_table
from solitaire_agents.planning.search import SearchAgent
from solitaire_agents.planning.solver import SolverAgent
from solitaire_agents.players.uniform import RandomAgent
from solitaire_envs import Game

Maker = Callable[..., Agent]


def makers(game: Game) -> dict[str, Maker]:
    """Makers `(game, seed, **options)` by name."""
    own = {name: _adapted(maker) for name, maker in kit_for(game).agents.items()}
    found: dict[str, Maker] = {"random": lambda game, seed: RandomAgent(seed), **own}
    for name in ("ppo", "policy"):
        if shipped_files(name, game):
            found[name] = functools.partial(_shipped, name)
    found.setdefault("search", _adapted(SearchAgent))
    found.setdefault("solver", lambda game, seed, budget=None: SolverAgent(game, budget))
    return found


def from_weights(path: Path, game: Game) -> Agent:
    """The player of a run folder or a weights file."""
    return _player(fitting_archive(path, game), game)


def _adapted(maker: Maker) -> Maker:
    @functools.wraps(maker, updated=())  # so that its signature still names its options
    def make(game: Game, seed: int | None, **options: Any) -> Agent:
        return on_table(maker(game.forward_rules, seed, **options), game)

    return make


def _shipped(name: str, game: Game, seed: int | None) -> Agent:
    return _player(shipped_archive(name, game), game)


def _player(archive: Archive, game: Game) -> Agent:
    rules = rules_for(archive, game)
    with announced("the network"):
        agent = NetworkAgent(archive, rules)
    return agent if rules == game else on_table(agent, game)
