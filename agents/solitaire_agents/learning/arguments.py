"""From `train`'s arguments to a run's plan, with every mistake found before any write."""

import os
import shlex
import uuid
import warnings
from contextlib import suppress
from typing import Any, NamedTuple

from solitaire_agents.learning.algorithm import Resources
from solitaire_agents.learning.algorithms import ALGORITHMS
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.presets import settings_for, warn_of_unused
from solitaire_agents.learning.settings import NETWORKS, Settings
from solitaire_agents.learning.starting import shape_of, starting_archive
from solitaire_agents.learning.validation import validation_deals
from solitaire_agents.network.catalog import observation_of
from solitaire_agents.players import modules
from solitaire_agents.players.catalog import Source, maker_of, source_of
from solitaire_agents.support.environments import Variant, short_id
from solitaire_envs import Deal, Game, check_deals
from solitaire_envs.support.checks import is_integer, whole_number

_FLAGS = ("steps", "seed", "algo", "policy", "imitate", "init")
_OBSERVATIONS = {"structured": ["full"], "cards": ["cards", "visible"]}
_MOST_DEALS = 1_000_000


class Request(NamedTuple):
    """What the user gave for one run, or for one group."""

    env_id: str | None
    options: dict[str, Any]
    deals: Any
    settings: dict[str, Any]
    module: Any
    """The policy, if it is the user's own."""
    teacher: Any
    """The agent to imitate, if one was given: a name or a live object."""

    @classmethod
    def of(
        cls, env_id: str | None, options: dict[str, Any], deals: Any, given: dict[str, Any]
    ) -> "Request":
        given = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in given.items()}
        module = policy = given.get("policy")
        if getattr(policy, "kind", None) in NETWORKS:  # one of our SB3 policies
            given["policy"], module = getattr(policy, "kind", None), None
        elif callable(policy):
            given["policy"] = modules.name_of(policy)
        elif not (isinstance(policy, str) and ":" in policy):
            module = None
        teacher = given.get("imitate")
        if not isinstance(teacher, str | None):
            given["imitate"] = modules.name_of(teacher)
        return cls(env_id, options, deals, given, modules.anywhere(module), teacher)


def new_plan(env_id: str, request: Request) -> Plan:
    options, given = request.options, request.settings
    if "deals" in options:
        raise ValueError("give deals to train on with --deals, not as an option")
    variant = Variant.named(env_id, options)
    variant.make()  # refuses bad options
    shape = _starting_shape(variant, request)
    if observation := _observation(variant, (shape | given).get("policy"), request):
        options = options | {"observation": observation}
    game = Variant(variant.env_id, options).game
    settings = settings_for(game, given, variant.reward, shape)
    deals, command = _listed(request.deals, game), _command(env_id, request, settings)
    plan = Plan(uuid.uuid4().hex, env_id, options, deals, settings, command, request.module)
    if any(deal in validation_deals(plan) for deal in deals or () if isinstance(deal, int)):
        warnings.warn(
            "some of these deals are validation deals, so validation will flatter the run",
            stacklevel=4,
        )
    ALGORITHMS[settings.algo].check_start(plan)
    return plan._replace(teacher=_teacher(plan, request.teacher))


def plan_for(env_id: str, **settings: Any) -> Plan:
    return new_plan(env_id, Request.of(env_id, {}, None, settings))


def continued(plan: Plan, request: Request) -> Plan:
    """A stored plan, with any larger `steps` and any code that the user has named again."""
    stored, given = plan.settings.as_dict(), dict(request.settings)
    if request.module is not None and _class_name(given["policy"]) == _class_name(stored["policy"]):
        del given["policy"]  # its file may have moved
    changes = [
        f"{name} is {stored[name]!r}, not {value!r}"
        for name, value in given.items()
        if value != stored.get(name, value) and name != "steps"
    ]
    settings = plan.settings.checked(stored | {"steps": given.get("steps", stored["steps"])})
    if settings.steps < stored["steps"]:
        changes.append(f"steps is {stored['steps']!r}, not {settings.steps!r}")
    if request.env_id not in (None, plan.env_id):
        changes.append(f"its environment is {plan.env_id}, not {request.env_id}")
    if plan.options | request.options != plan.options:
        changes.append(f"its options are {plan.options}, not {request.options}")
    if request.deals is not None and _listed(request.deals, plan.game) != plan.deals:
        changes.append("its deals are others")
    if changes:
        raise ValueError(f"a resumed run keeps its configuration, and {'; '.join(changes)}")
    warn_of_unused(settings, given, plan.reward)
    module = modules.remembered(plan.run_id) if request.module is None else request.module
    if settings.network == "module" and module is None:
        raise ValueError(
            f"this run trains the module {settings.policy!r}, and no code is imported unless you "
            "name it: give --policy FILE.py:CLASS again"
        )
    command = plan.command
    if settings.steps > plan.settings.steps:
        command += f"; solitaire-rl train --resume --steps {settings.steps}"
    teacher = _teacher(plan, request.teacher)
    return plan._replace(settings=settings, command=command, module=module, teacher=teacher)


