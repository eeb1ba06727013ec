"""A person's game in the terminal."""

import re
from contextlib import suppress

from rich.console import Console

from solitaire_agents.planning.adviser import Advice, Adviser
from solitaire_agents.planning.phrases import count_words, interval_words, place_words, share_words
from solitaire_agents.planning.verdicts import Verdicts
from solitaire_agents.players.catalog import make_agent
from solitaire_agents.support.blame import printable
from solitaire_agents.viewing.screens import print_scene, with_suits
from solitaire_envs import SolitaireEnv
from solitaire_envs.deals.decks import split_cards
from solitaire_envs.game import STATUS, WON
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.game.typed_position import AT_RANDOM, NAMING
from solitaire_envs.text.choosing import NoMoveError
from solitaire_envs.text.replies import read_typed

_HELP = """Type a move, such as {example}; a space will do for the >.
A card or a cell alone plays it, if it has just one move. Also:
  d              {last}
  m, moves       list the legal moves
  u, undo        take a move back
  h, hint        ask {agent}; or name another agent, as in: hint random
  y, yes         make the move of the hint just given
  solve          ask whether the game can still be won
  rules          show the rules
  position       show the position's text
  q, quit        leave"""


class TerminalGame:
    def __init__(
        self, env: SolitaireEnv, start: Knowledge, label: str, source: str, seed: int
    ) -> None:
        """Agents are made for `env`, with `seed`. The one from `source` gives the usual hints."""
        self._env, self._label, self._seed = env, label, seed
        self._advisers, self._verdicts = dict[str, Adviser](), Verdicts()
        self._adviser(label, source)
        self._history = [start]
        self._hinted: tuple[Knowledge, tuple[str, ...]] = start, ()
        """Where the last hint was given, and its moves."""

    @property
    def _known(self) -> Knowledge:
        return self._history[-1]

    def run(self, title: str) -> None:
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` line editing and history)
        console, drawn = Console(), None
        reply = f"{title}. Type a move, or help.\n{self._prompt()}"
        while True:
            if drawn is not self._known:
                print_scene((drawn := self._known).scene(), console)
            print(*map(printable, reply.split("\n")), sep="\n")
            try:
                line = input("> ").strip()
            except EOFError:
                return
            if line.lower() in ("q", "quit", "exit"):
                return
            try:
                reply = self.answer(line)
            except ValueError as error:
                reply = f"{error}. Nothing has changed."

    def answer(self, line: str) -> str:
        """Carry out a line of input, or raise a ValueError and leave the game untouched."""
        known, (word, _, rest) = self._known, line.partition(" ")
        match word.lower():
            case "" | "m" | "moves" | "legal":
                return self._prompt()
            case "help" | "?" if word != "?" or known.mask.any() or known.is_over:
                names = known.game.action_names
                example = (self._legal() or names)[0]
                text = _HELP.format(example=example, last=names[-1], agent=self._label)
                return text if names[-1][0] == "d" else re.sub(r"\n  d .*", "", text)
            case "rules":
                return known.game.rules_text
            case "position":
                return known.position_text()
            case "u" | "undo":
                if len(self._history) == 1:
                    raise ValueError("There is no move to undo")
                self._history.pop()
                return self._prompt()
            case "h" | "hint" | "solve" if known.is_over:
                return self._prompt()
            case "h" | "hint":
                return self._show(self._adviser(rest.strip() or self._label).hint(known))
            case "solve":
                return self._show(self._verdicts.answer(known))
        if known.is_over:
            raise ValueError("The game is over: type undo or quit")
        self._history.append(known.after(self._moves(line)))
        return self._prompt()

    def _legal(self) -> list[str]:
        """With the runs that a person moves in one go."""
        return [*self._known.legal_moves(), *map(self._env.action_name, self._known.run_moves())]

    def _prompt(self) -> str:
        known = self._known
        if known.is_over:
            ending = "You won" if known.state[STATUS] == WON else "The game is lost"
            return f"{ending} after {count_words(len(known.actions))}. Type undo or quit."
        moves = "Moves: " + " ".join(self._legal())
        if known.question is None:
            return moves
        places = [place_words(place) for place in known.question.places]
        if known.mask.any():
            return f"{moves}\nTo name the unknown card in {places[0]}, type = and the card."
        if len(places) == 1:
            return f"Which card is in {places[0]}? Type it, or ? for a random one."
        return f"Which cards are in {'; '.join(places)}? Type them in order, or ? for random ones."

    def _adviser(self, name: str, source: str = "") -> Adviser:
        if name not in self._advisers:
            agent = make_agent(source or name, self._env, self._seed)
            self._advisers[name] = Adviser(name, agent, self._seed, source or name)
        return self._advisers[name]

    def _show(self, advice: Advice) -> str:
        self._hinted, lines = (self._known, advice.hints[0].moves if advice.hints else ()), []
        for hint in advice.hints:
            if hint.share is not None:
                interval = f" ({interval_words(*hint.interval)})" if hint.interval else ""
                lines.append(f"{share_words(hint.share):>5}{interval} {hint.words}")
            elif hint.words not in advice.text:
                lines.append(f"It starts with: {hint.words}.")
        return with_suits("\n".join([advice.text, *lines]))

    def _moves(self, line: str) -> tuple[str, ...]:
        """What a line of input does, as `Knowledge.after` takes it."""
        known = self._known
        if line.lower() in ("y", "yes"):
            if self._hinted[0] is not known or not self._hinted[1]:
                raise ValueError("There is no hint to follow here: type hint")
            return self._hinted[1]
        if known.question and (line.startswith(NAMING) or not known.mask.any()):
            cards = split_cards(line.removeprefix(NAMING))
            cards *= len(known.question.places) if cards == [AT_RANDOM] else 1
            return (NAMING + " ".join(cards),)
        names = known.game.action_names
        line = names[-1] if line.lower() == "d" and names[-1][0] == "d" else line
        try:
            return read_typed(known, line)
        except NoMoveError:
            raise ValueError(
                f"{line[:40]!r} is neither a move nor a command: type moves, or help"
            ) from None
