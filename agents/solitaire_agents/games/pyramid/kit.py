"""Pyramid's kit."""

from pathlib import Path

from solitaire_agents.games.pyramid.features import FEATURES, SPACE, describe_position, rate
from solitaire_agents.games.pyramid.pairs import solver_moves
from solitaire_agents.kit import Kit, Reference, SearchSettings
from solitaire_agents.planning.greedy import GreedyAgent
from solitaire_envs.pyramid import Pyramid

_CEILING = Reference(
    "ceiling", 998 / 1500, "1,500 deals; README of github.com/mchung94/solitaire-player", True
)


def _references(game: Pyramid) -> list[Reference]:
    return [_CEILING] if game.passes == 3 and not game.clear_all else []


KIT = Kit(
    agents={"heuristic": lambda game, seed: GreedyAgent(game, describe_position, rate, SPACE)},
    features=(FEATURES,),
    folder=Path(__file__).parent,
    interchangeable=("clear_all", "passes"),
    search=SearchSettings(rollouts=200, lines=6, backtracks=60, exact_budget=1_000_000, depth=400),
    solver_moves=solver_moves,
    solver_budget=30_000_000,
    references=_references,
)