def check(plan: Plan, resources: Resources, is_one_of_many: bool) -> None:
    algorithm = ALGORITHMS[plan.settings.algo]
    if resources.has_workers and not (is_one_of_many or algorithm.uses_workers):
        raise ValueError(
            "jobs and a scheduler share out --seeds or --suite; one run takes --set threads=N"
        )
    # A cluster's workers check their own devices. This machine may be a login node.
    is_remote = resources.scheduler is not None and is_one_of_many
    algorithm.check(plan, "cpu" if is_remote else resources.device)
    if plan.teacher:
        maker_of(plan.teacher, plan.teachers_env(algorithm.rules(plan.game)))(0)


def _starting_shape(variant: Variant, request: Request) -> dict[str, Any]:
    """The settings that `init` decides."""
    given, init = request.settings, request.settings.get("init")
    if not init:
        return {}
    archive = starting_archive(str(init), variant.game, variant.reward)
    shape = shape_of(archive)
    if shape["policy"] == "module" and request.module is None:
        raise ValueError(f"{init} holds a module's weights: name its class with --policy")
    for name, value in shape.items():
        is_module = name == "policy" and request.module is not None
        if ("module" if is_module else given.get(name, value)) != value:
            raise ValueError(f"{init} has {name}={value}, so it cannot be {given[name]}")
    sizes = {observation_of(archive) == "full", variant.game.observation == "full"}
    if shape["policy"] == "mlp" and len(sizes) > 1:
        raise ValueError(f"{init} needs --option observation={observation_of(archive)}")
    return shape


def _observation(variant: Variant, policy: Any, request: Request) -> str | None:
    """The kind that the policy needs, if the options leave it open."""
    module = modules.load_class(request.module)
    stated = getattr(getattr(module, "func", module), "observation", None)
    fitting = [stated] if isinstance(stated, str) else _OBSERVATIONS.get(str(policy), [])
    if not fitting or variant.game.observation in fitting:
        return None
    if "observation" in variant.options:
        raise ValueError(
            f"policy {policy} reads observation={' or '.join(fitting)}, "
            f"not {variant.game.observation}"
        )
    return fitting[0]


def _class_name(policy: str) -> str:
    return policy.rpartition(":")[2]


def _teacher(plan: Plan, given: Any) -> Source | None:
    """A name that only the run folder gives is not followed if it might lead to code."""
    name = plan.settings.imitate
    if not name:
        return None
    if given is not None:
        return source_of(given, plan.game).anywhere()
    with suppress(ValueError):  # a run that has finished imitating does not miss its teacher
        source = source_of(name, plan.game)
        if source.kind in ("built-in", "weights") and ":" not in "".join(
            map(str, source.options.values())
        ):
            return source.anywhere()
    return None


def _listed(deals: Any, game: Game) -> list[Deal] | None:
    """A number stands for that many deals, counting from 0, as it does in `bench`."""
    if is_integer(deals):
        return list(range(whole_number("deals", deals, 1, _MOST_DEALS)))
    return None if deals is None else check_deals(deals, game)


def _command(env_id: str, request: Request, settings: Settings) -> str:
    words = ["solitaire-rl", "train", "--env", short_id(env_id)]
    for name, value in request.options.items():
        words += ["--option", f"{name}={value}"]
    named = {"steps": settings.steps, "seed": settings.seed} | request.settings
    for name, value in named.items():
        words += [f"--{name}", str(value)] if name in _FLAGS else ["--set", f"{name}={value}"]
    if request.deals is not None:
        words += ["--deals", "deals.txt"]
    return shlex.join(words)
