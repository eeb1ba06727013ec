"""Crossword's kit."""

from pathlib import Path

from solitaire_agents.games.crossword.features import FEATURES
from solitaire_agents.games.crossword.heuristic import HeuristicAgent
from solitaire_agents.games.crossword.optimal import OptimalAgent
from solitaire_agents.kit import Kit, Reference, SearchSettings
from solitaire_envs.crossword import Crossword


def _references(game: Crossword) -> list[Reference]:
    ceiling = 1.0 if game.reserve or game.leftovers else 152158 / 363545
    return [Reference("ceiling", ceiling, "exact; proved in docs/crossword.md")]


KIT = Kit(
    agents={
        "heuristic": lambda game, seed: HeuristicAgent(game),
        "optimal": lambda game, seed: OptimalAgent(game),
    },
    planners=("optimal",),
    features=(FEATURES,),
    folder=Path(__file__).parent,
    interchangeable=("reserve", "spaced_faces", "leftovers"),
    search=SearchSettings(rollouts=100, lines=4, backtracks=4, exact_budget=5000, depth=64),
    references=_references,
)
