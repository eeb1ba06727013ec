"""The agents of one call of `bench`, with groups taken apart into their runs."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from solitaire_agents.agent import game_seen_by
from solitaire_agents.benchmark.records import Lineup
from solitaire_agents.learning.folder import read_plan
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.validation import validation_deals
from solitaire_agents.players.catalog import Source, label_agents, source_of
from solitaire_agents.support import groups, suites
from solitaire_agents.support.environments import Variant, short_id
from solitaire_envs import Deal, Game


class Entrants(NamedTuple):
    sources: dict[str, Source]
    """By the label that records carry."""
    lineup: Lineup


def entrants_of(agents: Any, variant: Variant) -> Entrants:
    """A group is a folder from `train --seeds`, or a list of agents."""
    found = Entrants({}, {})
    for label, agent in label_agents(agents).items():
        source, seeds = _source_for(agent, variant), None
        if source.kind == "weights" and groups.is_group(source.value):
            folder = source.value
            seeds = {
                n: source._replace(value=groups.member(folder, n))
                for n in groups.read_seeds(folder)
            }
        elif isinstance(agent, list | tuple):
            if not agent:
                raise ValueError(f"the group {label!r} is empty")
            seeds = {place: _source_for(each, variant) for place, each in enumerate(agent)}
        found.lineup[label] = {str(n): f"{label}/seed-{n}" for n in seeds} if seeds else None
        members = (
            {f"{label}/seed-{n}": each for n, each in seeds.items()} if seeds else {label: source}
        )
        for name, each in members.items():
            if name in found.sources:
                raise ValueError(f"agent {name!r} is named twice")
            found.sources[name] = each.anywhere()
    return found


def warn_of_other_observations(agents: dict[str, Any], game: Game) -> None:
    """Say which agents the `observation` option does not apply to."""
    for label, agent in agents.items():
        own = game_seen_by(agent, game).observation
        if game.observation not in ("full", own):
            warnings.warn(
                f"{label} asks for observation={own!r}, and gets that, not {game.observation!r}",
                stacklevel=3,
            )


def warn_of_known_deals(sources: dict[str, Source], game: Game, deals: Sequence[Deal]) -> None:
    """Say if a run learned from any of `deals`, or had its checkpoint chosen by them."""
    for label, source in sources.items():
        paths = [source.value] if source.kind == "weights" else source.options.values()
        for path in (Path(each) for each in paths if isinstance(each, str | Path)):
            if count := _count_known(path, game, deals):
                warnings.warn(
                    f"{label} was trained or validated on {count:,} of these {len(deals):,} "
                    "deals, so its figures overstate how it plays new ones",
                    stacklevel=3,
                )


def _count_known(weights: Path, game: Game, deals: Sequence[Deal]) -> int:
    """Deals are compared by their cards, since one deal has several names."""
    plans = [plan for plan in _plans_behind(weights) if isinstance(game, type(plan.game))]
    with suppress(ValueError):  # under other options, the game may have another deck
        known = {game.deal_text(deal) for plan in plans for deal in plan.deals or ()}
        validated = max(map(validation_deals, plans), key=len, default=range(0))
        if known or (plans and not isinstance(deals, range)):
            return sum(
                (isinstance(deal, int) and deal in validated) or game.deal_text(deal) in known
                for deal in deals
            )
    return 0


def _plans_behind(weights: Path) -> list[Plan]:
    """Of a run, of the run that it started from, and so on."""
    plans: dict[str, Plan] = {}
    with suppress(OSError, ValueError):  # it may be no run, or a file taken out of its run
        while True:
            plan = read_plan(weights.parent if weights.is_file() else weights)
            is_last = plan.run_id in plans or not plan.settings.init
            plans[plan.run_id] = plan
            if is_last:
                break
            weights = Path(plan.settings.init)
    return list(plans.values())


def _source_for(agent: Any, variant: Variant) -> Source:
    """A folder from `train --suite` stands for its run of this game."""
    source = source_of(agent, variant.game)
    if source.kind != "weights" or not suites.is_suite(source.value):
        return source
    run = suites.task_folder(source.value, short_id(variant.env_id))
    if not run.is_dir():
        raise ValueError(f"{source.value} has no run for {run.name}")
    return source._replace(value=run)
