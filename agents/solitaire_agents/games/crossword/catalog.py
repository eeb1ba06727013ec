"""Crossword's agents by name."""

from collections.abc import Callable

from solitaire_agents.agent import Agent
from solitaire_agents.games.crossword.heuristic import HeuristicAgent
from solitaire_agents.games.crossword.optimal import OptimalAgent

AGENTS: dict[str, Callable[..., Agent]] = {
    "heuristic": lambda game, seed: HeuristicAgent(),
    "optimal": lambda game, seed: OptimalAgent(game),
}
