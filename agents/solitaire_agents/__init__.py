"""Baseline agents, an exact solver and a benchmark for `solitaire_envs`.

Names load on first use. Only `solitaire_agents.learning` imports torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from solitaire_agents.agent import Agent
    from solitaire_agents.benchmark.run import bench
    from solitaire_agents.catalog import agent_names, make_agent
    from solitaire_agents.games.klondike.solver import Solution, solve

__all__ = ["Agent", "Solution", "agent_names", "bench", "make_agent", "solve"]

_HOMES = {
    "Agent": "agent",
    "Solution": "games.klondike.solver",
    "agent_names": "catalog",
    "bench": "benchmark.run",
    "make_agent": "catalog",
    "solve": "games.klondike.solver",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
