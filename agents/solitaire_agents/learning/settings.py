"""The settings that every algorithm has. Each algorithm adds its own in a subclass."""

from typing import Annotated, Any, Self

import msgspec
import numpy as np
from msgspec import Meta

from solitaire_envs.support.checks import unknown_name

Count = Annotated[int, Meta(ge=1, le=10**12)]
Weight = Annotated[float, Meta(ge=0, le=1e12)]
Positive = Annotated[float, Meta(gt=0, le=1e12)]
Fraction = Annotated[float, Meta(ge=0, le=1)]

NETWORKS = ("structured", "cards", "mlp")
"""Our own. Any other `policy` is the name of a user's module, and has a colon."""


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """docs/training.md describes each. Presets override these defaults."""

    algo: str
    policy: str = "structured"
    steps: Annotated[int, Meta(ge=0, le=10**12)] = 2_000_000
    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)] = 0
    init: str = ""
    width: Annotated[int, Meta(ge=1, le=1024)] = 64
    features: Count = 1
    layers: Annotated[int, Meta(ge=0, le=32)] = 2
    games: Annotated[int, Meta(ge=1, le=65_536)] = 512
    learning_rate: Positive = 0.003
    gamma: Fraction = 1.0
    reward_scale: Positive = 1.0
    imitate: str = ""
    imitation_steps: Count = 1_000_000
    imitation_rate: Positive = 0.004
    checkpoint_steps: Count = 131_072
    validation_deals: Annotated[int, Meta(ge=1, le=100_000)] = 1000
    threads: Annotated[int, Meta(ge=1, le=1024)] = 1

    def __post_init__(self) -> None:
        network_named(self.policy)
        if not (self.steps or self.imitate):
            raise ValueError("steps cannot be 0 unless there is an agent to imitate")

    @classmethod
    def checked(cls, values: dict[str, Any]) -> Self:
        """Raises a ValueError that names the setting at fault."""
        values = {k: v.item() if isinstance(v, np.generic) else v for k, v in values.items()}
        for field in msgspec.structs.fields(cls):
            given = values.get(field.name, field.default)
            try:
                msgspec.convert(given, field.type)
            except msgspec.ValidationError as error:
                raise ValueError(f"{field.name} cannot be {given!r:.40}: {error}") from None
        try:
            return msgspec.convert(values, cls)
        except msgspec.ValidationError as error:
            raise ValueError(str(error)) from None

    @property
    def network(self) -> str:
        return network_named(self.policy)

    @property
    def shape(self) -> dict[str, int]:
        """The arguments of one of our own networks."""
        more = "layers" if self.network == "cards" else "features"
        return {"width": self.width, more: getattr(self, more)}

    @property
    def rollout(self) -> int:
        """A run takes a whole multiple of this many steps."""
        return 1

    @property
    def learned(self) -> int:
        """`steps` in whole rollouts: rounded down, but never to nothing."""
        return max(1, self.steps // self.rollout) * self.rollout if self.steps else 0

    @property
    def imitated(self) -> int:
        """Steps of imitation before reinforcement learning starts."""
        return self.imitation_steps if self.imitate else 0

    def unused(self, reward: str) -> dict[str, str]:
        """The settings that have no effect beside the others, each with what ignores it."""
        unused: dict[str, str] = {}
        if self.network != "structured":
            unused["features"] = f"policy {self.policy}"
        if self.network != "cards":
            unused["layers"] = f"policy {self.policy}"
        if self.network == "module":
            unused["width"] = f"policy {self.policy}"
        if not self.imitate:
            unused |= dict.fromkeys(("imitation_steps", "imitation_rate"), "a run without imitate")
        return unused

    def as_dict(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)


def network_named(policy: object) -> str:
    """One of `NETWORKS`, or "module"."""
    if isinstance(policy, str) and policy in NETWORKS:
        return policy
    if isinstance(policy, str) and policy.endswith(".py"):
        raise ValueError(f"say which class of {policy} is the policy, as in {policy}:NAME")
    if isinstance(policy, str) and ":" in policy:
        return "module"
    raise ValueError(f"{unknown_name('policy', policy, NETWORKS)}, or give FILE.py:CLASS")
