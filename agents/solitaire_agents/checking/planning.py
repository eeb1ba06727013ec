"""Planning kernels, forward moves and solvers must agree with the four kernels of the rules."""

import numpy as np

from solitaire_agents.checking.leaks import Twin
from solitaire_agents.checking.playthroughs import Playthrough, look
from solitaire_agents.planning.exhaustive import search_every_move
from solitaire_agents.planning.solver import decide
from solitaire_envs import Game, Planning
from solitaire_envs.arrays import Words
from solitaire_envs.game import STATUS, WON
from solitaire_envs.game.forward.replaying import mismatch

_MARGIN = 256
_SOLVED_A_GAME, _BUDGET = 6, 20_000


def check_planning(game: Game, games: list[Playthrough], twins: list[Twin]) -> None:
    assert game.planning
    for played in games:
        for move, state in enumerate(played.states):
            with played.blaming(move, "a planning kernel fails"):
                cause = _disagreement(game, game.planning, state, move)
            if cause:
                raise played.fault(move, cause)
    for played, move, _ in twins:
        if (unseen := game.planning.unseen(played.states[move])) < 2:
            raise played.fault(move, f"`unseen` gives {unseen}, but two cards or more are hidden")


def _disagreement(game: Game, planning: Planning, state: Words, seed: int) -> str | None:
    observation, mask, over = look(game, state)
    listed, allowed = np.zeros(len(mask) + _MARGIN, np.int64), np.flatnonzero(mask).tolist()
    legal = listed[: planning.legal(state.copy(), listed[: len(mask)])].tolist()
    if not state[STATUS] and legal != ([] if over else allowed):
        truth = "no move is left" if over else f"the mask allows {allowed}"
        return f"`legal` lists the actions {legal}, but {truth}"
    keys = [np.full(planning.key_size + _MARGIN, filler, np.int64) for filler in (0, -1)]
    for key in keys:
        planning.key(state, key[: planning.key_size])
    if np.flatnonzero(keys[0] == keys[1]).tolist() != list(range(planning.key_size)):
        return f"`key` does not write exactly {planning.key_size} words, its `key_size`"
    unpacked, shuffled = game.blank_state(), state.copy()
    if not planning.unpack(observation, unpacked):
        return "`unpack` refuses a real observation"
    planning.resample(shuffled, seed)
    for name, made in (("unpack", unpacked), ("resample", shuffled)):
        try:
            game.check_state(made)
        except ValueError as error:
            return f"`{name}` makes a state that `check_position` refuses: {error}"
        if not np.array_equal(look(game, made)[0], observation):
            return f"`{name}` makes a state with another observation"
    return None


def check_table_moves(game: Game, games: list[Playthrough]) -> None:
    for played in games:
        for move, action in enumerate(played.actions):
            if cause := mismatch(game, played.states[move], action):
                raise played.fault(move, cause)


def check_solver(game: Game, games: list[Playthrough]) -> None:
    """A wrong win cannot get past its replay, so it is the losses that need a second opinion."""
    for played in games:
        won = played.states[-1][STATUS] == WON
        for move in range(0, len(played.actions), len(played.actions) // _SOLVED_A_GAME + 1):
            state = played.states[move]
            with played.blaming(move, "the solver fails"):
                if decide(game, state, _BUDGET).verdict != "unwinnable":
                    continue
            if won or search_every_move(game, state, _BUDGET).verdict == "winnable":
                raise played.fault(
                    move,
                    "the solver calls a winnable position unwinnable: `key` merges positions that "
                    "differ, or the kit's `solver` or `solver_moves` drops a winning move",
                )
