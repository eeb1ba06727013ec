"""Spider's kit."""

from pathlib import Path

from solitaire_agents.games.spider.features import FEATURES, SPACE, describe_position, rate
from solitaire_agents.games.spider.search import LineSearch
from solitaire_agents.games.spider.solver import decide
from solitaire_agents.kit import BLAKE_AND_GENT, Kit, Reference, SearchSettings
from solitaire_agents.planning.greedy import GreedyAgent
from solitaire_envs.spider import Spider


def _references(game: Spider) -> list[Reference]:
    ceiling = Reference("ceiling", 0.98487, f"± 1.513 points; {BLAKE_AND_GENT}", True)
    return [ceiling] if game.suits == 4 and game.relaxed else []


KIT = Kit(
    agents={
        "heuristic": lambda game, seed: GreedyAgent(game, describe_position, rate, SPACE),
        "search": LineSearch,
    },
    features=(FEATURES,),
    folder=Path(__file__).parent,
    interchangeable=("relaxed", "patience", "thoughtful"),
    search=SearchSettings(lines=16, backtracks=0, prior=0.03, depth=2500, negligible=0.001),
    solver=decide,
    solver_budget=10_000_000,
    references=_references,
)
