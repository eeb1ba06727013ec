"""From what a user asks for to a run's plan, with every mistake found before any write."""

import os
import shlex
import uuid
from typing import Any

from solitaire_agents.learning.folder import Plan
from solitaire_agents.learning.settings import checked, settings_for
from solitaire_agents.learning.starting import shape_of, starting_archive
from solitaire_agents.network.encoder import features_for
from solitaire_agents.players.catalog import make_agent
from solitaire_agents.support.environments import make_env, short_id, unwrap
from solitaire_envs import check_deals
from solitaire_envs.support.extras import require_extra

_FLAGS = ("steps", "seed", "algo", "policy", "imitate", "init")


def new_plan(env_id: str, options: dict[str, Any], deals: Any, given: dict[str, Any]) -> Plan:
    if "deals" in options:
        raise ValueError("give deals to train on with --deals, not as an option")
    game, shape = unwrap(make_env(env_id, options)).game, {}
    given = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in given.items()}
    if given.get("algo") == "reinforce":
        features_for(game)
    if given.get("init"):
        shape = shape_of(starting_archive(str(given["init"]), game))
        for name, value in shape.items():
            if given.get(name, value) != value:
                raise ValueError(
                    f"{given['init']} has {name}={value}, so it cannot be {given[name]}"
                )
    settings = settings_for(game, shape | given)
    words = ["solitaire-rl", "train", "--env", short_id(env_id)]
    for name, value in options.items():
        words += ["--option", f"{name}={value}"]
    for name, value in ({"steps": settings.steps, "seed": settings.seed} | given).items():
        words += [f"--{name}", str(value)] if name in _FLAGS else ["--set", f"{name}={value}"]
    words += ["--deals", "deals.txt"] * (deals is not None)
    listed = None if deals is None else check_deals(deals, game)
    return Plan(uuid.uuid4().hex, env_id, options, listed, settings, shlex.join(words))


def continued(
    plan: Plan,
    env_id: str | None,
    options: dict[str, Any] | None,
    deals: Any,
    given: dict[str, Any],
) -> Plan:
    stored = plan.settings.as_dict()
    given = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in given.items()}
    changes = [
        f"{name} is {stored[name]!r}, not {value!r}"
        for name, value in given.items()
        if value != stored[name] and name != "steps"
    ]
    settings = checked(stored | {"steps": given.get("steps", stored["steps"])})
    if settings.steps < stored["steps"]:
        changes.append(f"steps is {stored['steps']!r}, not {settings.steps!r}")
    if env_id not in (None, plan.env_id):
        changes.append(f"its environment is {plan.env_id}, not {env_id}")
    if options and options != plan.options:
        changes.append(f"its options are {plan.options}, not {options}")
    if deals is not None and check_deals(deals, plan.game) != plan.deals:
        changes.append("its deals are others")
    if changes:
        raise ValueError(f"a resumed run keeps its configuration, and {'; '.join(changes)}")
    if settings.steps > plan.settings.steps:
        command = f"{plan.command}; solitaire-rl train --resume --steps {settings.steps}"
        return plan._replace(settings=settings, command=command)
    return plan


def check_playable(plan: Plan, device: str) -> None:
    settings, game = plan.settings, plan.game
    if settings.policy == "structured":
        features_for(game, settings.features)
    if settings.algo == "reinforce":
        if device not in ("auto", "cpu"):
            raise ValueError(f"algo reinforce runs on the CPU, so it cannot use device {device!r}")
        if plan.options.get("reward", "progress") not in ("progress", "win"):
            raise ValueError("algo reinforce learns to win, so it cannot take another reward")
        game = game.forward_rules
    else:
        require_extra("train")
        if device not in ("auto", "cpu"):
            from solitaire_agents.learning.sb3.algorithm import check_device  # it imports torch

            check_device(device)
    if settings.imitate:
        make_agent(settings.imitate, make_env(plan.env_id, plan.options | game.options), 0)
