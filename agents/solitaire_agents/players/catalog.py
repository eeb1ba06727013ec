"""Agents from what users call them: names, folders, files, code and live objects."""

import functools
import inspect
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

import gymnasium as gym
import numpy as np

from solitaire_agents.agent import Agent, game_seen_by
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.protocol import as_network
from solitaire_agents.players import builtin, modules, sb3_agent
from solitaire_agents.players.networks import RecurrentAgent, network_agent
from solitaire_agents.players.uniform import RandomAgent
from solitaire_agents.players.user_agents import Maker, user_maker
from solitaire_agents.support import user_modules
from solitaire_agents.support.blame import blamed
from solitaire_agents.support.environments import game_of, reward_of
from solitaire_agents.support.options import parse_pairs
from solitaire_envs import Game, SolitaireEnv
from solitaire_envs.support.checks import unknown_name, whole_number

_NETWORK_OPTIONS = {"scorer", "value_network", "evaluation"}
_LABELLED = re.compile(r"([^=:/\\]+)=(.+)", re.DOTALL)


class Source(NamedTuple):
    """An agent's name, taken apart."""

    kind: Literal["built-in", "weights", "sb3", "code", "live"]
    value: Any
    options: dict[str, Any]

    def anywhere(self) -> "Source":
        """The same for a worker in any folder."""
        value, options = self.value, dict(self.options)
        if self.kind == "built-in":
            options |= {k: _anywhere(options[k]) for k in options.keys() & _NETWORK_OPTIONS}
        elif self.kind == "code" and value.rpartition(":")[0].endswith(".py"):
            value = str(Path(value).absolute())
        elif isinstance(value, Path):
            value = value.absolute()
        if self.kind == "weights" and (
            policy := options.get("policy", modules.remembered_at(value))
        ):
            options["policy"] = modules.anywhere(policy)
        return Source(self.kind, value, options)


def _anywhere(scorer: Any) -> Any:
    if not isinstance(scorer, str | os.PathLike):
        return scorer
    name = os.fspath(scorer)
    if name.startswith("sb3:"):
        return f"sb3:{Path(name.removeprefix('sb3:')).expanduser().absolute()}"
    is_file = _exists(name) or name.rpartition(":")[0].endswith(".py")
    return str(Path(name).absolute()) if is_file else name


def agent_names(env: gym.Env[Any, Any] | Game) -> list[str]:
    """The built-in agents of an environment's game."""
    return list(builtin.makers(game_of(env).with_observation("full")))


def make_agent(
    agent: Any, env: gym.Env[Any, Any] | Game, seed: int | None = None, **options: Any
) -> Agent:
    """An agent for `env`'s rules, which keeps no hold on `env`.

    `agent` is a built-in name, a run folder, a weights file, "module:name", "file.py:name",
    "sb3:model.zip", or else a live network, model, function, class or agent. Options come as
    keywords, or in the name, as in "search:rollouts=500".
    """
    game = game_of(env)
    seed = None if seed is None else whole_number("seed", seed, 0)
    return maker_of(source_of(agent, game, options), env)(seed)


def source_of(agent: Any, game: Game, options: dict[str, Any] | None = None) -> Source:
    options = dict(options or {})
    if not isinstance(agent, str | os.PathLike):
        return Source("live", agent, options)
    name, names = os.fspath(agent), [*agent_names(game), *builtin.NEEDING_OPTIONS]
    given = re.fullmatch(r"(.+?):(\s*\w+\s*=.*)", name, re.DOTALL)
    if given and given[1] != "sb3" and not _exists(name):
        name, options = given[1], parse_pairs(given[2].split(",")) | options
    if name in names and isinstance(agent, str):
        return Source("built-in", name, options)
    if isinstance(agent, str) and name.startswith("sb3:"):
        return Source("sb3", Path(name.removeprefix("sb3:")).expanduser(), options)
    if name.endswith(".py"):
        raise ValueError(f"say which function or class of {name} is the agent, as in {name}:NAME")
    if _exists(name):
        return Source("weights", Path(name), options)
    if ":" in name and name.rpartition(":")[2].replace(".", "_").isidentifier():
        return Source("code", name, options)
    refusal = unknown_name(f"{type(game).__name__} agent", name, names)
    raise ValueError(f"{refusal}, or give a run folder, module:callable or sb3:FILE")


def _exists(name: str) -> bool:
    return os.path.exists(name)  # noqa: PTH110  (pathlib's raises on a name that is too long)


