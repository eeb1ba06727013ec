"""Hyperparameters: presets, a user's file and flags, merged and checked."""

import json
import os
import tomllib
import warnings
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta

from solitaire_agents.kit import kit_for
from solitaire_envs import Game
from solitaire_envs.support.checks import unknown_name

_MOST_ROLLOUT = 2**19
_MOST_FILE = 1 << 20
Count = Annotated[int, Meta(ge=1, le=10**12)]
Weight = Annotated[float, Meta(ge=0, le=1e12)]
Positive = Annotated[float, Meta(gt=0, le=1e12)]
Fraction = Annotated[float, Meta(ge=0, le=1)]

_PPO_ONLY = {"clip_range"}
_DQN_ONLY = {"replay_size", "target_interval", "exploration"}
_REINFORCE_ONLY = {"tries", "shaping"}
_UNUSED = {
    "ppo": _DQN_ONLY | _REINFORCE_ONLY,
    "dqn": _PPO_ONLY | _REINFORCE_ONLY | {"gae_lambda", "entropy", "value_weight"},
    "reinforce": _PPO_ONLY | _DQN_ONLY | {"rollout_steps", "batch_size", "epochs", "max_grad_norm"},
}


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """docs/training.md describes each. The defaults are for runs made before a setting existed."""

    algo: Literal["ppo", "dqn", "reinforce"]
    policy: Literal["structured", "mlp"]
    steps: Count
    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)]
    width: Annotated[int, Meta(ge=1, le=1024)]
    games: Annotated[int, Meta(ge=1, le=65_536)]
    rollout_steps: Count
    batch_size: Annotated[int, Meta(ge=2, le=2**20)]
    epochs: Count
    learning_rate: Positive
    gamma: Fraction
    gae_lambda: Fraction
    entropy: Weight
    clip_range: Positive
    value_weight: Weight
    max_grad_norm: Positive
    imitate: str
    imitation_steps: Count
    imitation_rate: Positive
    replay_size: Annotated[int, Meta(ge=1000, le=500_000)]
    target_interval: Count
    exploration: Fraction
    checkpoint_steps: Count
    validation_deals: Annotated[int, Meta(ge=1, le=100_000)]
    threads: Annotated[int, Meta(ge=1, le=1024)]
    features: Count = 1
    init: str = ""
    tries: Annotated[int, Meta(ge=1, le=64)] = 6
    shaping: Weight = 0.0

    def __post_init__(self) -> None:
        if self.algo == "reinforce":
            if self.policy != "structured":
                raise ValueError("algo reinforce trains the structured network only")
        elif self.rollout > _MOST_ROLLOUT:
            raise ValueError(
                f"games * rollout_steps is {self.rollout:,}; {_MOST_ROLLOUT:,} is the most"
            )
        # A last minibatch of one sample would turn the weights into NaN.
        if self.algo == "ppo" and self.rollout % self.batch_size:
            raise ValueError(
                f"batch_size ({self.batch_size}) must divide games * rollout_steps ({self.rollout})"
            )
        if self.imitate and self.algo == "dqn":
            raise ValueError("imitate works with algo ppo or reinforce")

    @property
    def rollout(self) -> int:
        """The steps of which a run takes a whole number."""
        return 1 if self.algo == "reinforce" else self.games * self.rollout_steps

    @property
    def imitated(self) -> int:
        """Steps of imitation before reinforcement learning starts."""
        return self.imitation_steps if self.imitate else 0

    def as_dict(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)


def checked(values: dict[str, Any]) -> Settings:
    check_names(values)
    values = {k: v.item() if isinstance(v, np.generic) else v for k, v in values.items()}
    for field in msgspec.structs.fields(Settings):
        try:
            msgspec.convert(values.get(field.name, field.default), field.type)
        except msgspec.ValidationError as error:
            given, choices = values.get(field.name), getattr(field.type, "__args__", [0])
            if isinstance(choices[0], str):
                raise ValueError(unknown_name(field.name, given, choices)) from None
            raise ValueError(f"{field.name} cannot be {given!r:.40}: {error}") from None
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None


def check_names(values: dict[str, Any]) -> None:
    for name in values:
        if name not in Settings.__struct_fields__:
            raise ValueError(unknown_name("setting", name, Settings.__struct_fields__))


def read_settings_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        with Path(path).open("rb") as file:
            data = file.read(_MOST_FILE + 1)
        if len(data) > _MOST_FILE:
            raise ValueError("a file of settings is at most 1 MiB")
        values = tomllib.loads(data.decode(json.detect_encoding(data), "replace"))
        check_names(values)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
    return values


def settings_for(game: Game, overrides: dict[str, Any]) -> Settings:
    """The game's preset, with `overrides` on top."""
    check_names(overrides)
    kit, general = kit_for(game), _read(Path(__file__).parent)
    own = _read(kit.folder).get("preset", []) if kit.folder else []
    values = general["default"]
    values |= {"features": kit.features[-1].version} if kit.features else {"policy": "mlp"}
    # TOML has no None.
    options = {name: "none" if v is None else v for name, v in game.options.items()}
    facts = options | {key: (values | overrides)[key] for key in ("algo", "policy")}

    def matching(by_method: bool) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for preset in own:
            when = preset.get("when", {})
            fits = all(
                facts.get(name) in (wanted if isinstance(wanted, list) else [wanted])
                for name, wanted in when.items()
            )
            if fits and bool(when.keys() & {"algo", "policy"}) == by_method:
                found |= {name: value for name, value in preset.items() if name != "when"}
        return found

    values |= matching(by_method=False)
    for key in ("algo", "policy"):
        values |= general[key].get(str(facts[key]), {})
    settings = checked(values | matching(by_method=True) | overrides)
    method, unused = f"algo {settings.algo}", _UNUSED[settings.algo]
    if settings.algo == "reinforce" and not settings.value_weight:
        method += f", with tries={settings.tries} and no critic,"
        unused = unused | {"gamma", "entropy" if settings.tries == 1 else "gae_lambda"}
    for name in sorted(unused & overrides.keys()):
        warnings.warn(f"{method} has no use for the setting {name}", stacklevel=3)
    return settings


def _read(folder: Path) -> dict[str, Any]:
    path = folder / "presets.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
