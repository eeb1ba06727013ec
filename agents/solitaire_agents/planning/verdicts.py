"""Whether a game in play can still be won: hindsight, since the solver sees every card."""

import time
from collections import Counter
from itertools import islice

import numpy as np

from solitaire_agents.kit import OnProgress, kit_for
from solitaire_agents.planning.adviser import Advice, hint_for
from solitaire_agents.planning.chances import is_in_doubt
from solitaire_agents.planning.phrases import count_words, first_line, interval_words, share_words
from solitaire_agents.planning.solver import decide, solve_position
from solitaire_agents.support.estimates import wilson
from solitaire_envs.game.knowledge import Knowledge

_FILLINGS, _SECONDS = 1000, 8
_SHARE_OF_BUDGET = 20  # each filling gets this part of the solver's budget
_LOOKS = "The solver looks at the hidden cards"


class Verdicts:
    """The solver's answers through one game. It keeps to a winning line while the player does."""

    def __init__(self) -> None:
        self._win: tuple[str, ...] = ()
        """The moves of a won game, from its start."""
        self._found_after = 0

    def answer(self, known: Knowledge, on_progress: OnProgress | None = None) -> Advice:
        game, made = known.rules, len(known.moves)
        if known.unnamed and is_in_doubt(known):
            return Advice(_share_winnable(known, on_progress))
        if not (self._found_after <= made < len(self._win) and known.moves == self._win[:made]):
            verdict, actions, _ = decide(game, known.state, None, on_progress)
            if verdict != "winnable":
                return Advice(_no_line(known, verdict, on_progress))
            self._win = (*known.moves, *(game.action_names[action] for action in actions))
            self._found_after = made
        plan = [game.action_id(move) for move in self._win[made:]]
        line = first_line(known, plan)
        hints = [hint_for(known, line)] if line else []
        return Advice(f"Yes. {_LOOKS}, and wins in {count_words(len(plan))}.", hints)


def _no_line(known: Knowledge, verdict: str, on_progress: OnProgress | None) -> str:
    game = known.rules
    if game.table_rules != game:
        table = game.table_rules
        verdict = solve_position(table, table.adopt(known.state), None, on_progress).verdict
    return {
        "winnable": f"On a table, yes. {_LOOKS}, and finds a win, but not in forward moves.",
        "unwinnable": f"No. {_LOOKS}, and proves that no line wins.",
        "unknown": f"{_LOOKS}, but could not decide within its budget.",
    }[verdict]


def _share_winnable(known: Knowledge, on_progress: OnProgress | None) -> str:
    table, counts, solved = known.rules.table_rules, Counter[str](), dict[bytes, str]()
    budget = max(1, kit_for(table).solver_budget // _SHARE_OF_BUDGET)
    decide(table, table.adopt(known.state), 1)  # loads the kernels, before the clock starts
    started = time.monotonic()

    def share_done() -> float:
        return max(counts.total() / _FILLINGS, (time.monotonic() - started) / _SECONDS)

    def pulse(*_: int) -> None:
        if on_progress:
            on_progress(round(100 * min(share_done(), 1)), 100)

    for state in islice(known.samples(np.random.default_rng(0)), _FILLINGS):
        if (key := state.tobytes()) not in solved:
            solved[key] = decide(table, table.adopt(state), budget, pulse).verdict
        counts[solved[key]] += 1
        pulse()
        if share_done() >= 1:
            break
    total, wins, undecided = counts.total(), counts["winnable"], counts["unknown"]
    low, high = wilson(wins, total).low, wilson(wins + undecided, total).high
    answer = (
        f"That depends on the unknown cards. The solver dealt them in {total:,} random ways, and "
        f"with every card in view it wins {wins:,} of those: {share_words(wins / total)} "
        f"(95% interval {interval_words(low, high)})."
    )
    if undecided:
        answer += f" It could not decide {undecided:,}, which the interval allows for."
    return answer
