"""Environment ids as people type them."""

import functools
from contextlib import suppress
from importlib.metadata import version
from typing import Any

import gymnasium as gym

from solitaire_agents.support.blame import blamed
from solitaire_agents.support.user_modules import import_from_here
from solitaire_envs import Game, SolitaireEnv, env_ids, make_game
from solitaire_envs.support.checks import unknown_name

_NOT_RULES = ("reward", "strict", "deals", "render_mode", "max_episode_steps")


@functools.cache
def package_version() -> str:
    return version("solitaire-rl")


def full_id(name: str) -> str:
    """The registered id for one given with or without `Solitaire/` or a module prefix."""
    module, _, bare = name.rpartition(":")
    if module:
        with blamed(f"cannot import the module of id {name!r}"):
            import_from_here(module)
    for candidate in (bare, f"Solitaire/{bare}"):
        if candidate in env_ids():
            return name if module not in ("", "solitaire_envs") else candidate
    raise ValueError(unknown_name("environment", name, map(short_id, env_ids())))


def short_id(env_id: str) -> str:
    return env_id.rpartition("/")[2]


def make_env(env_id: str, options: dict[str, Any]) -> gym.Env[Any, Any]:
    """`gym.make`, with its step limit."""
    for name in options.keys() & {"game", "id", "disable_env_checker"}:
        raise ValueError(f"{name} is not an option that can be set here")
    limit = options.get("max_episode_steps")
    if limit is not None and (type(limit) is not int or limit == 0 or limit < -1):
        raise ValueError(f"max_episode_steps must be at least 1, or -1 for no limit, not {limit!r}")
    env_id = full_id(env_id)
    # First on its own, since Gymnasium adds all its arguments to the message of a TypeError.
    make_game(
        env_id.rpartition(":")[2], **{k: v for k, v in options.items() if k not in _NOT_RULES}
    )
    return gym.make(env_id, **options)


def step_limit_of(env: gym.Env[Any, Any]) -> int:
    """-1 for none."""
    return (env.spec and env.spec.max_episode_steps) or -1


def game_of(env: Any) -> Game:
    """The rules of a game, an environment, a vector environment or an SB3 `VecEnv`."""
    game = env if isinstance(env, Game) else getattr(getattr(env, "unwrapped", None), "game", None)
    if game is None and hasattr(env, "get_attr"):
        with suppress(AttributeError):
            game = env.get_attr("game")[0]
    if not isinstance(game, Game):
        raise TypeError(f"{env!r:.60} is not a solitaire environment")
    return game


def unwrap(env: gym.Env[Any, Any]) -> SolitaireEnv:
    inner = env.unwrapped
    assert isinstance(inner, SolitaireEnv)
    return inner
