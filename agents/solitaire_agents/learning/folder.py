"""A run folder's identity. It is written first, so a run can be resumed from its first moment."""

import json
import sys
from pathlib import Path
from typing import Any

import msgspec

from solitaire_agents.learning.algorithms import algorithm_named
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.presets import check_names
from solitaire_agents.network import legacy
from solitaire_agents.support.blame import printable
from solitaire_agents.support.environments import Variant, package_version
from solitaire_agents.support.stored import Format
from solitaire_envs import read_deals, write_deals
from solitaire_envs.support.files import write_text

FORMAT = Format("solitaire-rl/run", 3, "run configuration")
CONFIG, DEALS, LATEST = "config.json", "deals.txt", "latest.npz"


class _Stored(msgspec.Struct):
    version: int
    run_id: str
    env_id: str
    options: dict[str, Any]
    deals: str | None
    settings: dict[str, Any]
    command: str


def write_plan(folder: Path, plan: Plan) -> None:
    if plan.deals is not None:
        write_deals(folder / DEALS, plan.deals, game=plan.game)
    config = {
        "package_version": package_version(),
        "run_id": plan.run_id,
        "env_id": plan.env_id,
        "options": plan.options,
        "deals": None if plan.deals is None else DEALS,
        "settings": plan.settings.as_dict(),
        "command": plan.command,
    }
    write_text(folder / CONFIG, json.dumps(FORMAT.stamp(config), indent=2) + "\n")


def read_plan(folder: Path) -> Plan:
    path = folder / CONFIG
    if not path.is_file():
        raise ValueError(f"{folder} holds no run to resume: it has no {CONFIG}")
    _, stored = FORMAT.read(path.read_bytes(), path, _Stored)
    check_imported(stored.env_id, folder)
    try:
        kind = algorithm_named(stored.settings.get("algo")).settings_class
        check_names(stored.settings)
        values = legacy.run_settings(stored.settings, stored.version, kind.__struct_fields__)
        settings = kind.checked(values)
        plan = Plan(stored.run_id, stored.env_id, stored.options, None, settings, stored.command)
        game = plan.game
        return plan._replace(deals=read_deals(folder / DEALS, game) if stored.deals else None)
    except ValueError as error:
        raise ValueError(f"{path} is not a usable run configuration: {error}") from None


def check_imported(env_id: str, source: object) -> None:
    """A stored id may start with a module's name, which is not ours to import."""
    module = Variant(env_id, {}).module
    if module and module not in sys.modules:
        raise ValueError(
            f"{source} is for a game in the module {printable(module)}, and no code is imported "
            f"unless you name it: give --env {printable(env_id)}, or import the module first"
        )
