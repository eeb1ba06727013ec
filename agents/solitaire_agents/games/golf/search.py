"""Golf's search, which plays exactly once few enough positions are left."""

import numpy as np

from solitaire_agents.games.golf.expectimax import DRAWING, chances_of, size_of
from solitaire_agents.planning.lines import Root
from solitaire_agents.planning.search import TEMPERATURE, Decision, SearchAgent, decision_for
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.golf.actions import DRAW
from solitaire_envs.golf.rules import play, playable, top_card
from solitaire_envs.golf.state import COLUMNS, HEIGHTS, STOCK_SIZE

_SIZE_A_ROLLOUT = 60_000
_MOST_SIZE = 100_000_000  # which takes up to 400 MB
_DRAW_DISCOUNT = 1 - 1e-5  # so that a play wins a tie in spite of rounding


class EndgameSearch(SearchAgent):
    def _load_kernels(self) -> None:
        super()._load_kernels()
        if self._rollouts:
            state = self._game.deal_state(0)
            state[HEIGHTS:COLUMNS] = 1
            chances_of(state)

    def _decide(self, root: Root, ranks_all: bool = False) -> Decision:
        most = min(self._rollouts * _SIZE_A_ROLLOUT, _MOST_SIZE)
        if self.guidance.objective != "win" or root.unseen <= 1 or size_of(root.state) > most:
            return super()._decide(root, ranks_all)
        chances, state = chances_of(root.state), root.state.copy()
        first = {m: chance for m, chance in _moves(state, chances).items() if root.allowed[m]}
        if not any(first.values()):
            return super()._decide(root, ranks_all)
        plan, moves = [], first
        while moves and DRAW not in plan:
            plan.append(max(moves, key=moves.__getitem__))
            play(state, plan[-1])
            moves = _moves(state, chances)
        logits = {move: (chance - first[plan[0]]) / TEMPERATURE for move, chance in first.items()}
        return decision_for(tuple(plan), logits, {})


def _moves(state: Words, chances: Floats) -> dict[int, float]:
    """The chance after each legal move."""
    here, cards = chances[tuple(state[HEIGHTS:COLUMNS])], playable(state)
    tops = {int(top_card(state, at)): at for at in np.flatnonzero(state[HEIGHTS:COLUMNS]).tolist()}
    moves = {card: float(here[column]) for card, column in tops.items() if (cards >> card) & 1}
    if tops and state[STOCK_SIZE]:
        moves[DRAW] = float(here[DRAWING]) * _DRAW_DISCOUNT
    return moves
