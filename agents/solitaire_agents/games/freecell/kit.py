"""FreeCell's kit."""

import shutil
import subprocess
import time
from pathlib import Path

from solitaire_agents.games.freecell.features import FEATURES, SPACE, describe_position, rate
from solitaire_agents.games.freecell.solver import decide
from solitaire_agents.kit import BLAKE_AND_GENT, Kit, Peer, Reference, SearchSettings
from solitaire_agents.planning.greedy import GreedyAgent
from solitaire_envs import Deal, Game
from solitaire_envs.freecell import FreeCell
from solitaire_envs.freecell.deals import to_board

_WINNABLE = (0.002137, 0.19348, 0.79544, 0.99358, 0.99998881)
_WON_BOARD = "Foundations: H-K C-K D-K S-Q\nKS\n" + ":\n" * 7


def _references(game: FreeCell) -> list[Reference]:
    return [Reference("ceiling", _WINNABLE[game.cells], BLAKE_AND_GENT)]


def _fc_solve(game: Game, deal: Deal) -> float:
    """Less the time that it takes to start, and to solve a board with one card left."""

    def run(board: str) -> float:
        started = time.perf_counter()
        subprocess.run(["fc-solve", "-m"], input=board, text=True, capture_output=True, check=False)
        return time.perf_counter() - started

    board = to_board(game.deal_cards(deal).tolist()) + "\n"
    return min(map(run, [board] * 3)) - min(map(run, [_WON_BOARD] * 3))


KIT = Kit(
    agents={"heuristic": lambda game, seed: GreedyAgent(game, describe_position, rate, SPACE)},
    features=(FEATURES,),
    folder=Path(__file__).parent,
    interchangeable=("cells", "patience"),
    search=SearchSettings(rollouts=50, lines=4, exact_budget=2_000_000),
    solver=decide,
    solver_budget=20_000_000,
    references=_references,
    peers=(
        Peer(
            "fc-solve",
            "apt install freecell-solver-bin",
            lambda: shutil.which("fc-solve") is not None,
            "FreeCell-v0",
            [f"ms{number}" for number in range(1, 102)],
            _fc_solve,
        ),
    ),
)
