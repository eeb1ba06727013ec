"""One game as a Gymnasium environment."""

from __future__ import annotations

import copy
import warnings
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.batch.starts import STARTS, named_start
from solitaire_envs.deals.decks import Deal
from solitaire_envs.deals.labels import NO_DEAL
from solitaire_envs.deals.pool import DealList, Pool, for_json, reset_options, stream_of
from solitaire_envs.deals.shuffling import draw_deal
from solitaire_envs.game import PLAYING, STATUS, WON, Game
from solitaire_envs.game.playing import playing
from solitaire_envs.registry import make_game, usual_reward
from solitaire_envs.render.display import RENDER_FPS, RENDER_MODES, Display
from solitaire_envs.support.checks import UNMASKED, check_action, flag, unknown_name

if TYPE_CHECKING:
    from solitaire_envs.render.scene import Scene

_MANY_REFUSED = 20
_PICKLE_FORMAT = 1
_UNPICKLED = ("_step", "_display", "_info_mask", "_blank")


def spaces_of(game: Game) -> tuple[gym.Space[Any], gym.Space[Any]]:
    """The observation and action spaces of one game."""
    high = game.layout.high
    box = gym.spaces.Box(np.zeros_like(high), high, dtype=np.uint8)
    vars(box)["game"] = game  # so that a policy, which is given only spaces, can find its kit
    return box, gym.spaces.Discrete(len(game.action_names))


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ValueError(unknown_name("render_mode", mode, RENDER_MODES))
    return mode


