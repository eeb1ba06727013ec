"""A user's torch module, as `train` makes it and as its run folder opens.

A run folder holds the module's weights and its name, but opening one must never run code that it
names. So the user names the class again, unless this very process has trained the run.
"""

import copy
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from solitaire_agents.network.archive import Archive, read_archive
from solitaire_agents.network.catalog import weights_file
from solitaire_agents.network.protocol import CheckedNetwork, Evaluation, has_memory, is_module
from solitaire_agents.support import user_modules
from solitaire_agents.support.blame import blamed, printable
from solitaire_agents.support.environments import game_of, reward_of
from solitaire_envs import SolitaireEnv
from solitaire_envs.arrays import Bools, Bytes

_trained_here: dict[str, Any] = {}


def name_of(policy: Any) -> str:
    """What a run folder calls a module's class, or a function that makes one."""
    if isinstance(policy, str):
        return policy
    owner = getattr(policy, "func", policy)  # a `functools.partial`
    owner = owner if hasattr(owner, "__qualname__") else type(owner)
    return f"{owner.__module__}:{owner.__qualname__}"


def anywhere(policy: Any) -> Any:
    """The same for a worker in any folder."""
    is_file = isinstance(policy, str) and policy.rpartition(":")[0].endswith(".py")
    return str(Path(policy).absolute()) if is_file else policy


def remember(run_id: str, policy: Any) -> None:
    _trained_here[run_id] = policy


def remembered(run_id: object) -> Any:
    """The policy that this process gave to that run or to its group, or None."""
    return _trained_here.get(str(run_id).partition("-")[0])


def remembered_at(path: Path) -> Any:
    return remembered(_description(path).get("run_id")) if _trained_here else None


def holds_a_module(path: Path) -> bool:
    return _description(path).get("policy") == "module"


def _description(path: Path) -> dict[str, Any]:
    """Nothing for weights that cannot be read: opening them will say why."""
    with suppress(ValueError):
        return read_archive(weights_file(path)).description
    return {}


def load_class(policy: Any) -> Any:
    if not isinstance(policy, str):
        return policy
    with blamed(f"cannot load policy {policy!r}"):
        return user_modules.load(policy)


def new_module(policy: Any, env: Any) -> Any:
    """`policy(env)`, once it has been tried on an opening position. An instance is copied."""
    name, game, make = name_of(policy), game_of(env), load_class(policy)
    blank = SolitaireEnv(game, reward=reward_of(env))
    blank.spec = getattr(getattr(env, "unwrapped", None), "spec", None)
    with blamed(f"cannot make policy {name!r}"):
        module = copy.deepcopy(make) if is_module(make) else make(blank)
    if not is_module(module):
        raise ValueError(f"policy {name!r} gave {module!r:.60}, which is no torch.nn.Module")
    if has_memory(module):
        raise ValueError(f"policy {name!r} has reset(), and so memory, which train cannot teach")
    if getattr(module, "observation", game.observation) != game.observation:
        raise ValueError(
            f"policy {name!r} reads observation={module.observation!r}, and was given "
            f"{game.observation!r}: set that on its class, or as an option"
        )
    CheckedNetwork(module, game, by_forward=True).tried(f"policy {name!r}")
    if not any(parameter.requires_grad for parameter in module.parameters()):
        raise ValueError(f"policy {name!r} has no parameters to train")
    return module


def load_arrays(module: Any, arrays: Mapping[str, NDArray[Any]], prefix: str) -> None:
    """Load the arrays whose names start with `prefix`, if they all fit. Else raise a ValueError."""
    given = {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
    own = {name: tuple(tensor.shape) for name, tensor in module.state_dict().items()}
    for name in {**own, **given}:
        stored = given[name].shape if name in given else None
        if stored != own.get(name):
            raise ValueError(
                f"its arrays are those of another network: {printable(name)} is "
                f"{'missing' if stored is None else stored} in the file, "
                f"and {own.get(name, 'missing')} in the network"
            )
    module.load_state_dict({name: sys.modules["torch"].tensor(given[name]) for name in own})


def policy_for(archive: Archive, source: object, policy: Any) -> Any:
    """The class for a module's weights: the one given, or else the one that trained them here."""
    policy = remembered(archive.description.get("run_id")) if policy is None else policy
    if policy is None:
        name = printable(archive.description.get("settings", {}).get("policy", "FILE.py:CLASS"))
        raise ValueError(
            f"{source} holds the weights of the module {name}, and no code is imported unless you "
            f"name it: give {source}:policy=FILE.py:CLASS, or policy=CLASS in Python"
        )
    return policy


class TrainedModule:
    """A module with a run's weights. Its values are in the reward's own units."""

    def __init__(self, archive: Archive, source: object, policy: Any, env: Any) -> None:
        self.module = new_module(policy_for(archive, source, policy), env)
        try:
            load_arrays(self.module, archive.arrays, "actor.")
        except ValueError as error:
            raise ValueError(f"{source} does not fit the policy: {error}") from None
        self.observation = game_of(env).observation
        self._network = CheckedNetwork(self.module, game_of(env), by_forward=True)
        self._scale = archive.reward_scale

    def evaluate(self, observations: Bytes, masks: Bools) -> Evaluation:
        logits, values = self._network.evaluate(observations, masks)
        return logits, None if values is None else values / self._scale
