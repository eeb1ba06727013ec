"""A run folder's identity. It is written first, so a run can be resumed from its first moment."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from solitaire_agents.learning.settings import Settings, checked
from solitaire_agents.support.environments import make_env, package_version, unwrap
from solitaire_agents.support.stored import Format
from solitaire_envs import Deal, Game, read_deals, write_deals
from solitaire_envs.support.files import write_text

FORMAT = Format("solitaire-rl/run", 2, "run configuration")
CONFIG, DEALS, LATEST = "config.json", "deals.txt", "latest.npz"


class Plan(NamedTuple):
    """Everything that decides how a run goes."""

    run_id: str
    """Tells this run's checkpoints from another's."""
    env_id: str
    options: dict[str, Any]
    deals: list[Deal] | None
    settings: Settings
    command: str

    @property
    def game(self) -> Game:
        return unwrap(make_env(self.env_id, self.options)).game


class _Stored(msgspec.Struct):
    run_id: str
    env_id: str
    options: dict[str, Any]
    deals: str | None
    settings: dict[str, Any]
    command: str


def write_plan(folder: Path, plan: Plan) -> None:
    if plan.deals is not None:
        write_deals(folder / DEALS, plan.deals, game=plan.game)
    config = {"package_version": package_version(), **plan._asdict()}
    config |= {"deals": None if plan.deals is None else DEALS, "settings": plan.settings.as_dict()}
    write_text(folder / CONFIG, json.dumps(FORMAT.stamp(config), indent=2) + "\n")


def read_plan(folder: Path) -> Plan:
    path = folder / CONFIG
    if not path.is_file():
        raise ValueError(f"{folder} holds no run to resume: it has no {CONFIG}")
    _, stored = FORMAT.read(path.read_bytes(), path, _Stored)
    try:
        settings = checked(stored.settings)
        plan = Plan(stored.run_id, stored.env_id, stored.options, None, settings, stored.command)
        game = plan.game
        return plan._replace(deals=read_deals(folder / DEALS, game) if stored.deals else None)
    except ValueError as error:
        raise ValueError(f"{path} is not a usable run configuration: {error}") from None