def maker_of(source: Source, env: gym.Env[Any, Any] | Game) -> Maker:
    """What makes the agent, given a seed."""
    (kind, value, options), game = source, game_of(env)
    if kind == "built-in":
        make = (builtin.makers(game.with_observation("full")) | builtin.NEEDING_OPTIONS)[value]
        known = list(inspect.signature(make).parameters)[2:]
        for option in options:
            if option not in known:
                raise ValueError(unknown_name(f"{value} option", option, known or ["nothing"]))
        if "reward" in known:
            options = {"reward": reward_of(env)} | options
        if options.get("scorer") is not None:
            options = options | {"scorer": _scorer(options["scorer"], env)}
        if value in builtin.NEEDING_OPTIONS:  # it plays from any kind of observation
            return functools.partial(make, game, **options)
        return functools.partial(_built_in, make, game, options)
    if kind in ("weights", "sb3"):
        if others := options.keys() - ({"policy"} if kind == "weights" else set()):
            raise ValueError(f"trained weights take no options, but got {', '.join(others)}")
        if kind == "weights" and value.suffix == ".zip":
            raise ValueError(f"an SB3 file runs code as it loads: if you trust it, say sb3:{value}")
        if kind == "weights":
            return lambda seed: builtin.from_weights(value, env, options.get("policy"))
        return lambda seed: network_agent(sb3_agent.from_file(value, game), game, str(value))
    name = label_of(value)
    if kind == "code":
        with blamed(f"cannot load agent {name!r}"):
            value = user_modules.load(name)
    return user_maker(name, value, env, options)


def _built_in(make: builtin.Maker, game: Game, options: dict[str, Any], seed: int | None) -> Agent:
    """Ours read the full observation unless they say otherwise, whichever the environment gives."""
    agent: Any = make(game.with_observation("full"), seed, **options)
    if game.observation != "full" and not isinstance(agent, RandomAgent):
        agent.observation = getattr(agent, "observation", "full")
    own = game_seen_by(agent, game)
    if {game.observation, own.observation} == {"cards", "full"}:
        for name in ("act", "act_batch", "evaluate", "probabilities"):
            if hasattr(agent, name):
                setattr(agent, name, functools.partial(_on_either, game, own, getattr(agent, name)))
    return cast(Agent, agent)


def _on_either(given: Game, own: Game, method: Any, observations: Any, masks: Any) -> Any:
    """A loop by hand passes on the environment's observation. "cards" and "full" hold the same."""
    shape = np.shape(observations)
    if shape == (given.layout.size,):
        observations = own.observe(given.sample_state(observations, 0))[0]
    elif shape[1:] == (given.layout.size,):
        observations = own.observe_states(given.sample_states(observations, 0))[0]
    return method(observations, masks)


def _scorer(scorer: Any, env: gym.Env[Any, Any] | Game) -> Any:
    """A network for the search's forward moves. Our own weights stay a path: they run compiled."""
    forward = game_of(env).forward_rules.with_observation("full")
    if isinstance(scorer, Archive):
        return scorer
    if isinstance(scorer, str | os.PathLike):
        name = os.fspath(scorer)
        is_ours = _exists(name) and not modules.holds_a_module(Path(name))
        if is_ours or (not _exists(name) and ":" not in name and name not in agent_names(forward)):
            return scorer
    agent = maker_of(source_of(scorer, forward), SolitaireEnv(forward, reward=reward_of(env)))(0)
    if isinstance(agent, RecurrentAgent):
        raise ValueError("a network with memory cannot guide the search, which jumps about")
    return as_network(agent, game_seen_by(agent, forward), f"the scorer {label_of(scorer)}")


def label_of(agent: Any) -> str:
    if isinstance(agent, str | os.PathLike):
        return os.fspath(agent)
    return str(getattr(agent, "__name__", type(agent).__name__))


def label_agents(agents: Any) -> dict[str, Any]:
    """Agents by label, from a mapping, or from a list in which a text may start with `LABEL=`."""
    if isinstance(agents, str | os.PathLike) or not hasattr(agents, "__iter__") or not agents:
        raise ValueError("give a list of one or more agents, or a dict of them by label")
    pairs = agents.items() if isinstance(agents, Mapping) else map(_with_label, agents)
    labelled: dict[str, Any] = {}
    for label, agent in pairs:
        if not isinstance(label, str) or not label.strip():
            raise ValueError(f"an agent's label must be some text, not {label!r:.40}")
        if label in labelled:
            raise ValueError(f"agent {label!r} is named twice")
        labelled[label] = agent
    return labelled


def _with_label(agent: Any) -> tuple[str, Any]:
    match = _LABELLED.fullmatch(agent) if isinstance(agent, str) and not _exists(agent) else None
    return (match[1], match[2]) if match else (label_of(agent), agent)
