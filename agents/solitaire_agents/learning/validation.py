"""Greedy play on the validation deals, which decides a run's best checkpoint."""

from solitaire_agents.network.archive import Archive
from solitaire_agents.network.player import NetworkAgent
from solitaire_agents.players.lockstep import play_together
from solitaire_envs import Game

FIRST_VALIDATION_DEAL = 2**31
"""Far above any benchmark deal, and below the training deals."""
_GAMES = 1000


def validate(
    archive: Archive, game: Game, deals: int, step_limit: int, reward: str
) -> tuple[float, float]:
    """The win rate and mean return on the first `deals` validation deals."""
    agent, wins, total = NetworkAgent(archive, game), 0, 0.0
    numbers = range(FIRST_VALIDATION_DEAL, FIRST_VALIDATION_DEAL + deals)
    for first in range(0, deals, _GAMES):
        for finished in play_together(game, agent, numbers[first:][:_GAMES], step_limit, reward):
            wins, total = wins + (finished.result == "won"), total + float(finished.reward)
    return wins / deals, total / deals
