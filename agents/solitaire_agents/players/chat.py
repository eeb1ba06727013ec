"""A language model as a player. It reads the texts of `as_text`."""

import copy
import hashlib
import math
from collections.abc import Callable
from typing import Any

from solitaire_agents.agent import checked_inputs
from solitaire_agents.players.chat_server import USUAL_KEY_VARIABLE, ChatServer, Messages, Reply
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes
from solitaire_envs.support.checks import flag, whole_number
from solitaire_envs.text import prompts
from solitaire_envs.text.replies import read_move

Ask = Callable[[Messages, dict[str, Any]], Reply]
_USAGE = "chat needs a model and a url, as in chat:model=NAME,url=http://127.0.0.1:8080/v1"


class ChatAgent:
    """docs/language-models.md describes the options. It concedes after `tries` refused replies."""

    def __init__(
        self,
        game: Game,
        seed: int | None = None,
        model: str | None = None,
        url: str | None = None,
        legal_moves: bool = True,
        history: int = 0,
        tries: int = 5,
        temperature: float | None = None,
        max_tokens: int | None = None,
        max_completion_tokens: int | None = None,
        reasoning_effort: str | None = "",
        send_seed: bool = True,
        key_variable: str = USUAL_KEY_VARIABLE,
        retries: int = 5,
        timeout: float = 600,
    ) -> None:
        if model in (None, "") or not isinstance(url, str):
            raise ValueError(_USAGE)
        if isinstance(model, float):  # the command line has already turned 3.10 into 3.1
            raise ValueError("a model's name that looks like a decimal must be given from Python")
        for name, value in {"temperature": temperature or 0, "timeout": timeout}.items():
            if type(value) not in (int, float) or not 0 <= value < math.inf:
                raise ValueError(f"{name} is a number from 0 up, not {value!r:.40}")
        if not timeout:
            raise ValueError("timeout is a number of seconds above 0")
        limits = {"max_tokens": max_tokens, "max_completion_tokens": max_completion_tokens}
        request = {"model": str(model), "temperature": temperature}
        request |= {name: whole_number(name, n, 1) for name, n in limits.items() if n is not None}
        if reasoning_effort != "":  # the command line turns the API's "none" into None
            request["reasoning_effort"] = reasoning_effort or "none"
        self._request = {name: value for name, value in request.items() if value is not None}
        self._game = game
        self._lists_moves = flag("legal_moves", legal_moves)
        self._sends_seed = flag("send_seed", send_seed)
        self._history = whole_number("history", history, 0)
        self._tries = whole_number("tries", tries, 1)
        server = ChatServer(url, str(key_variable), whole_number("retries", retries, 0), timeout)
        self.ask: Ask = server.ask
        self.observation = game.observation
        play = self._request, prompts.with_rules(game, ""), legal_moves, history, tries, send_seed
        self.version = f"{model}@{hashlib.sha256(ascii(play).encode()).hexdigest()[:8]}"
        """Covers all that decides its play, but not how the server is reached."""
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self._seed = {"seed": seed % 2**31} if seed is not None and self._sends_seed else {}
        self.reset()

    def reset(self) -> None:
        self.transcript: list[dict[str, Any]] = []
        """An entry for each request of this game."""
        self._played: Messages = []

    @property
    def last_refusal(self) -> str:
        """Why it has just conceded, or else an empty text."""
        refusal = self.transcript[-1]["refusal"] if self.transcript else ""
        return refusal and f"every try at a move was refused; at last, {refusal}"

    def asking(self, ask: Ask) -> "ChatAgent":
        """A player for another game, whose requests go through `ask`."""
        twin = copy.copy(self)
        twin.ask = ask
        twin.reset()
        return twin

    def act(self, observation: Bytes, mask: Bools) -> int | None:
        game = self._game
        observation = checked_inputs(game, observation, mask)[0]
        moves = prompts.legal_names(game, mask) if self._lists_moves else None
        prompt = table = prompts.position(game, observation, moves)
        state = prompts.believed_state(game, observation)
        messages = self._played[max(0, len(self._played) - 2 * self._history) :]
        for _ in range(self._tries):
            messages.append({"role": "user", "content": prompt})
            # Some models' templates allow no system message.
            opening = {"role": "user", "content": prompts.with_rules(game, messages[0]["content"])}
            reply = self.ask([opening, *messages[1:]], self._request | self._seed)
            messages.append({"role": "assistant", "content": reply.text})
            shown = prompt if self.transcript else opening["content"]
            entry = {"move": len(self._played) // 2, "prompt": shown, **reply._asdict()}
            try:
                action = read_move(game, reply.text, mask, state, is_cut_off=reply.is_cut_off)
            except ValueError as error:
                self.transcript.append(entry | {"refusal": str(error)})
                prompt = f"{prompts.refusal(error)}\n\n{table}"
            else:
                self.transcript.append(entry | {"refusal": ""})
                self._played += [{"role": "user", "content": table}, messages[-1]]
                return action
        return None
