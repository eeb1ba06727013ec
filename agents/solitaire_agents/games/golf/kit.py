"""Golf's kit."""

from pathlib import Path

from solitaire_agents.games.golf.features import FEATURES, SPACE, describe_position, rate
from solitaire_agents.games.golf.search import EndgameSearch
from solitaire_agents.games.golf.tallies import solver_moves
from solitaire_agents.kit import BLAKE_AND_GENT, Kit, Reference, SearchSettings
from solitaire_agents.planning.greedy import GreedyAgent
from solitaire_envs.golf import Golf


def _references(game: Golf) -> list[Reference]:
    if game.wrap or not game.queens_on_kings:
        return []
    return [Reference("ceiling", 0.45109, BLAKE_AND_GENT, True)]


KIT = Kit(
    agents={
        "heuristic": lambda game, seed: GreedyAgent(game, describe_position, rate, SPACE),
        "search": EndgameSearch,
    },
    features=(FEATURES,),
    folder=Path(__file__).parent,
    interchangeable=("wrap", "queens_on_kings"),
    search=SearchSettings(
        rollouts=1000, lines=8, backtracks=4, hindsight=0.5, prior=0.004, depth=56
    ),
    solver_moves=solver_moves,
    solver_budget=20_000_000,
    references=_references,
)
