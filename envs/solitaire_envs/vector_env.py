"""A batch as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from solitaire_envs.arrays import Bools, Bytes, Doubles, Words
from solitaire_envs.batch import Batch, BatchStep
from solitaire_envs.batch.starts import STARTS
from solitaire_envs.deals.decks import Deal
from solitaire_envs.deals.pool import DealList, Pool, for_json, reset_options
from solitaire_envs.env import check_render_mode, spaces_of
from solitaire_envs.game import STATUS, WON, Game
from solitaire_envs.registry import make_game, usual_reward
from solitaire_envs.render.display import RENDER_FPS, RENDER_MODES, Display
from solitaire_envs.support.checks import is_integer, unknown_name

SETTABLE = ("deals", "start_states", "strict")


class SolitaireVectorEnv(VectorEnv[Bytes, Any, NDArray[Any]]):
    """What `gym.make_vec` returns. docs/environments.md describes the options."""

    reward_name = "progress"  # older pickles lack it

    _frames: list[list[Any]] | None = None
    """In a `_list` render mode, each game's frames since its reset or the last `render`."""

    def __init__(
        self,
        /,
        game: str | Game,
        num_envs: int = 1,
        *,
        reward: str | None = None,
        strict: bool = False,
        deals: DealList | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        render_mode: str | None = None,
        disable_env_checker: bool | None = None,  # `make_vec` passes it on; there is no checker
        **options: Any,
    ) -> None:
        self._display = Display()
        self.game = make_game(game, **options)
        reward = usual_reward(game) if reward is None else reward
        # `gym.make` adds a wrapper for these modes, and `gym.make_vec` does not.
        collects = render_mode in ("ansi_list", "rgb_array_list")
        self.render_mode = render_mode if collects else check_render_mode(render_mode)
        self.batch = Batch(
            self.game,
            num_envs,
            reward=reward,
            strict=strict,
            deals=deals,
            max_episode_steps=max_episode_steps,
            autoreset_mode=autoreset_mode,
            threads=threads,
        )
        self.num_envs, self.reward_name = self.batch.size, reward
        self.autoreset_mode = self.batch.autoreset_mode
        self.metadata = {
            "render_modes": [*RENDER_MODES, render_mode] if collects else list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "autoreset_mode": self.autoreset_mode,
        }
        self.single_observation_space, self.single_action_space = spaces_of(self.game)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._all = np.ones(self.num_envs, np.bool_)
        if collects:
            self._frames = [[] for _ in range(self.num_envs)]

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Bytes, dict[str, Any]]:
        """Options: `reset_mask`, and a `deal`, `position` or `state` for all or for each."""
        given = reset_options(options, *STARTS, "reset_mask")
        chosen = given.get("reset_mask")
        observations, deals = self.batch.reset(
            seed,
            given.get("deal"),
            chosen,
            positions=given.get("position"),
            states=given.get("state"),
        )
        if is_integer(seed):
            super().reset(seed=int(seed))  # type: ignore[arg-type]
        fresh = np.array(self._all if chosen is None else chosen)
        masks, won = self.batch.action_masks(), self.get_state()[:, STATUS] == WON
        info = _info(masks, ~self._all, won & fresh, deals, fresh)
        if self.render_mode:
            self._show(fresh, fresh)
        return observations, info

    def step(
        self, actions: Any, live: Bools | None = None
    ) -> tuple[Bytes, Doubles, Bools, Bools, dict[str, Any]]:
        """Step every game, or just the `live` ones. The others stand still, and earn nothing."""
        before = self.batch.dealt
        result = self.batch.step(actions, live)
        illegal, success, reset = result.illegal, result.success, result.reset
        final = {}
        if reset is not None and self.autoreset_mode is AutoresetMode.SAME_STEP:
            final = _final_info(result, illegal & reset, before, reset)
            illegal, success = illegal & ~reset, np.zeros(self.num_envs, np.bool_)
        info = _info(result.masks, illegal, success, self.batch.dealt.copy(), self._all) | final
        if self.render_mode:
            self._show(self._all if live is None else np.asarray(live), reset)
        return result.observations, result.rewards, result.terminated, result.truncated, info

    def action_masks(self) -> Bools:
        """The legal actions, a row for each game."""
        return self.batch.action_masks()

    def action_name(self, action: int) -> str:
        return self.game.action_name(action)

    def action_id(self, text: str) -> int:
        return self.game.action_id(text)

    def views(self, observations: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """The named tensors of a batch of observations."""
        return self.game.views(observations)

    def get_state(self) -> Words:
        """Every game's full position, a row each."""
        return self.batch.get_state()

    def set_state(self, states: Words) -> Bytes:
        """Validate a position for every game, play on from them, and return the observations."""
        observations = self.batch.set_state(states)
        if self.render_mode == "human":
            self.render()
        return observations

    @property
    def deals(self) -> list[Deal] | None:
        """What resets choose from. Setting this or `start_states` replaces both."""
        return list(self.batch.pool.deals) or None

    @deals.setter
    def deals(self, deals: DealList | None) -> None:
        self.batch.pool = Pool(self.game, deals)

    @property
    def start_states(self) -> Words | None:
        return self.batch.pool.states.copy() if len(self.batch.pool.states) else None

    @start_states.setter
    def start_states(self, states: Any) -> None:
        self.batch.pool = Pool(self.game, states=states)

    @property
    def strict(self) -> bool:
        return self.batch.strict

    @strict.setter
    def strict(self, strict: bool) -> None:
        self.batch.strict = strict

    @property
    def spec(self) -> Any:
        return vars(self).get("spec")

    @spec.setter
    def spec(self, spec: Any) -> None:
        vars(self)["spec"] = for_json(spec, self.batch.pool)
        # `make_vec` passes no limit on when a spec has none.
        if spec and spec.max_episode_steps is None and "max_episode_steps" not in spec.kwargs:
            self.batch.set_step_limit(-1)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As `SyncVectorEnv.call`: each game's attribute, or what its method gives."""
        if name in ("action_masks", "get_state"):
            return tuple(getattr(self, name)(*args, **kwargs))
        if name == "render":
            return self.render() or (None,) * self.num_envs
        if name == "scene":
            return tuple(self.batch.scenes())
        if name == "scores":
            score, names = self.game.kernels.score, list(enumerate(self.game.score_names))
            return tuple({n: score(state, i) for i, n in names} for state in self.get_state())
        if name in ("action_space", "observation_space"):
            name = f"single_{name}"
        elif name in ("step", "reset", "set_state", "close", "copy"):
            raise ValueError(f"call {name} on the vector environment itself")
        value = getattr(self.game if name == "sample_state" else self, name)
        return tuple(value(*args, **kwargs) if callable(value) else value for _ in self._all)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """As `SyncVectorEnv.set_attr`, where a list has a value for each game. They must agree."""
        if isinstance(values, list | tuple):
            if len(values) != self.num_envs or not all(
                np.array_equal(v, values[0]) for v in values
            ):
                raise ValueError(
                    f"the games of a batch share `{name}`: give {self.num_envs} equal values, "
                    f"or set `envs.unwrapped.{name}`"
                )
            values = values[0]
        if name not in SETTABLE:
            raise ValueError(unknown_name("attribute to set", name, SETTABLE))
        setattr(self, name, values)

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            gym.logger.warn("render() needs a render_mode, given when the environment is made")
            return None
        if self._frames is not None:
            collected, self._frames = tuple(self._frames), [[] for _ in self._frames]
            return collected
        frames = self._draw()
        return None if self.render_mode == "human" else tuple(frames)

    def _draw(self) -> Any:
        mode = str(self.render_mode).removesuffix("_list")
        return self._display.render(mode, self.batch.scenes(), self.metadata["render_fps"])

    def _show(self, changed: Bools, fresh: Bools | None) -> None:
        """Update the window, or add a frame for each game that has changed."""
        if self.render_mode == "human":
            self.render()
        elif self._frames is not None:
            frames = self._draw()
            for game in np.flatnonzero(changed):
                if fresh is not None and fresh[game]:
                    self._frames[game] = []
                self._frames[game].append(frames[game])

    def close_extras(self, **kwargs: Any) -> None:
        self._display.close()
        if hasattr(self, "batch"):  # older Gymnasium also closes a half-built environment
            self.batch.close()


def _info(
    masks: Bools, illegal: Bools, success: Bools, deals: NDArray[Any], present: Bools
) -> dict[str, Any]:
    return {
        "action_mask": masks.view(np.int8),
        "_action_mask": present.copy(),
        "illegal_action": illegal,
        "_illegal_action": present.copy(),
        "is_success": success,
        "_is_success": present.copy(),
        "deal": deals,
        "_deal": present.copy(),
    }


def _final_info(
    result: BatchStep, illegal: Bools, deals: NDArray[Any], ended: Bools
) -> dict[str, Any]:
    games, observations = ended.nonzero()[0], np.empty(len(ended), object)
    observations[games] = np.fromiter(result.final_observations.take(games, 0), object, len(games))
    return {
        "final_obs": observations,
        "_final_obs": ended.copy(),
        "final_info": _info(result.final_masks, illegal, result.success, deals.copy(), ended),
        "_final_info": ended.copy(),
    }
