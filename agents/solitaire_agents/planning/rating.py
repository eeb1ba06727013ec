"""Each legal move's fair chance of winning."""

from typing import NamedTuple

import numpy as np

from solitaire_agents.agent import checked_inputs
from solitaire_agents.engine.compiling import announced
from solitaire_agents.engine.simulator import count_unseen
from solitaire_agents.kit import kit_for
from solitaire_agents.network.catalog import shipped_archive, shipped_files
from solitaire_agents.planning import rollouts
from solitaire_agents.planning.guide import guide_for
from solitaire_agents.planning.solver import decide
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes
from solitaire_envs.game import STATUS, WON
from solitaire_envs.support.checks import whole_number

MOST_SAMPLES = 100_000


class MoveRating(NamedTuple):
    action: int
    wins: int
    games: int
    exact: bool = False
    """Whether no card is in doubt and the solver decided it, so that every game goes that way."""


def rate_moves(
    game: Game, observation: Bytes, mask: Bools, samples: int, seed: int | None
) -> list[MoveRating]:
    """Best first. After each move, `policy` plays out the same arrangements of the unseen cards.

    A game with no `policy` is played out at random.
    """
    observation, actions = checked_inputs(game, observation, mask)
    samples, rng = whole_number("samples", samples, 1, MOST_SAMPLES), np.random.default_rng(seed)
    state, forward = game.sample_state(observation, 0), game.forward_rules
    settings = kit_for(game).search._replace(backtracks=0, progress=0.0, remembers=False)
    archive = shipped_archive("policy", forward) if shipped_files("policy", game) else None
    with announced("the search"):
        simulator, desk = guide_for(forward, archive)
    stack, luck = rollouts.new_stack(simulator, settings), int(rng.integers(2**62))
    certain = count_unseen(game, state) <= 1
    roots = game.sample_states(np.tile(observation, (samples, 1)), luck)
    legal, ratings = game.observe(state)[1], []
    for action in actions[legal[actions]].tolist():
        children = roots.copy()
        for child in children:
            game.kernels.play(child, action)
        verdict = decide(game, children[0], settings.exact_budget).verdict if certain else "unknown"
        if verdict != "unknown":
            ratings.append(MoveRating(action, samples * (verdict == "winnable"), samples, True))
            continue
        won = children[:, STATUS] == WON
        rest = np.array([forward.adopt(child) for child in children[~won]], np.int64, ndmin=2)
        wins = rollouts.count_wins(desk, stack, rest, luck) if not won.all() else 0
        ratings.append(MoveRating(action, int(won.sum()) + wins, samples))
    return sorted(ratings, key=lambda rating: -rating.wins)
