"""The agents of one call of `bench`, with groups taken apart into their runs."""

from typing import Any, NamedTuple

from solitaire_agents.benchmark.records import Lineup
from solitaire_agents.players.catalog import Source, label_agents, source_of
from solitaire_agents.support import groups
from solitaire_envs import Game


class Entrants(NamedTuple):
    sources: dict[str, Source]
    """By the label that records carry."""
    lineup: Lineup


def entrants_of(agents: Any, game: Game) -> Entrants:
    """A group is a folder from `train --seeds`, or a list of agents."""
    found = Entrants({}, {})
    for label, agent in label_agents(agents).items():
        source, seeds = source_of(agent, game), None
        if source.kind == "weights" and groups.is_group(source.value):
            folder = source.value
            seeds = {
                n: source._replace(value=groups.member(folder, n))
                for n in groups.read_seeds(folder)
            }
        elif isinstance(agent, list | tuple):
            if not agent:
                raise ValueError(f"the group {label!r} is empty")
            seeds = {place: source_of(each, game) for place, each in enumerate(agent)}
        found.lineup[label] = {str(n): f"{label}/seed-{n}" for n in seeds} if seeds else None
        members = (
            {f"{label}/seed-{n}": each for n, each in seeds.items()} if seeds else {label: source}
        )
        for name, each in members.items():
            if name in found.sources:
                raise ValueError(f"agent {name!r} is named twice")
            found.sources[name] = each.anywhere()
    return found
