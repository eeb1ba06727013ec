"""A kit: all that the agents know about one game in particular."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from solitaire_agents.agent import Agent
from solitaire_agents.engine.features import Features
from solitaire_envs import Deal, Game
from solitaire_envs.arrays import Words

BLAKE_AND_GENT = "Blake and Gent, JAIR 85, article 21 (2026), doi 10.1613/jair.1.17167"
_ROLLOUTS_UNDER_OTHER_RULES = 100
_DEALING_AND_MOVE_SETS = "dealing deal_cards table_rules forward_rules adopt table_moves"

Verdict = Literal["winnable", "unwinnable", "unknown"]
OnProgress = Callable[[int, int], None]
"""Given the positions visited and the budget, several times a second. It may raise to cancel."""


class Outcome(NamedTuple):
    verdict: Verdict
    actions: list[int]
    """A winning line in the moves of the game that was asked about, or nothing."""
    positions: int


class Reference(NamedTuple):
    """A ceiling or a published win rate."""

    label: str
    win_rate: float
    source: str
    sees_hidden_cards: bool = False


class Peer(NamedTuple):
    """Another program's solver, which `solitaire-rl speed` times beside ours."""

    name: str
    install: str
    """How to get it."""
    is_installed: Callable[[], bool]
    env_id: str
    deals: Sequence[Deal]
    seconds: Callable[[Game, Deal], float]
    """Solves a deal, and gives the time that took, less any start-up."""


class SearchSettings(NamedTuple):
    """How the general search spends its effort. docs/search.md describes the method."""

    rollouts: int = 1000
    """The most that one decision may use, unless the agent's option says otherwise."""
    lines: int = 16
    """The most lines that race."""
    backtracks: int = 30
    """How many moves a rollout may take back."""
    hindsight: float = 0.7
    """What a rollout's value is multiplied by for each shown card that it takes back."""
    prior: float = 0.008
    """What a unit of the network's log-probability is worth, against 100 samples."""
    progress: float = 0.0
    """What a unit of progress is worth in a rollout that loses."""
    exact_budget: int = 50_000
    """The solver's positions, once the unseen cards can lie in only one way."""
    depth: int = 1000
    """The most moves in a rollout."""
    positions: int = 300
    """How many positions are looked at for lines, once there is one."""
    negligible: float = 0.003
    """A gain in the chance of winning that is not worth more samples."""
    horizon: float = 0.7
    """Where there are values: the cards that a rollout shows before it stops, for each doubling of
    the samples."""


@dataclass(frozen=True)
class Kit:
    """Some parts only describe positions or choose among legal moves, and are safe under any rules.
    The others predict or prove, and hold only under the rules for which they were written.
    `for_other_rules` lists the first sort."""

    agents: Mapping[str, Callable[..., Agent]] = field(default_factory=dict)
    """Makers `(game, seed, **options)` by name, such as "heuristic"; a "search" replaces the
    general one. They are given the game's `forward_rules`, and adapted to table moves."""
    planners: tuple[str, ...] = field(default=(), kw_only=True)
    """Those of the `agents`, besides "search" and "solver", that rely on the exact rules."""
    features: tuple[Features, ...] = ()
    """Every version that weights may need. New networks get the last."""
    folder: Path | None = None
    """Where `presets.toml` and `weights/` are, if there are any. A file in `weights/` is named
    for its agent, as in `policy-wrap.npz`."""
    interchangeable: tuple[str, ...] = ()
    """Options in which shipped `policy` weights may differ from a game that none fits exactly.
    Agreement in the earlier ones counts for more."""
    search: SearchSettings = field(default_factory=SearchSettings)
    solver: Callable[[Any, Words, int, OnProgress | None], Outcome] | None = None
    """(game, state, budget, on_progress): replaces the general solver, in either move set. Its
    wins are replayed, so it need not check them."""
    solver_moves: Callable[[Words, Words, int], int] | None = None
    """A kernel (state, actions, total) for the general solver: put the legal actions that must be
    tried at the front, likeliest first, and count them. It must never drop the only way to win."""
    solver_budget: int = 3_000_000
    adapter: Callable[[Agent, Any], Agent] | None = None
    """(agent, table game): replaces the general adapter from forward moves to table moves."""
    references: Callable[[Any], list[Reference]] = lambda game: []
    """The figures that compare with a game's rules, on random deals."""
    peers: tuple[Peer, ...] = ()

    def for_other_rules(self, game: Game) -> "Kit":
        """The parts that a subclass keeps when it changes the rules. Any part that is not named
        here gives way to the general one, which plays the subclass's own kernels."""
        planners = {"search", "solver", *self.planners}
        search = SearchSettings(rollouts=_ROLLOUTS_UNDER_OTHER_RULES, depth=self.search.depth)
        return Kit(
            agents={name: make for name, make in self.agents.items() if name not in planners},
            features=tuple(features.for_other_rules(game) for features in self.features),
            folder=self.folder,
            interchangeable=(*self.interchangeable, "moves"),  # forward moves may no longer hold
            search=self.search if self.search == _EMPTY.search else search,
            solver_budget=self.solver_budget,
            adapter=self.adapter,
        )

    def extended_by(self, more: "Kit") -> "Kit":
        """This kit with the agents and features of `more` added, and its other parts in place."""
        parts = {name: part for name, part in vars(more).items() if part != getattr(_EMPTY, name)}
        versions = {features.version: features for features in (*self.features, *more.features)}
        parts["features"] = tuple(versions.values())
        parts["agents"] = {**self.agents, **more.agents}
        parts["planners"] = (*self.planners, *more.planners)
        return replace(self, **parts)


