"""Deciding a position with every card in view."""

import functools
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solitaire_agents.agent import checked_inputs
from solitaire_agents.engine.compiling import announced
from solitaire_agents.engine.referee import replay
from solitaire_agents.engine.simulator import count_unseen
from solitaire_agents.kit import OnProgress, Outcome, Verdict, kit_for
from solitaire_agents.planning import exhaustive
from solitaire_agents.support.environments import Variant
from solitaire_envs import Deal, Game, make_game
from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.deals.decks import text_of
from solitaire_envs.game import LOST, PLAYING, STATUS, WON
from solitaire_envs.registry import default_id
from solitaire_envs.support.checks import whole_number

MOST_BUDGET = 200_000_000
_SECOND_OPINION = 100_000
_LABELS, _ILLEGAL = {"winnable": 1, "unwinnable": 0, "unknown": -1}, -2


@dataclass(frozen=True)
class Solution:
    deal: str
    """The deal's text; empty for a position."""
    verdict: Verdict
    moves: tuple[str, ...]
    """A winning line of table moves; empty unless the verdict is `winnable`."""
    positions: int
    """How many positions the search visited."""


def check_budget(budget: int) -> int:
    return whole_number("budget", budget, 1, MOST_BUDGET)


def solve_position(
    game: Game, state: Any, budget: int | None = None, on_progress: OnProgress | None = None
) -> Solution:
    """Decide a state of `game` under its table rules, visiting at most `budget` positions."""
    game = _rules_of(game)
    table, state = game.table_rules, game.check_state(state)
    if table != game and state[STATUS] == LOST:
        # A game that ran out of forward moves may still have table moves.
        state[STATUS] = PLAYING
        if replay(game, state, []) != LOST:
            state[STATUS] = LOST
    return _solution("", table, table.adopt(state), budget, on_progress)


def _rules_of(game: object) -> Game:
    if not isinstance(game, Game):
        raise TypeError(f"give a game, such as env.unwrapped.game, not {game!r:.60}")
    return game.with_observation("full")


def solve_moves(game: Game, states: Any, budget: int | None = None) -> NDArray[np.int8]:
    """Whether each state can still be won after each action, in the game's own moves and rules.

    A label is 1 if it can, 0 if it cannot, -1 if `budget` positions did not decide that, and -2 if
    the mask forbids the action.
    """
    game = _rules_of(game)
    budget = check_budget(kit_for(game).solver_budget if budget is None else budget)
    checked = game.check_states(states)
    labels = np.full((len(checked), len(game.action_names)), _ILLEGAL, np.int8)
    for out, state in zip(labels, checked, strict=True):
        actions = game.observe(state)[1].nonzero()[0].tolist()
        verdict, line, _ = decide(game, state, budget)
        if verdict == "unwinnable" or state[STATUS] == WON:
            out[actions] = _LABELS[verdict]
        else:
            out[actions] = [_LABELS[_after(game, state, each, line, budget)] for each in actions]
    return labels


def _after(game: Game, state: Words, action: int, line: list[int], budget: int) -> Verdict:
    """The verdict after an action. `line` wins without it, or is empty."""
    # Many a move only changes the order of a known win, and replaying is quicker than searching.
    rest = line.copy()
    if action in rest:
        rest.remove(action)
    if any(replay(game, state.copy(), [action, *moves]) == WON for moves in (rest, line)):
        return "winnable"
    child = state.copy()
    child[STATUS] = replay(game, child, [action])
    verdict, _, spent = decide(game, child, budget)
    if verdict == "unknown" and spent < budget and kit_for(game).solver:
        # A kit's solver gives up where only the limits on forward moves stand in its way.
        return exhaustive.search(game, child, min(budget - spent, _SECOND_OPINION), None).verdict
    return verdict


def solve(
    deal: Deal,
    draw: int | None = None,
    passes: int | None = None,
    budget: int | None = None,
    *,
    env_id: str | None = None,
    options: dict[str, Any] | None = None,
) -> Solution:
    """Decide a deal under table rules, visiting at most `budget` positions.

    `draw` and `passes` are short for those options.
    """
    given = {name: v for name, v in (("draw", draw), ("passes", passes)) if v is not None}
    for name in given.keys() & (options or {}).keys():
        raise ValueError(f"{name} is given twice")
    named = Variant.named(env_id).registered_id if env_id else default_id("play")
    return solve_deal(make_game(named, **given, **options or {}), deal, budget)


def solve_deal(game: Game, deal: Deal, budget: int | None = None) -> Solution:
    """Decide a deal under the game's table rules."""
    table = game.table_rules
    cards, state = table.deal_cards(deal), table.blank_state()
    table.kernels.start(state, cards)
    return _solution(text_of(cards.tolist()), table, state, budget, None)


def _solution(
    deal: str, game: Game, state: Words, budget: int | None, on_progress: OnProgress | None
) -> Solution:
    verdict, actions, positions = decide(game, state, budget, on_progress)
    names = game.action_names
    return Solution(deal, verdict, tuple([names[action] for action in actions]), positions)


def decide(
    game: Game, state: Words, budget: int | None, on_progress: OnProgress | None = None
) -> Outcome:
    """The verdict on a valid state, and a line in the game's own moves that has been replayed."""
    kit = kit_for(game)
    _prepare(game)
    budget = check_budget(kit.solver_budget if budget is None else budget)
    if state[STATUS] != PLAYING:
        return Outcome("winnable" if state[STATUS] == WON else "unwinnable", [], 0)
    outcome = (kit.solver or exhaustive.search)(game, state.copy(), budget, on_progress)
    if outcome.verdict == "winnable" and replay(game, state.copy(), outcome.actions) != WON:
        raise RuntimeError(f"the solver's line does not win at {game}; please report this position")
    return outcome


@functools.lru_cache(64)
def _prepare(game: Game) -> None:
    """Load the kernels, so that the first deal's time is like any other's."""
    with announced("the solver"):
        (kit_for(game).solver or exhaustive.search)(game, game.deal_state(0), 1000, None)
        replay(game, game.deal_state(0), [])


class SolverAgent:
    """Plays a winning line if it finds one, and concedes otherwise."""

    def __init__(self, game: Game, budget: int | None = None) -> None:
        if count_unseen(game, game.deal_state(0)) > 1:
            raise ValueError("the solver must see every card: give it the option thoughtful=True")
        self._game, self._budget = game, None if budget is None else check_budget(budget)
        self._line: deque[int] = deque()
        self._state = game.blank_state()
        _prepare(game)

    def reseed(self, seed: int | None) -> None:
        pass

    def reset(self) -> None:
        self._line.clear()

    @property
    def plan(self) -> list[int]:
        """The rest of its winning line."""
        return list(self._line)

    def act(self, observation: Bytes, mask: Bools) -> int | None:
        observation, _ = checked_inputs(self._game, observation, mask)
        if not self._line or not np.array_equal(observation, self._game.observe(self._state)[0]):
            self._state = self._game.sample_state(observation, 0)
            self._line = deque(decide(self._game, self._state, self._budget).actions)
        if not self._line or not mask[self._line[0]]:
            return None
        self._game.kernels.play(self._state, self._line[0])
        return self._line.popleft()