class SolitaireEnv(gym.Env[Bytes, Any]):
    """Any registered game. docs/environments.md describes the options and the contract."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012
    _deal: Deal = NO_DEAL
    _spec: Any = None
    _refused, _warned = 0, False  # illegal actions in a row, and whether that has been said

    def __init__(
        self,
        /,
        game: str | Game,
        *,
        reward: str | None = None,
        strict: bool = False,
        deals: DealList | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.game = make_game(game, **options)
        reward = usual_reward(game) if reward is None else reward
        self.strict = flag("strict", strict)
        self.render_mode = check_render_mode(render_mode)
        self.metadata = copy.deepcopy(self.metadata)
        self.observation_space, self.action_space = spaces_of(self.game)
        self._reward = self.game.reward_index(reward)
        self._pool = Pool(self.game, deals)
        self._stream: int | None = None  # drawn at the first reset, so that earlier copies differ
        self._draws = 0
        self._state = self.game.blank_state()
        self._mask = np.zeros(len(self.game.action_names), np.bool_)
        self._started = self._playing = False
        self._last_action: int | None = None
        self._attach()

    def _attach(self) -> None:
        """Set what copies and pickles leave out."""
        self._step = playing(self.game.kernels).step
        self._actions = len(self.game.action_names)
        # Copying these is the quickest way to fresh arrays.
        self._blank, self._info_mask = (
            np.zeros(self.game.layout.size, np.uint8),
            self._mask.view(np.int8),
        )
        self._display = Display()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        """Start the `deal`, `position` or `state` in `options`, or else the seed's next deal."""
        given, pool = reset_options(options, *STARTS), self._pool
        stream, draws = self._stream, self._draws
        if seed is not None or stream is None:
            stream, draws = stream_of(seed), 0
        draws += given.get("deal") is None and given.get("state") is None
        luck = draw_deal(stream, draws, 0) if given.get("position") is not None else 0
        start = named_start(self.game, given, luck) if given else None
        if start is None:
            drawn = draw_deal(stream, draws, len(pool))
            deal = pool.deal(drawn)
            start = pool.states[drawn].copy() if len(pool.states) else self._opening(deal), deal
        if self._refused > _MANY_REFUSED and not self._warned:
            self._warned = True
            warnings.warn(UNMASKED, stacklevel=2)
        self._stream, self._draws, self._refused = stream, draws, 0
        if seed is not None:
            super().reset(seed=int(seed))
        observation = self._enter(start[0], pool.label(start[1]))
        return observation, {
            "action_mask": self._info_mask.copy(),
            "illegal_action": False,
            "is_success": bool(self._state[STATUS] == WON),
            "deal": self._deal,
        }

    def _opening(self, deal: Deal) -> Words:
        state = self._state.copy()
        self.game.kernels.start(state, self.game.deal_cards(deal))
        return state

    @property
    def reward_name(self) -> str:
        """The `reward` option, which is what agents made for this environment play for."""
        return (*self.game.score_names, "win")[self._reward]

    @property
    def deals(self) -> list[Deal] | None:
        """What resets choose from. Setting this or `start_states` replaces both."""
        return list(self._pool.deals) or None

    @deals.setter
    def deals(self, deals: DealList | None) -> None:
        self._pool = Pool(self.game, deals)

    @property
    def start_states(self) -> Words | None:
        return self._pool.states.copy() if len(self._pool.states) else None

    @start_states.setter
    def start_states(self, states: Any) -> None:
        self._pool = Pool(self.game, states=states)

    @property
    def spec(self) -> Any:
        return self._spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        # Not through `vars(self)`, after which Python finds every attribute more slowly.
        self._spec = for_json(spec, self._pool)

    def step(self, action: Any) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            self._require_position("step")
            raise gym.error.ResetNeeded("the game has ended: call reset before the next step")
        if type(action) is np.int64:
            action = int(action)
        if type(action) is not int or not 0 <= action < self._actions:
            action = check_action(action, self._actions)
        if self.strict and not self._mask[action]:
            reason = self.game.why_illegal(self._state, action)
            raise ValueError(f"illegal action {action} ({self.action_name(action)}): {reason}")
        observation = self._blank.copy()
        reward, status, illegal = self._step(
            self._state, action, self._reward, observation, self._mask
        )
        if illegal:
            self._refused += 1
        else:
            self._last_action, self._refused = action, 0
            self._playing = status == PLAYING
        if self.render_mode == "human":
            self.render()
        # `is_success` is on every step, because the step limit is a wrapper's and unknown here.
        info = {
            "action_mask": self._info_mask.copy(),
            "illegal_action": illegal,
            "is_success": status == WON,
            "deal": self._deal,
        }
        return observation, reward, status != PLAYING, False, info

    def action_masks(self) -> Bools:
        """The legal actions. Never empty."""
        self._require_position("action_masks")
        return self._mask.copy()

    def action_name(self, action: int) -> str:
        return self.game.action_name(action)

    def action_id(self, text: str) -> int:
        return self.game.action_id(text)

    def views(self, observation: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """The named tensors of an observation."""
        return self.game.views(observation)

    def scores(self) -> dict[str, float]:
        """The game's progress and scores so far."""
        self._require_position("scores")
        score = self.game.kernels.score
        return {name: score(self._state, i) for i, name in enumerate(self.game.score_names)}

    def get_state(self) -> Words:
        """The full position, hidden cards included, as a new array."""
        self._require_position("get_state")
        return self._state.copy()

    def set_state(self, state: Words) -> Bytes:
        """Validate a position, play on from it, and return its observation."""
        return self._enter(self.game.check_state(state), self._deal)

    def sample_state(
        self, observation: Any, seed: int | np.random.Generator | None = None
    ) -> Words:
        """A position drawn uniformly from those that agree with `observation`."""
        return self.game.sample_state(observation, seed)

    def copy(self) -> SolitaireEnv:
        """An independent game in the same position. It shares the spaces and renders nothing."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin._state, twin._mask = self._state.copy(), self._mask.copy()
        twin._info_mask = twin._mask.view(np.int8)
        twin.render_mode, twin._display, twin._np_random = None, Display(), None
        return twin

    def __copy__(self) -> SolitaireEnv:
        return self.copy()

    def scene(self) -> Scene:
        """What is on the table, for drawing."""
        self._require_position("render")
        return self.game.scene(self._state, self._last_action)

    def render(self) -> Any:
        if self.render_mode is None:
            gym.logger.warn("render() needs a render_mode, given when the environment is made")
            return None
        return self._display.render(self.render_mode, [self.scene()], self.metadata["render_fps"])[
            0
        ]

    def close(self) -> None:
        self._display.close()

    def _enter(self, state: Words, deal: Deal) -> Bytes:
        observation, mask = self.game.observe(state)
        info_mask, goes_on = mask.view(np.int8), bool(state[STATUS] == PLAYING)
        self._state, self._mask, self._info_mask = state, mask, info_mask
        self._started, self._playing, self._last_action, self._deal = True, goes_on, None, deal
        if self.render_mode == "human":
            self.render()
        return observation

    def _require_position(self, method: str) -> None:
        if not self._started:
            raise gym.error.ResetNeeded(f"call reset before {method}")

    def __getstate__(self) -> dict[str, Any]:
        kept = {key: value for key, value in vars(self).items() if key not in _UNPICKLED}
        kept["spec"] = kept.pop("_spec", None)
        return {"format": _PICKLE_FORMAT, "attributes": kept}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        if saved["format"] != _PICKLE_FORMAT:
            raise ValueError(f"this environment was pickled by a newer release ({saved['format']})")
        self.__dict__.update(saved["attributes"])
        self._spec = self.__dict__.pop("spec", None)
        self._attach()
