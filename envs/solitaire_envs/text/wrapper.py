"""Any game as an environment whose observations and actions are strings."""

import string
from typing import Any

import gymnasium as gym

from solitaire_envs.arrays import Bytes
from solitaire_envs.env import SolitaireEnv
from solitaire_envs.support.checks import flag
from solitaire_envs.text import prompts
from solitaire_envs.text.replies import MOST_CHARACTERS, read_move


def as_text(env: gym.Env[Any, Any], *, legal_moves: bool = True) -> gym.Env[str, str]:
    """Wrap a game so that it shows the table as text, and finds the move in each reply.

    With `legal_moves=False` the text leaves them out. `info["legal_moves"]` always has them.
    """
    inner = getattr(env, "unwrapped", None)
    if not isinstance(inner, SolitaireEnv):
        raise TypeError(f"as_text takes one solitaire environment from gym.make, not {env!r:.80}")
    if (env.observation_space, env.action_space) != (inner.observation_space, inner.action_space):
        raise ValueError("as_text needs the game's own observations: a wrapper has changed them")
    return _TextGame(env, legal_moves=flag("legal_moves", legal_moves))


class _AnyText(gym.spaces.Text):
    """Holds text in any alphabet, though it samples only ASCII."""

    def __init__(self) -> None:
        super().__init__(MOST_CHARACTERS, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


class _TextGame(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    def __init__(self, env: gym.Env[Any, Any], legal_moves: bool) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, legal_moves=legal_moves)
        super().__init__(env)
        self.observation_space, self.action_space = _AnyText(), _AnyText()
        self._lists_moves = legal_moves
        self._limit = env.spec and env.spec.max_episode_steps
        self._info: dict[str, Any] = {}
        self._replies, self._is_playing = 0, False

    @property
    def _inner(self) -> SolitaireEnv:
        return self.unwrapped  # type: ignore[return-value]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        observation, self._info = self.env.reset(seed=seed, options=options)
        self._replies, self._is_playing = 0, True
        text, info = self._show(observation)
        return prompts.with_rules(self._inner.game, text), info

    def step(self, action: str) -> tuple[str, Any, bool, bool, dict[str, Any]]:
        if not isinstance(action, str):
            raise TypeError(f"a reply must be a string, not {type(action).__name__}")
        if not self._is_playing:
            raise gym.error.ResetNeeded("no game is under way: call reset before the next step")
        inner, game = self._inner, self._inner.game
        # A refusal's reason can tell where a card went, which "visible" leaves to the player.
        state = None if game.observation == "visible" else inner.get_state()
        try:
            move = read_move(game, action, inner.action_masks(), state)
        except ValueError as error:
            if inner.strict:
                raise
            return self._refuse(error)
        observation, reward, terminated, truncated, self._info = self.env.step(move)
        truncated = self._count_reply() or truncated
        self._is_playing &= not (terminated or truncated)
        text, info = self._show(observation, terminated)
        if terminated:
            text += "\n\nYou have won." if info["is_success"] else "\n\nThe game is lost."
        return text, reward, terminated, truncated, info | {"move": game.action_names[move]}

    def _refuse(self, error: ValueError) -> tuple[str, float, bool, bool, dict[str, Any]]:
        text, info = self._show(self._inner.game.observe(self._inner.get_state())[0])
        info |= {"illegal_action": True, "refusal": str(error)}
        return f"{prompts.refusal(error)}\n\n{text}", 0.0, False, self._count_reply(), info

    def _count_reply(self) -> bool:
        """Whether the step limit is reached. Refused replies count, so that every game ends."""
        self._replies += 1
        self._is_playing = not self._limit or self._replies < self._limit
        return not self._is_playing

    def _show(self, observation: Bytes, is_over: bool = False) -> tuple[str, dict[str, Any]]:
        game, mask = self._inner.game, self._inner.action_masks()
        moves = [] if is_over else prompts.legal_names(game, mask)
        text = prompts.position(game, observation, moves if self._lists_moves else None)
        news = {"action_mask": mask.view("int8"), "legal_moves": moves, "move": "", "refusal": ""}
        return text, self._info | news
