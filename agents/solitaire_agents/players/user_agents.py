"""A user's own agent: a function, a class, a factory, an instance or a network."""

import inspect
import operator
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from solitaire_agents.agent import Agent, game_seen_by
from solitaire_agents.network.protocol import is_network
from solitaire_agents.players.networks import BatchAgent, copy_statements, network_agent
from solitaire_agents.players.sb3_agent import from_model, is_model
from solitaire_agents.support.blame import blamed
from solitaire_agents.support.environments import game_of, reward_of
from solitaire_envs import Game, SolitaireEnv
from solitaire_envs.arrays import Bools, Bytes

Maker = Callable[[int | None], Agent]
"""Given a seed."""

_LACKS = "lacks reset() and act(observation, mask), and has no evaluate(observations, masks)"


class FunctionAgent:
    def __init__(self, function: Callable[..., int | None], **options: Any) -> None:
        self.function, self.options = function, options
        copy_statements(function, self)

    def reset(self) -> None:
        pass

    def act(self, observation: Bytes, mask: Bools) -> int | None:
        return self.function(observation, mask, **self.options)


def user_maker(name: str, source: Any, env: Any, options: dict[str, Any]) -> Maker:
    game, reward = game_of(env), reward_of(env)
    with blamed(f"agent {name!r} cannot be given its observation"):
        game = game_seen_by(source, game)
    spec = getattr(getattr(env, "unwrapped", None), "spec", None)
    if _is_made(source):
        if options:
            raise ValueError(f"{name} is already made, so it cannot take {', '.join(options)}")
        agent = _as_agent(name, source, game)

        def reuse(seed: int | None) -> Agent:
            if seed is not None and hasattr(agent, "reseed"):
                agent.reseed(seed)
            return agent

        return reuse
    if not callable(source):
        raise ValueError(f"agent {name!r} is not callable, and {_LACKS}")
    signature = inspect.signature(source)
    plain = [
        p
        for p in signature.parameters.values()
        if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD, p.VAR_POSITIONAL)
        and p.name != "seed"
        and p.name not in options
    ]
    required = [p for p in plain if p.default is p.empty and p.kind != p.VAR_POSITIONAL]
    takes_a_mask = len(required) == 2 or any("mask" in p.name for p in plain[1:2])
    if takes_a_mask and not inspect.isclass(source):
        with blamed(f"cannot call agent {name!r}"):
            signature.bind(None, None, **options)
        return lambda seed: FunctionAgent(source, **options)
    seeded = any(p.name == "seed" or p.kind == p.VAR_KEYWORD for p in signature.parameters.values())
    if seeded and "seed" in options:
        warnings.warn(f"{name} gets its seed from its caller, not from an option", stacklevel=2)

    def make(seed: int | None) -> Agent:
        # It gets an environment of its own, so it cannot look into the game being played.
        blank = SolitaireEnv(game, reward=reward)
        blank.spec = spec  # for a factory that wants to make more like it
        with blamed(f"cannot make agent {name!r}"):
            made = source(*[blank][: len(plain)], **options | ({"seed": seed} if seeded else {}))
        agent = _as_agent(name, made, game)
        copy_statements(source, agent)
        return agent

    return make


def _is_made(source: Any) -> bool:
    if inspect.isclass(source):
        return False
    plays = isinstance(source, Agent) or hasattr(source, "act_batch")
    return plays or is_network(source) or is_model(source)


def _as_agent(name: str, made: Any, game: Game) -> Agent:
    with blamed(f"agent {name!r} cannot be given its observation"):
        game = game_seen_by(made, game)
    if is_model(made):
        agent = network_agent(from_model(made, game), game, "the model")
        copy_statements(made, agent)
        return agent
    if isinstance(made, Agent):
        return made
    if hasattr(made, "act_batch"):
        return BatchAgent(made)
    if is_network(made):
        try:
            return network_agent(made, game, name)
        except ValueError:
            if not _gives_actions(made, game):
                raise
    if callable(made):
        return FunctionAgent(made)
    raise ValueError(f"{name} gave {made!r:.60}, which {_LACKS}")


def _gives_actions(module: Any, game: Game) -> bool:
    """Whether it is a plain function of one observation and its mask, though it is a module."""
    with suppress(Exception):
        operator.index(module(*game.observe(game.deal_state(0))))
        return True
    return False
