"""Environment ids as people type them."""

import functools
from contextlib import suppress
from importlib.metadata import version
from typing import Any, NamedTuple

import gymnasium as gym

from solitaire_agents.support.blame import blamed
from solitaire_agents.support.user_modules import import_from_here
from solitaire_envs import Game, SolitaireEnv, env_ids, make_game
from solitaire_envs.registry import rules_among
from solitaire_envs.support.checks import unknown_name


@functools.cache
def package_version() -> str:
    return version("solitaire-rl")


def full_id(name: str) -> str:
    """The registered id for one given with or without `Solitaire/` or a module prefix."""
    if not isinstance(name, str):
        raise ValueError(
            f"give one id, as text such as {short_id(env_ids()[0])!r}, not {name!r:.60}"
        )
    module, _, bare = name.rpartition(":")
    if module:
        with blamed(f"cannot import the module of id {name!r}"):
            import_from_here(module)
    for candidate in (bare, f"Solitaire/{bare}"):
        if candidate in env_ids():
            return name if module not in ("", "solitaire_envs") else candidate
    if bare in gym.registry:
        raise ValueError(
            f"{bare} was not registered by `solitaire_envs.register_game`. Games are played and "
            "replayed without wrappers, so give the game's own id, and have the agent prepare "
            "its own input"
        )
    raise ValueError(unknown_name("environment", name, map(short_id, env_ids())))


def short_id(env_id: str) -> str:
    return env_id.rpartition("/")[2]


class Variant(NamedTuple):
    """An id with options. It is what folders store, and all that a worker needs."""

    env_id: str
    """As `full_id` gives it, which may start with the module that registers it."""
    options: dict[str, Any]

    @classmethod
    def named(cls, name: str, options: dict[str, Any] | None = None) -> "Variant":
        """From an id as a user typed it. This imports any module that the id names."""
        return cls(full_id(name), dict(options or {}))

    @property
    def registered_id(self) -> str:
        return self.env_id.rpartition(":")[2]

    @property
    def module(self) -> str:
        """The module that the id names, or ""."""
        return self.env_id.rpartition(":")[0]

    @property
    def is_registered(self) -> bool:
        return self.registered_id in env_ids()

    @property
    def game(self) -> Game:
        return make_game(self.registered_id, **rules_among(self.options))

    @property
    def reward(self) -> str:
        """The objective: "progress", "win", or another of the game's scores."""
        own = gym.spec(self.registered_id).kwargs if self.is_registered else {}
        return str((own | self.options).get("reward", "progress"))

    def make(self) -> gym.Env[Any, Any]:
        """`gym.make`, with its step limit."""
        for name in self.options.keys() & {"game", "id", "disable_env_checker"}:
            raise ValueError(f"{name} is not an option that can be set here")
        limit = self.options.get("max_episode_steps")
        if limit is not None and (type(limit) is not int or limit == 0 or limit < -1):
            raise ValueError(
                f"max_episode_steps must be at least 1, or -1 for no limit, not {limit!r}"
            )
        # First on its own, since Gymnasium adds all its arguments to the message of a TypeError.
        _ = self.game
        return gym.make(self.env_id, **self.options)


def make_env(env_id: str, options: dict[str, Any]) -> gym.Env[Any, Any]:
    return Variant.named(env_id, options).make()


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


def reward_of(env: Any) -> str:
    """The objective of anything that `game_of` takes. A bare game has the default."""
    if hasattr(env, "get_attr") and not isinstance(env, gym.vector.VectorEnv):
        with suppress(AttributeError):
            return str(env.get_attr("reward_name")[0])
    return str(getattr(getattr(env, "unwrapped", None), "reward_name", "progress"))


def unwrap(env: gym.Env[Any, Any]) -> SolitaireEnv:
    inner = env.unwrapped
    assert isinstance(inner, SolitaireEnv)
    return inner
