"""A person's game in the terminal."""

import re
from contextlib import suppress

from rich.console import Console

from solitaire_agents.agent import Agent
from solitaire_agents.players.catalog import make_agent
from solitaire_agents.players.episode import as_action
from solitaire_agents.support.blame import blamed, printable
from solitaire_agents.viewing.screens import print_scene
from solitaire_envs import Deal, SolitaireEnv
from solitaire_envs.arrays import Words
from solitaire_envs.cards import plain_spelling
from solitaire_envs.game import PLAYING, STATUS, WON

_HELP = """Type a move, such as {example}; a space will do for the >.
A card or a cell alone plays it, if it has just one move. Also:
  d              {last}
  m, moves       list the legal moves
  u, undo        take a move back
  h, hint        ask {agent}; or name another agent, as in: hint random
  q, quit        leave"""


def _parts(move: str) -> list[str]:
    return [plain_spelling(part) for part in re.split(r"\s*(?:-?>|\+|:)\s*|\s+", move)]


class Sitting:
    def __init__(
        self, env: SolitaireEnv, deal: Deal | None, adviser: str, seed: int, label: str = ""
    ) -> None:
        self._env, self._adviser, self._seed = env, label or adviser, seed
        self._agents: dict[str, Agent] = {}
        self._agent(self._adviser, adviser)
        self._deal = env.reset(options={"deal": deal})[1]["deal"]
        self._history: list[Words] = []
        self._hints: dict[tuple[str, bytes], int | None] = {}

    def run(self) -> None:
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` line editing and history)
        console, redraw = Console(), True
        reply = f"Deal {self._deal}. Type a move, or help.\n{self._moves()}"
        while True:
            if redraw:
                print_scene(self._env.scene(), console)
            print(*map(printable, reply.split("\n")), sep="\n")
            try:
                line = input("> ").strip()
            except EOFError:
                return
            if line.lower() in ("q", "quit", "exit"):
                return
            before = self._env.get_state().tobytes()
            try:
                reply = self.answer(line)
            except ValueError as error:
                reply = f"{error}. Nothing has changed."
            redraw = self._env.get_state().tobytes() != before

    def answer(self, line: str) -> str:
        """Carry out a line of input, or raise a ValueError and leave the game untouched."""
        word, _, rest = line.partition(" ")
        match word.lower():
            case "" | "m" | "moves" | "legal":
                return self._moves()
            case "?" | "help":
                names = self._env.game.action_names
                example = (self._legal() or names)[0]
                text = _HELP.format(example=example, last=names[-1], agent=self._adviser)
                return text if names[-1][0] == "d" else re.sub(r"\n  d .*", "", text)
            case "u" | "undo":
                if not self._history:
                    raise ValueError("There is no move to undo")
                self._env.set_state(self._history.pop())
                return self._moves()
            case "h" | "hint":
                return self._hint(rest.strip() or self._adviser)
        return self._move(line)

    def _status(self) -> int:
        return int(self._env.get_state()[STATUS])

    def _legal(self) -> list[str]:
        if self._status() != PLAYING:
            return []
        return [
            self._env.action_name(action)
            for action in self._env.action_masks().nonzero()[0].tolist()
        ]

    def _moves(self) -> str:
        if self._status() == PLAYING:
            return "Moves: " + " ".join(self._legal())
        ending = "You won" if self._status() == WON else "The game is lost"
        return f"{ending} after {len(self._history)} moves. Type undo or quit."

    def _agent(self, name: str, source: str = "") -> Agent:
        if name not in self._agents:
            agent = make_agent(source or name, self._env, self._seed)
            with blamed(f"{name} failed"):
                agent.reset()
            self._agents[name] = agent
        return self._agents[name]

    def _hint(self, name: str) -> str:
        if self._status() != PLAYING:
            return self._moves()
        state, agent = self._env.get_state(), self._agent(name)
        key = (name, state.tobytes())  # asking twice must not use up two steps of an agent's plan
        with blamed(f"{name} failed"):
            if key not in self._hints:
                self._hints = {key: as_action(agent.act(*self._env.game.observe(state)))}
            action = self._hints[key]
            advice = (
                "would concede" if action is None else f"suggests {self._env.action_name(action)}"
            )
        return f"{name} {advice}"

    def _move(self, line: str) -> str:
        if self._status() != PLAYING:
            raise ValueError("The game is over: type undo or quit")
        state, action = self._env.get_state(), self._action(line)
        if not self._env.action_masks()[action]:
            reason = self._env.game.why_illegal(state, action)
            raise ValueError(f"{self._env.action_name(action)} is not legal: {reason}")
        self._env.step(action)
        self._history.append(state)
        return self._moves()

    def _action(self, line: str) -> int:
        names = self._env.game.action_names
        typed = _parts(names[-1] if line.lower() == "d" and names[-1][0] == "d" else line)
        ends = {name: _parts(name) for name in names}
        for name, end in ends.items():
            if typed == end or ("+" in name and typed == end[::-1]):
                return self._env.action_id(name)
        # What is typed may name the card that moves, or else the place that it goes to.
        for side in (0, -1):
            known = [
                name
                for name, end in ends.items()
                if typed[0] in (end[side], end[-("+" in name) or side])
            ]
            known = [name for name in known if ends[name][: len(typed)] == typed] or known
            if known and (len(typed) == 1 or ends[known[0]][: len(typed)] == typed):
                legal = [name for name in known if name in self._legal()]
                if len(legal) == 1:
                    return self._env.action_id(legal[0])
                raise ValueError(
                    f"Say which: {' or '.join(legal)}" if legal else f"{line} has no move"
                )
            if known and side == 0 and len(known) <= 3:
                moves = " or ".join(name for name in known if not name.endswith("-"))
                raise ValueError(f"{typed[0]} can only ever move as {moves}")
        raise ValueError(f"{line[:40]!r} is neither a move nor a command: type moves, or help")
