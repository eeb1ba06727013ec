"""The agents that every game gets, beside those of its kit."""

import functools
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from solitaire_agents.agent import Agent
from solitaire_agents.engine.compiling import announced
from solitaire_agents.kit import kit_for
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.catalog import (
    fitting_archive,
    objective_of,
    plays_for_a_score,
    rules_for,
    shipped_archive,
    shipped_files,
)
from solitaire_agents.network.player import NetworkAgent
from solitaire_agents.planning.adapter import on_table
from solitaire_agents.planning.search import SearchAgent
from solitaire_agents.planning.solver import SolverAgent
from solitaire_agents.players.chat import ChatAgent
from solitaire_agents.players.modules import TrainedModule
from solitaire_agents.players.networks import network_agent
from solitaire_agents.players.uniform import RandomAgent
from solitaire_agents.support.environments import game_of, reward_of
from solitaire_envs import Game, SolitaireEnv

Maker = Callable[..., Agent]
NEEDING_OPTIONS: dict[str, Maker] = {"chat": ChatAgent}
"""These cannot be made by name alone, so they are in no game's list."""


def makers(game: Game) -> dict[str, Maker]:
    """Makers `(game, seed, **options)` by name."""
    own = {name: _adapted(maker) for name, maker in kit_for(game).agents.items()}
    found: dict[str, Maker] = {"random": lambda game, seed: RandomAgent(seed), **own}
    for name in ("ppo", "policy", "generalist"):
        if shipped_files(name, game):
            found[name] = functools.partial(_shipped, name)
    found.setdefault("search", _adapted(SearchAgent))
    found.setdefault("solver", lambda game, seed, budget=None: SolverAgent(game, budget))
    return found


def from_weights(path: Path, env: Any, policy: Any = None) -> Agent:
    """The player of a run folder or a weights file. `policy` is the class of a user's module."""
    game = game_of(env)
    archive = fitting_archive(path, game)
    if archive.description["policy"] == "evaluation":
        raise ValueError(f"{path} is a value network: play it as search:value_network={path}")
    if archive.description["policy"] != "module":
        if policy is not None:
            raise ValueError(f"{path} holds one of our own networks, so it takes no policy")
        return _player(archive, game)
    rules = rules_for(archive, game)
    module = TrainedModule(archive, path, policy, SolitaireEnv(rules, reward=reward_of(env)))
    return _in_moves_of(game, network_agent(module, rules, str(path)), rules)


def _adapted(maker: Maker) -> Maker:
    @functools.wraps(maker, updated=())  # so that its signature still names its options
    def make(game: Game, seed: int | None, **options: Any) -> Agent:
        return on_table(maker(game.forward_rules, seed, **options), game)

    return make


def _shipped(name: str, game: Game, seed: int | None, reward: str = "progress") -> Agent:
    archive = shipped_archive(name, game, reward)
    if plays_for_a_score(reward) and objective_of(archive) != reward:
        warnings.warn(f"{name} plays to win: it has no weights for reward={reward}", stacklevel=2)
    return _player(archive, game)


def _player(archive: Archive, game: Game) -> Agent:
    rules = rules_for(archive, game)
    with announced("the network"):
        return _in_moves_of(game, NetworkAgent(archive, rules), rules)


def _in_moves_of(game: Game, agent: Agent, rules: Game) -> Agent:
    return agent if rules == game.with_observation(rules.observation) else on_table(agent, game)
