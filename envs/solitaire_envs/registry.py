"""Gymnasium ids, and the games behind them."""

from __future__ import annotations

import dataclasses
import tomllib
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from solitaire_envs.support.checks import unknown_name

if TYPE_CHECKING:
    from solitaire_envs.game import Game

BUILT_IN = tomllib.loads(Path(__file__).with_name("ids.toml").read_text("utf-8"))
NOT_RULES = ("reward", "strict", "deals", "render_mode", "max_episode_steps")
"""The options of an environment that are not options of its game."""
_STEP_LIMIT = 1000
_ENTRY_POINT = "solitaire_envs.env:SolitaireEnv"


class OptionError(ValueError, TypeError):
    """An unknown option. TorchRL probes with one, and retries only after Python's own TypeError."""


def register_game(env_id: str, game: str, **options: Any) -> None:
    """Register an id for `gym.make` and `gym.make_vec`; `game` is a "module:Class" path."""
    if not isinstance(game, str):
        raise TypeError(f'give the game as a "module:Class" path, which workers import: {game!r}')
    limit = options.pop("max_episode_steps", None)
    if limit is None:
        with suppress(ImportError, AttributeError, ValueError):  # it may not be defined yet
            limit = resolve_name(game).step_limit
    gym.register(
        env_id,
        entry_point=_ENTRY_POINT,
        vector_entry_point="solitaire_envs.vector_env:SolitaireVectorEnv",
        max_episode_steps=limit or _STEP_LIMIT,
        order_enforce=False,  # the environment refuses an early step itself, at no cost
        # Gymnasium 1.4's passive checker breaks for good if the first reset is refused.
        disable_env_checker=True,
        kwargs={"game": game, **options},
    )


def register_built_in() -> None:
    for name, fields in BUILT_IN["ids"].items():
        game = {"game": f"solitaire_envs.{fields['game']}"}
        register_game(f"Solitaire/{name}", **{"max_episode_steps": _STEP_LIMIT} | fields | game)


def default_id(purpose: str) -> str:
    """The id for "play", "bench" or "train" when none is given."""
    return f"Solitaire/{BUILT_IN['defaults'][purpose]}"


def env_ids() -> list[str]:
    """Every id registered through `register_game`."""
    return [name for name, spec in gym.registry.items() if spec.entry_point == _ENTRY_POINT]


def rules_among(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in NOT_RULES}


def registered_id(name: object) -> str | None:
    """The id that `name` stands for, with or without `solitaire_envs:` and `Solitaire/`."""
    if not isinstance(name, str):
        return None
    bare, known = name.removeprefix("solitaire_envs:"), env_ids()
    return next((full for full in (bare, f"Solitaire/{bare}") if full in known), None)


def usual_reward(game: object) -> str:
    """The `reward` option that an id was registered with."""
    env_id = registered_id(game)
    return str(gym.spec(env_id).kwargs.get("reward", "progress")) if env_id else "progress"


def make_game(game: str | Game, **options: Any) -> Game:
    """The rules named by an id or a "module:Class" path, with `options` changed."""
    from solitaire_envs.game import Game

    if isinstance(game, Game):
        return _configure(type(game), game.options | options)
    if not isinstance(game, str):
        raise TypeError(
            f"a game is given as one id, such as {env_ids()[0]!r}, or as a Game, such as "
            f"env.unwrapped.game; not as {game!r:.60}"
        )
    if env_id := registered_id(game):
        kwargs = rules_among(gym.spec(env_id).kwargs) | options
        return make_game(kwargs.pop("game"), **kwargs)
    if not game.partition(":")[2].isidentifier():
        raise ValueError(unknown_name("environment id", game, env_ids()))
    rules = resolve_name(game)
    if not (isinstance(rules, type) and issubclass(rules, Game)):
        raise TypeError(f"{game} is not a subclass of solitaire_envs.Game")
    return _configure(rules, options)


def _configure(rules: type[Game], options: dict[str, Any]) -> Game:
    known = [field.name for field in dataclasses.fields(rules)]
    for name in options:
        if name not in known:
            refusal = unknown_name(f"{rules.__name__} option", name, known or ["nothing"])
            raise OptionError(f"{refusal} (unexpected keyword argument {name!r})")
    return rules(**options)
