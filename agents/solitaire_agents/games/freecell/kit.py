"""FreeCell's kit."""

from pathlib import Path

from solitaire_agents.games.freecell.fc_solve import FC_SOLVE
from solitaire_agents.games.freecell.features import FEATURES, SPACE, describe_position, rate
from solitaire_agents.games.freecell.solver import decide
from solitaire_agents.kit import BLAKE_AND_GENT, Kit, Reference, SearchSettings
from solitaire_agents.planning.greedy import GreedyAgent
from solitaire_envs.freecell import FreeCell

_WINNABLE = (0.002137, 0.19348, 0.79544, 0.99358, 0.99998881)


def _references(game: FreeCell) -> list[Reference]:
    return [Reference("ceiling", _WINNABLE[game.cells], BLAKE_AND_GENT)]


KIT = Kit(
    agents={"heuristic": lambda game, seed: GreedyAgent(game, describe_position, rate, SPACE)},
    features=(FEATURES,),
    folder=Path(__file__).parent,
    interchangeable=("cells", "patience"),
    search=SearchSettings(rollouts=50, lines=4, exact_budget=2_000_000),
    solver=decide,
    solver_budget=20_000_000,
    references=_references,
    peers=(FC_SOLVE,),
)
