"""Agents by name."""

import inspect
import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import gymnasium as gym

from solitaire_agents.agent import Agent
from solitaire_agents.network.catalog import from_path, shipped
from solitaire_agents.options import parse_pairs
from solitaire_agents.uniform import RandomAgent
from solitaire_agents.user_agents import make_user_agent
from solitaire_envs import Game, SolitaireEnv
from solitaire_envs.checks import unknown_name, whole_number

_CATALOGS = {
    "Klondike": "solitaire_agents.games.klondike.catalog",
    "Crossword": "solitaire_agents.games.crossword.catalog",
}


def _makers(game: Game) -> dict[str, Callable[..., Agent]]:
    makers: dict[str, Callable[..., Agent]] = {"random": lambda game, seed: RandomAgent(seed)}
    if type(game).__name__ in _CATALOGS:
        makers |= import_module(_CATALOGS[type(game).__name__]).AGENTS | {"ppo": shipped}
    return makers


def _game_of(env: Any) -> Game:
    game = env if isinstance(env, Game) else getattr(getattr(env, "unwrapped", None), "game", None)
    if not isinstance(game, Game):
        raise TypeError(f"{env!r:.60} is not a solitaire environment")
    return game


def agent_names(env: gym.Env[Any, Any] | Game) -> list[str]:
    """The built-in agents of an environment's game."""
    return list(_makers(_game_of(env)))


def make_agent(
    agent: str | os.PathLike[str],
    env: gym.Env[Any, Any] | Game,
    seed: int | None = None,
    **options: Any,
) -> Agent:
    """An agent for `env`'s rules, which keeps no hold on `env`.

    `agent` is a built-in name, a run folder, a weights file, or "module:callable". Options come as
    keywords, or in the name, as in "search:rollouts=500".
    """
    game = _game_of(env)
    seed = None if seed is None else whole_number("seed", seed, 0)
    makers, name = _makers(game), os.fspath(agent)
    head, _, tail = name.rpartition(":")
    if head and "=" in tail and not Path(name).exists():
        name, options = head, parse_pairs(tail.split(",")) | options
    if name in makers and isinstance(agent, str):
        known = list(inspect.signature(makers[name]).parameters)[2:]
        for option in options:
            if option not in known:
                raise ValueError(unknown_name(f"{name} option", option, known or ["nothing"]))
        return makers[name](game, seed, **options)
    if name and Path(name).exists():
        if options:
            raise ValueError(f"trained weights take no options, but got {', '.join(options)}")
        return from_path(Path(name), game)
    if ":" in name:
        # It gets an environment of its own, so it cannot look into the game being played.
        blank = SolitaireEnv(game)
        blank.spec = getattr(getattr(env, "unwrapped", None), "spec", None)
        return make_user_agent(name, blank, seed, **options)
    refusal = unknown_name(f"{type(game).__name__} agent", name, makers)
    raise ValueError(f"{refusal}, or give a run folder or module:callable")
