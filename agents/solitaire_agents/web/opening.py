"""From the flags of `serve` to an app, with every mistake found before the page opens."""

from pathlib import Path
from typing import Any

from starlette.applications import Starlette

from solitaire_agents.benchmark.records import GAMES, read_records
from solitaire_agents.benchmark.scorecard import Scorecard
from solitaire_agents.players.catalog import label_agents, make_agent
from solitaire_agents.support.environments import full_id, make_env
from solitaire_agents.web.app import make_app
from solitaire_agents.web.baseline import Baselines
from solitaire_agents.web.menu import Menu
from solitaire_envs import env_ids
from solitaire_envs.registry import default_id


def open_table(
    env_id: str | None = None,
    options: dict[str, Any] | None = None,
    agents: Any = (),
    record: Path | None = None,
    deals: int | Path | None = None,
    player: str = "person",
) -> Starlette:
    """Without `env_id`, it opens with `record`'s game, or else the first that the agents fit."""
    options, own = options or {}, label_agents(agents) if agents else {}
    if not player.strip() or player.encode(errors="ignore").decode() != player:
        raise ValueError(f"--name must be some text, not {player!r:.40}")
    if deals is not None and record is None:
        raise ValueError("--deals chooses a baseline's deals, so it needs --record")
    if env_id is None and record and (record / GAMES).exists():
        header = read_records(record)[0]
        env_id, options = header["env_id"], header["options"] | options
    candidates = [env_id] if env_id else [default_id("play"), *([] if options else env_ids())]
    env_id = _first_fit(candidates, options, own)
    card = Scorecard(record, player, env_id, options, deals) if record else None
    menu = Menu(env_id, card.game.options if card else options, own)
    return make_app(menu, Baselines(menu, player, card))


def _first_fit(candidates: list[str], options: dict[str, Any], agents: dict[str, Any]) -> str:
    refusals = []
    for env_id in map(full_id, candidates):
        try:
            env = make_env(env_id, options)
            for spec in agents.values():
                make_agent(spec, env, 0)
        except ValueError as refusal:
            refusals.append(refusal)
        else:
            return env_id
    raise refusals[0]
