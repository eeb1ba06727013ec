"""The agents of one call of `bench`, and their admission to a benchmark that has games already."""

import hashlib
import time
import warnings
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from solitaire_agents.benchmark.ledger import Ledger
from solitaire_agents.benchmark.playing import Setup, Task
from solitaire_agents.benchmark.records import FAILURES
from solitaire_agents.network.catalog import weights_file
from solitaire_agents.players.catalog import Source, label_agents, source_of
from solitaire_agents.support import groups
from solitaire_agents.support.environments import package_version
from solitaire_envs import Game

_PROBE_GAMES, _PROBE_SECONDS = 200, 3


class Entrants(NamedTuple):
    sources: dict[str, Source]
    """By the label that records carry."""
    lineup: dict[str, dict[str, str] | None]
    """By the user's label: for a group, each seed's own label."""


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


def admit(ledger: Ledger, setup: Setup, marks: dict[str, str], deals: int) -> dict[str, list[str]]:
    """The fingerprints to store. An agent that has changed since its games is refused."""
    header, stored = ledger.header, dict(ledger.header["fingerprints"])
    for label, mark in marks.items():
        known, source = stored.get(label, []), setup.sources[label]
        if not ledger.count(label):
            stored[label] = [mark]
            continue
        if mark in known and header["package_version"] == package_version():
            continue
        same_code = (
            known[0].split()[0] == mark.split()[0] if known else _has_weights(header, label, source)
        )
        if same_code and _plays_as_before(ledger, setup, label):
            stored[label] = [*known[:1], mark]
        elif same_code and not known and ledger.count(label, deals) == deals:
            warnings.warn(
                f"{label} now plays differently: these are the figures of its stored games",
                stacklevel=3,
            )
        else:
            raise ValueError(
                f"{label} has changed since it played its stored games (its weights, code or "
                f"options): give it a new label, as in --agent NEW=AGENT, or choose another --out"
            )
    return stored


def _has_weights(header: dict[str, Any], label: str, source: Source) -> bool:
    """Version 1 knew a file by its bytes, and any other agent by its name alone."""
    with suppress(KeyError, TypeError):
        then = header["weights"][label]
        now = weights_file(Path(source.value)).read_bytes() if source.kind == "weights" else b""
        return bool(then == hashlib.sha256(now).hexdigest()[:16])
    return True


def _plays_as_before(ledger: Ledger, setup: Setup, label: str) -> bool:
    deadline = time.monotonic() + _PROBE_SECONDS
    sound = (record for record in ledger.games(label) if record.result not in FAILURES)
    for count, then in enumerate(islice(sound, _PROBE_GAMES)):
        if count >= 3 and time.monotonic() > deadline:
            break
        now = setup.play(Task(label, [(then.number, then.deal)]))[0]
        if (now.moves, now.result) != (then.moves, then.result):
            return False
    return True
