"""Klondike's agents by name."""

from collections.abc import Callable

from solitaire_agents.agent import Agent
from solitaire_agents.games.klondike.adapter import TableAdapter
from solitaire_envs.klondike import Klondike

# Each maker imports its own agent, so that making one does not prepare the others' kernels.


def in_forward_moves(agent: Agent, game: Klondike) -> Agent:
    """`agent`, which thinks in forward moves, ready to play `game`."""
    return agent if game.moves == "forward" else TableAdapter(agent, game)


def _heuristic(game: Klondike, seed: int | None, without: str = "") -> Agent:
    from solitaire_agents.games.klondike.heuristic import HeuristicAgent

    return in_forward_moves(HeuristicAgent(game, without), game)


def _search(
    game: Klondike, seed: int | None, rollouts: int | None = None, scorer: str | None = None
) -> Agent:
    from solitaire_agents.games.klondike.scorer_file import read_scorer
    from solitaire_agents.games.klondike.search import DEFAULT_ROLLOUTS, SearchAgent

    budget = DEFAULT_ROLLOUTS if rollouts is None else rollouts
    return in_forward_moves(SearchAgent(read_scorer(game, scorer), seed, budget), game)


def _solver(game: Klondike, seed: int | None, budget: int | None = None) -> Agent:
    from solitaire_agents.games.klondike.solver import DEFAULT_BUDGET, SolverAgent

    return SolverAgent(game, DEFAULT_BUDGET if budget is None else budget)


AGENTS: dict[str, Callable[..., Agent]] = {
    "heuristic": _heuristic,
    "search": _search,
    "solver": _solver,
}
