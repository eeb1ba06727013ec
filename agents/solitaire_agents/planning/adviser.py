"""What an agent says about a game in play, for the browser, the terminal and `analyse`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.agent import Agent, as_action, game_seen_by
from solitaire_agents.kit import OnProgress
from solitaire_agents.network.player import NetworkAgent
from solitaire_agents.planning.adapter import TableAdapter
from solitaire_agents.planning.chances import Chance, playout_agent, win_chances
from solitaire_agents.planning.greedy import GreedyAgent
from solitaire_agents.planning.phrases import (
    Line,
    first_line,
    foreseeable,
    place_words,
    whole_moves,
    words_for,
)
from solitaire_agents.planning.search import SearchAgent
from solitaire_agents.planning.solver import SolverAgent
from solitaire_agents.support.blame import blamed, describe
from solitaire_envs.arrays import Bools, Bytes
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.game.typed_position import TypedPosition
from solitaire_envs.support.checks import check_action

_HINTS = 3
_SAMPLES, _SECONDS = 400, 5
# Once round a circle, these go round it for ever. Any other agent may yet leave it by chance.
_REPEAT_THEMSELVES = NetworkAgent, GreedyAgent, SearchAgent


class Hint(NamedTuple):
    moves: tuple[str, ...]
    words: str
    share: float | None = None
    """A probability or a win chance, as the advice says."""
    interval: tuple[float, float] | None = None


class Advice(NamedTuple):
    text: str
    hints: Sequence[Hint] = ()
    """The first is the move that the agent makes."""


def hint_for(known: Knowledge, line: Line, *figures: Any) -> Hint:
    names = known.game.action_names
    return Hint(tuple(names[action] for action in line), words_for(known, line), *figures)


class _Choice(NamedTuple):
    line: Line
    """Empty if the agent concedes."""
    reason: str = ""
    probabilities: dict[Line, float] | None = None
    remark: str = ""
    observation: bytes = b""


class Adviser:
    """One agent's advice through one game.

    The agent is asked once in each position, as in an environment, however often a hint is wanted.
    So it keeps its plans and its memory, and following its hints plays its own game.
    """

    def __init__(self, name: str, agent: Agent, seed: int, source: object = None) -> None:
        """`agent` was made from `source` and `seed`. The search's hints come with win chances."""
        self._name, self._seed = name, seed
        self._shows_chances = isinstance(source, str) and source.partition(":")[0] == "search"
        self._agent: Any = agent
        self._history: tuple[str, ...] = ()
        """The moves up to the end of the agent's last line."""
        self._asked: int | None = None
        """How many of them had been made when it chose that line."""
        self._choices: dict[int, _Choice] = {}
        """By the number of moves made."""

    def move(self, known: Knowledge) -> Advice:
        """The agent's move, without figures."""
        choice = self._choose(known)
        return choice if isinstance(choice, Advice) else self._advice(known, choice)

    def hint(self, known: Knowledge, on_progress: OnProgress | None = None) -> Advice:
        """The agent's move, and then the next best, with their probabilities or win chances."""
        choice = self._choose(known)
        if isinstance(choice, Advice):
            return choice
        text, hints = self._advice(known, choice)
        if choice.line and self._shows_chances:
            lines = list(dict.fromkeys([choice.line, *whole_moves(known)]))
            chances = win_chances(known, lines, _SAMPLES, 0, on_progress, _SECONDS)
            rated = list(zip(lines, chances, strict=True))
            rated[1:] = sorted(rated[1:], key=lambda pair: -pair[1].wins)[: _HINTS - 1]
            hints = [
                hint_for(known, line, c.estimate.value, None if c.exact else c.estimate[1:])
                for line, c in rated
            ]
            text += " " + whose_chances(known, [chance for _, chance in rated])
        elif choice.line and not choice.reason and (shares := choice.probabilities):
            others = sorted(shares.keys() - {choice.line}, key=lambda line: (-shares[line], line))
            lines = [choice.line, *(line for line in others if shares[line] > 0)][:_HINTS]
            hints = [hint_for(known, line, shares.get(line, 0.0)) for line in lines]
            text += f" The figures are {self._name}'s probabilities for its moves, not win chances."
        if known.knows_face_down_cards:
            text += " No agent is told of the face-down cards that you know."
        return Advice(text + choice.remark + unnamed_remark(known), hints)

    def _advice(self, known: Knowledge, choice: _Choice) -> Advice:
        if not choice.line:
            if refusal := getattr(self._agent, "last_refusal", ""):
                return Advice(f"{self._name} would concede: {refusal.rstrip('.')}.")
            reason = choice.reason or "sees no way forward"
            return Advice(f"{self._name} {reason}, and would concede.")
        hint = hint_for(known, choice.line)
        reason = f" It {choice.reason}." if choice.reason else ""
        return Advice(f"{self._name} suggests: {hint.words}.{reason}", [hint])

    def _choose(self, known: Knowledge) -> _Choice | Advice:
        """Advice without hints, if there is no move to give."""
        question, made = known.question, len(known.moves)
        if known.is_over:
            return Advice("The game is over.")
        if isinstance(known, TypedPosition) and not known.actions and known.is_stuck():
            return Advice("No move is left, so this position is lost.")
        if question and not known.mask.any():
            return Advice(f"First say which card lies in {place_words(question.places[0])}.")
        if made in self._choices and known.moves == self._history[:made]:
            return self._choices[made]
        with blamed(f"{self._name} failed"):
            self._catch_up(known)
            choice = self._ask(known)
        if isinstance(choice, _Choice):
            self._history += tuple(known.game.action_names[action] for action in choice.line)
            rest = {made + n: _Choice(choice.line[n:]) for n in range(1, len(choice.line))}
            self._choices |= {made: choice} | rest
        return choice

    def _catch_up(self, known: Knowledge) -> None:
        """After an undo the agent starts afresh, so that it remembers no card from the future."""
        asked, agent = self._asked, self._agent
        if asked is None or known.moves[:asked] != self._history[:asked]:
            self._choices.clear()
            if asked is not None and hasattr(agent, "reseed"):
                agent.reseed(self._seed)
            agent.reset()
        self._choices = {
            made: choice
            for made, choice in self._choices.items()
            if made <= (asked or 0) or known.moves[:made] == self._history[:made]
        }
        self._history, self._asked = known.moves, len(known.moves)
        if isinstance(agent, TableAdapter):
            agent.unknown = known.unnamed

    def _ask(self, known: Knowledge) -> _Choice | Advice:
        game, agent = known.game, self._agent
        shares, remark, seen = None, "", known.rules.observe(known.state)[0].tobytes()
        at_a_loss = Advice(f"{self._name} needs more to go on.{unnamed_remark(known)}")
        visits = sum(seen == old.observation for old in self._choices.values())
        if visits and known.question:
            return at_a_loss  # without the moves that are left out, it is going round in circles
        if isinstance(agent, _REPEAT_THEMSELVES) and self._has_come_round(known, seen):
            return _Choice((), "is only going round in circles")
        # Even if only the move is wanted, so that hints and Watch put the same questions to it.
        if hasattr(agent, "probabilities") and not self._shows_chances:
            try:
                shares, remark = self._probabilities(known)
            except Exception as error:
                remark = f" Its probabilities failed: {describe(error)}."
        if visits > 1:
            remark += " It has been here twice before, and may be going round in circles."
        action = self._act(known)
        if action is None and not known.question:
            return _Choice(())
        if action is None or not known.mask[action]:
            if action is None or (known.question and game.observe(known.state)[1][action]):
                return at_a_loss
            move, reason = game.action_names[action], known.why_illegal(action)
            return Advice(f"{self._name} chose {move}, which is not legal: {reason}.")
        line: Line = (action,)
        if isinstance(agent, TableAdapter):
            line = foreseeable(known, [action, *agent.plan])
        elif isinstance(agent, SolverAgent):
            line = first_line(known, [action, *agent.plan])
        reason = agent.opening_reason if isinstance(agent, TableAdapter) else ""
        # The player may make the whole line without asking again, so the agent makes it now.
        for made in line[:-1]:
            known = known.after([game.action_names[made]])
            self._act(known)
        return _Choice(line, reason, shares, remark, seen)

    def _has_come_round(self, known: Knowledge, seen: bytes) -> bool:
        """Whether the agent's own moves, and no others, have led from this position back to it."""
        game = known.game
        if game.table_rules != game:
            return False  # forward moves end a circle themselves
        for made in reversed(range(len(known.moves))):
            choice = self._choices.get(made, _Choice(()))
            if not choice.line or game.action_names[choice.line[0]] != known.moves[made]:
                return False
            if choice.observation == seen:
                return True
        return False

    def _inputs(self, known: Knowledge) -> tuple[Bytes, Bools]:
        return game_seen_by(self._agent, known.game).observe(known.state)[0], known.mask.copy()

    def _act(self, known: Knowledge) -> int | None:
        action = as_action(self._agent.act(*self._inputs(known)))
        return None if action is None else check_action(action, len(known.mask))

    def _probabilities(self, known: Knowledge) -> tuple[dict[Line, float] | None, str]:
        """Those of the legal lines, adding up to 1; and a remark if they did not."""
        inputs = self._inputs(known)
        if isinstance(self._agent, TableAdapter):
            given = self._agent.line_probabilities(*inputs)
        else:
            values = np.asarray(self._agent.probabilities(*inputs), float).ravel()
            if len(values) != len(known.mask):
                return None, f" It gave {len(values)} probabilities for {len(known.mask)} actions."
            given = [([action], values[action]) for action in np.flatnonzero(known.mask).tolist()]
        total = float(sum(share for _, share in given))
        if not 0 < total < np.inf or min(share for _, share in given) < 0:
            return None, " Its probabilities are left out: they are negative, NaN or all zero."
        shares = dict[Line, float]()
        for moves, share in sorted(given, key=lambda pair: -pair[1]):
            if len(moves) > 1 and len(shares) >= 2 * _HINTS:
                continue  # it would not be shown, and following a line is slow
            if line := foreseeable(known, moves):
                shares[line] = shares.get(line, 0.0) + float(share) / total
        scaled = f" They added up to {total:.3g} for the legal moves, and have been scaled to 1."
        return shares, scaled if abs(total - 1) > 0.01 else ""


def whose_chances(known: Knowledge, chances: Sequence[Chance]) -> str:
    """A sentence that says whose play the chances assume."""
    played = [chance.games for chance in chances if not chance.exact]
    if not played:
        return "No unknown card matters, so the chances are exact: they assume the solver's play."
    some_exact = len(played) < len(chances)
    exact = " Those without one are the solver's exact verdicts." if some_exact else ""
    return (
        f"The win chances assume that {playout_agent(known.game)} plays on, seeing no hidden card. "
        f"Each comes from {played[0]:,} games, with a 95% interval.{exact}"
    )


def unnamed_remark(known: Knowledge) -> str:
    if known.question is None:
        return ""
    places = known.question.places
    listed = "; ".join(places[:3]) + ("; and more" if len(places) > 3 else "")
    return f" Moves that depend on a card in view which you have not named are left out ({listed})."
