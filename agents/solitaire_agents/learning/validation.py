"""Greedy play on the validation deals, which decides a run's best checkpoint."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from solitaire_agents.learning.plan import Plan
from solitaire_agents.network.catalog import plays_for_a_score
from solitaire_agents.players.lockstep import play_together
from solitaire_envs import Game

FIRST_VALIDATION_DEAL = 2**31
"""Far above any benchmark deal, and below the training deals."""
_GAMES = 1000


def validation_deals(plan: Plan) -> range:
    return range(FIRST_VALIDATION_DEAL, FIRST_VALIDATION_DEAL + plan.settings.validation_deals)


def validate(agent: Any, game: Game, plan: Plan) -> dict[str, float]:
    """The win rate, the mean return and, where a score is the objective, the mean and the standard
    deviation of its final value."""
    deals, reward, limit = validation_deals(plan), plan.reward, plan.step_limit
    wins, returns, scores = [], [], []
    for first in range(0, len(deals), _GAMES):
        for finished in play_together(game, agent, deals[first:][:_GAMES], limit, reward):
            wins.append(finished.result == "won")
            returns.append(finished.reward)
            if plays_for_a_score(reward):
                scores.append(game.kernels.score(finished.state, game.reward_index(reward)))
    found = {"win_rate": np.mean(wins), "return": np.mean(returns)}
    if scores:
        found |= {"score": np.mean(scores), "score_sd": np.std(scores, ddof=len(scores) > 1)}
    return {f"validation_{name}": float(value) for name, value in found.items()}


def merit(figures: Mapping[str, Any], reward: str) -> tuple[float, float]:
    """Larger for the better checkpoint. The mean return is the mean score, less its start."""
    wins, mean = figures["validation_win_rate"], figures["validation_return"]
    return (mean, wins) if plays_for_a_score(reward) else (wins, mean)
