"""`ReversibleGame.check_position` as a kernel, less the game's own check of the cards."""

from solitaire_envs.arrays import Words
from solitaire_envs.compiled import inlined
from solitaire_envs.game.forward.history import FIRST_FREE_WORD, PATIENCE, QUIET
from solitaire_envs.game.validity import differ


@inlined
def header_is_valid(state: Words, blank: Words, options_end: int, history_start: int) -> bool:
    return bool(
        state[PATIENCE] == blank[PATIENCE]
        and 0 <= state[QUIET] <= state[PATIENCE]
        and not differ(state, blank, FIRST_FREE_WORD, options_end)
        and not differ(state, blank, history_start, len(state) - state[QUIET])
    )
