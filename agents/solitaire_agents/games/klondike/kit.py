"""Klondike's kit."""

import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from solitaire_agents.engine.features import Features, Items
from solitaire_agents.games.klondike import (
    features,
    items,
    prospects,
    simulator,
    ways_out,
)
from solitaire_agents.games.klondike.adapter import StockAdapter
from solitaire_agents.games.klondike.heuristic import HeuristicAgent
from solitaire_agents.games.klondike.search import BoardSearch
from solitaire_agents.games.klondike.solver import decide
from solitaire_agents.kit import BLAKE_AND_GENT, Kit, Peer, Reference, SearchSettings
from solitaire_envs import Deal, Game
from solitaire_envs.klondike import Klondike
from solitaire_envs.klondike.deal_formats import to_solver_digits

_WINNABLE = {
    (3, "table"): 0.81945,
    (3, "forward"): 0.81524,
    (1, "table"): 0.9048,
    (1, "forward"): 0.90204,
}
_MILAS = "Milas, TU Berlin, 2025 (quoted second-hand)"
_FAIR_PLAY = {
    1: [Reference("MCTS", 0.632, _MILAS)],
    3: [
        Reference("lonelybot", 0.4758, "README of github.com/vuonghy2442/lonelybot"),
        Reference("MCTS", 0.444, _MILAS),
        Reference("Ensemble-UCT", 0.3697, "Bjarnason, Fern and Tadepalli, ICAPS 2009"),
    ],
}
_PEER_POSITIONS = 500_000  # a tenth of its default: giving up early only shortens its times


def _references(game: Klondike) -> list[Reference]:
    if game.passes is not None:
        return []
    ceiling = Reference("ceiling", _WINNABLE[game.draw, game.moves], BLAKE_AND_GENT, True)
    return [ceiling] if game.thoughtful else [ceiling, *_FAIR_PLAY[game.draw]]


def _pyksolve(game: Game, deal: Deal) -> float:
    from pyksolve.solver import Solitaire

    started, peer = time.perf_counter(), Solitaire()
    peer.load_solitaire(to_solver_digits(game.deal_cards(deal).tolist()))
    peer.reset_game(3)
    peer.solve_fast(max_closed_count=_PEER_POSITIONS)
    return time.perf_counter() - started


_FIRST = Features(
    version=1,
    position_sizes=features.POSITION_SIZES,
    move_sizes=features.MOVE_SIZES,
    describe_position=features.describe_position,
    describe_move=features.describe_move,
    kinds=features.KINDS,
    space=features.OUTLOOK_SIZE,
    items=Items((52, items.CARD_FEATURES), items.describe_cards),
    skim=simulator.read,
    simulator=simulator.simulator_of,
    _moves_first=True,
)
_SECOND = replace(_FIRST, version=2, shortlist=simulator.safe_move_alone)
_THIRD = replace(
    _SECOND,
    version=3,
    position_sizes=prospects.POSITION_SIZES,
    move_sizes=prospects.MOVE_SIZES,
    describe_position=prospects.describe_position,
    describe_move=prospects.describe_move,
    space=prospects.SPACE,
    items=None,
)
_FOURTH = replace(
    _THIRD,
    version=4,
    position_sizes=ways_out.POSITION_SIZES,
    move_sizes=ways_out.MOVE_SIZES,
    describe_position=ways_out.describe_position,
    describe_move=ways_out.describe_move,
    space=ways_out.SPACE,
)

KIT = Kit(
    agents={
        "heuristic": lambda game, seed, without="": HeuristicAgent(game, without),
        "search": BoardSearch,
    },
    features=(_FIRST, _SECOND, _THIRD, _FOURTH),
    folder=Path(__file__).parent,
    interchangeable=("passes",),
    search=SearchSettings(
        rollouts=6000,
        lines=32,
        prior=0.004,
        depth=320,
        positions=400,
        negligible=0.005,
    ),
    solver=decide,
    adapter=StockAdapter,
    references=_references,
    peers=(
        Peer(
            "pyksolve",
            "pip install pyksolve",
            lambda: find_spec("pyksolve") is not None,
            "Klondike-v0",
            range(21),
            _pyksolve,
        ),
    ),
)