_EMPTY = Kit()
_REGISTERED: dict[type[Game], Kit] = {}
_EXTENSIONS: dict[type[Game], list[Kit]] = {}


def register_kit(game: type[Game], kit: Kit, *, extend: bool = False) -> None:
    """Give a game's class a kit. A subclass inherits as much of it as its own rules allow.

    With `extend`, the class keeps the kit that it has or inherits, and gains the parts of `kit`.
    """
    if not (isinstance(game, type) and issubclass(game, Game) and isinstance(kit, Kit)):
        raise TypeError(f"give a Game's class and a Kit, not {game!r:.40} and {kit!r:.40}")
    if extend:
        _EXTENSIONS.setdefault(game, []).append(kit)
    else:
        _REGISTERED[game], _EXTENSIONS[game] = kit, []
    kit_for.cache_clear()


@functools.lru_cache(256)
def kit_for(game: Game) -> Kit:
    """The kit of a game's class or of its nearest base; an empty one if there is none."""
    kit = _EMPTY
    for owner in reversed(type(game).__mro__):
        if whole := _REGISTERED.get(owner) or _built_in(owner):
            kit = _inherited(whole, owner, game)
        for extension in _EXTENSIONS.get(owner, ()):
            kit = kit.extended_by(_inherited(extension, owner, game))
    return kit


def _inherited(kit: Kit, owner: type, game: Game) -> Kit:
    if len(game.action_names) != len(getattr(owner, "action_names", game.action_names)):
        return _EMPTY  # no part of the kit knows what the actions mean
    return kit if has_rules_of(owner, game) else kit.for_other_rules(game)


def has_rules_of(owner: Any, game: Game) -> bool:
    """Whether a game deals, moves and shows its cards as one of its base classes would."""
    if type(game) is owner or not hasattr(owner, "kernels"):
        return True
    game = game.with_observation("full")
    if game.kernels[:3] != owner.kernels[:3]:
        return False
    for name in _DEALING_AND_MOVE_SETS.split():
        if getattr(type(game), name) is not getattr(owner, name):
            return False
    if owner.__abstractmethods__:
        return True
    try:
        base = owner(**{f.name: getattr(game, f.name) for f in fields(owner) if f.init})
    except ValueError:  # the subclass allows an option's value that its base does not
        return False
    same_cards = sorted(base.deck) == sorted(game.deck)
    return same_cards and np.array_equal(base.blank_state(), game.blank_state())


def _built_in(owner: type) -> Kit | None:
    """`solitaire_envs.NAME` has its kit in `solitaire_agents.games.NAME.kit`."""
    package, _, inner = owner.__module__.partition(".")
    folder = f"solitaire_agents.games.{inner.partition('.')[0]}"
    if package != "solitaire_envs" or not find_spec(folder) or not find_spec(f"{folder}.kit"):
        return None
    kit: Kit = import_module(f"{folder}.kit").KIT
    return kit
