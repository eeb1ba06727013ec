"""A batch of games: its resets, its steps and its states."""

import copy
import threading
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from solitaire_envs.arrays import Bools, Bytes, Doubles, Words
from solitaire_envs.batch import stepping
from solitaire_envs.batch.outputs import Outputs
from solitaire_envs.batch.starts import named_starts, one_each
from solitaire_envs.batch.stepping import DRAWN, DRAWS, ENDED, IDLE, ILLEGAL, RESET, STEPS, STREAM
from solitaire_envs.batch.threads import Slices
from solitaire_envs.compiled.scratch import MOST_CARDS
from solitaire_envs.deals.decks import Deal, in_order
from solitaire_envs.deals.labels import NO_DEAL, deal_array
from solitaire_envs.deals.pool import DealList, Pool, stream_of
from solitaire_envs.game import PLAYING, STATUS, Game
from solitaire_envs.game.playing import playing
from solitaire_envs.render.scene import Scene
from solitaire_envs.support.checks import UNMASKED, flag, is_integer, unknown_name, whole_number

MOST_GAMES = 2**20
_MODES = {
    AutoresetMode.NEXT_STEP: stepping.NEXT_STEP,
    AutoresetMode.SAME_STEP: stepping.SAME_STEP,
    AutoresetMode.DISABLED: stepping.DISABLED,
}


class BatchStep(NamedTuple):
    """The result of a step, in fresh arrays with a row for each game."""

    observations: Bytes
    masks: Bools
    rewards: Doubles
    terminated: Bools
    truncated: Bools
    illegal: Bools
    success: Bools
    reset: Bools | None
    """The games that began a new deal in this step, or None if none did."""
    final_observations: Bytes
    """With same-step resets, the last observation of the games in `reset`; else undefined."""
    final_masks: Bools
    """Likewise; with same-step resets, the other games' rows are all false."""


class Batch:
    """`size` games under the same rules. A call that raises leaves every game as it was."""

    _warned = False

    def __init__(
        self,
        game: Game,
        size: int,
        *,
        reward: str = "progress",
        strict: bool = False,
        deals: DealList | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
    ) -> None:
        if not isinstance(game, Game):
            raise TypeError(f"a Batch takes a Game, such as make_game(id) gives, not {game!r:.60}")
        self.game = game
        self.size = whole_number("num_envs", size, 1, MOST_GAMES)
        names = [mode.value for mode in AutoresetMode]
        if not isinstance(autoreset_mode, AutoresetMode) and autoreset_mode not in names:
            raise ValueError(unknown_name("autoreset_mode", autoreset_mode, names))
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self._settings = (game.reward_index(reward), -1, _MODES[self.autoreset_mode])
        self.set_step_limit(game.step_limit if max_episode_steps is None else max_episode_steps)
        self.strict = strict
        self._slices = Slices(self.size, whole_number("threads", threads, 1, 1024))
        whole_number("a deck's size", len(game.deck), 1, MOST_CARDS)
        self.pool = Pool(game, deals)
        self._states = np.tile(game.blank_state(), (self.size, 1))
        self._masks = np.zeros((self.size, len(game.action_names)), np.bool_)
        self._counters = np.zeros((self.size, stepping.COUNTERS), np.int64)
        self.dealt: NDArray[Any] = np.full(self.size, NO_DEAL)
        """Each game's deal. It is replaced, and never written to."""
        self._started = False
        self._last_step: tuple[Words, Bools] | None = None  # actions and flags, for drawing
        self._attach()

    def _attach(self) -> None:
        """Set what copies and pickles leave out."""
        self._lock = threading.Lock()  # kernels trust the masks, so callers must take turns
        self._order, self._kernels = in_order(self.game.deck), stepping.steppers(self.game.kernels)
        self._observations = Outputs((self.size, self.game.layout.size), np.uint8)
        self._fresh_masks = Outputs(self._masks.shape, np.bool_)

    def __getstate__(self) -> dict[str, Any]:
        attached = ("_lock", "_order", "_kernels", "_observations", "_fresh_masks")
        return {name: value for name, value in vars(self).items() if name not in attached}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update({"pool" if name == "_pool" else name: v for name, v in saved.items()})
        if "dealt" not in saved:  # from release 0.1.0
            self.dealt = self.drawn_deals(np.ones(self.size, np.bool_))
        self._attach()

    def __copy__(self) -> "Batch":
        return copy.deepcopy(self)

    @property
    def strict(self) -> bool:
        return self._strict

    @strict.setter
    def strict(self, strict: bool) -> None:
        self._strict = flag("strict", strict)

    def set_step_limit(self, limit: int) -> None:
        if limit != -1:
            limit = whole_number("max_episode_steps (or -1 for no limit)", limit, 1, 2**62)
        self._settings = (self._settings[0], int(limit), self._settings[2])

    def reset(
        self,
        seed: int | Sequence[int | None] | None = None,
        deals: Deal | Sequence[Deal | None] | None = None,
        chosen: Bools | None = None,
        *,
        positions: Any = None,
        states: Any = None,
    ) -> tuple[Bytes, NDArray[Any]]:
        """Deal afresh to the `chosen` games, or to all. Gives all observations and the new deals.

        An int seed gives game `i` the seed `seed + i`. One deal, position or state goes to every
        chosen game.
        """
        wanted = self._check_chosen(chosen)
        if is_integer(seed):
            base = whole_number("seed", seed, 0)
            seed = range(base, base + self.size)
        streams = [s if s is None else stream_of(s) for s in one_each("seed", seed, self.size)]
        with self._lock:
            counters = self._seeded_counters()
            for index, stream in enumerate(streams):
                if stream is not None and wanted[index]:
                    counters[index, STREAM], counters[index, DRAWS] = stream, 0
            given = {"deal": deals, "position": positions, "state": states}
            starts = named_starts(self.game, given, wanted, counters)
            self._counters[:] = counters
            observations, dealt = self._start(wanted, starts)
            self._note_deals(np.array(wanted), dealt)
            return observations, dealt

    def _note_deals(self, chosen: Bools, deals: NDArray[Any]) -> None:
        merged = np.where(chosen, deals, self.dealt)
        self.dealt = deal_array(merged.tolist()) if merged.dtype == object else merged

    def _seeded_counters(self) -> Words:
        """Streams are drawn at the first reset, so that copies made before it differ."""
        counters = self._counters.copy()
        if not self._started:
            counters[:, STREAM] = np.random.default_rng().integers(2**63, size=self.size)
        return counters

    def _start(self, wanted: list[bool], starts: list[Any]) -> tuple[Bytes, NDArray[Any]]:
        observations, pool = self._observations.take(), self.pool
        source, observe = (self._order, pool.decks, pool.states), self.game.kernels.observe
        dealt: list[Deal] = [0] * self.size
        for index, start in enumerate(starts):
            state, counters, mask = self._states[index], self._counters[index], self._masks[index]
            if wanted[index] and start is None:
                self._kernels.redeal(state, counters, source, observations[index], mask)
                dealt[index] = pool.deal(int(counters[DRAWN]))
                continue
            if wanted[index]:
                state[:], dealt[index] = start
                counters[STEPS], counters[ENDED] = 0, state[STATUS] != PLAYING
            observe(state, observations[index], mask)
        self._started, self._last_step = True, None
        return observations, deal_array(dealt)

    def step(self, actions: Any, live: Bools | None = None) -> BatchStep:
        """Step every game, or just the `live` ones. The others stand still, and earn nothing."""
        with self._lock:
            actions, pool = self._check_actions(actions, live), self.pool
            observations, masks = self._observations.take(), self._fresh_masks.take()
            rewards, flags = np.empty(self.size), np.zeros((stepping.FLAGS, self.size), np.bool_)
            finals = observations, masks
            if self.autoreset_mode is AutoresetMode.SAME_STEP:
                finals = self._observations.take(), np.zeros(masks.shape, np.bool_)
            is_numbered = not len(pool) and self.dealt.dtype == np.int64
            drawn = self.dealt.copy() if is_numbered else np.empty(self.size, np.int64)
            resets = self._slices.run(
                self._kernels.step_many,
                *(self._settings, actions, self._order, pool.decks, pool.states),
                *(self._states, self._counters, drawn, self._masks),
                *(observations, masks, rewards, flags, *finals),
            )
            self._last_step = actions, flags
            if is_numbered:
                self.dealt = drawn
            elif resets % stepping.STUCK:
                self._note_deals(flags[RESET], self.drawn_deals(flags[RESET]))
        if resets >= stepping.STUCK and not self._warned:
            self._warned = True
            warnings.warn(UNMASKED, stacklevel=3)
        resets %= stepping.STUCK
        terminated, truncated, illegal, success, reset = flags
        outcome = terminated, truncated, illegal, success, reset if resets else None
        return BatchStep(observations, masks, rewards, *outcome, *finals)

    def drawn_deals(self, chosen: Bools) -> NDArray[Any]:
        """The deals that the `chosen` games got from their latest automatic reset; 0 elsewhere."""
        drawn = self._counters[:, DRAWN] * chosen
        if not len(self.pool):
            return drawn
        fresh = deal_array([self.pool.deal(place) for place in drawn[chosen].tolist()])
        deals = np.zeros_like(fresh, shape=self.size)
        deals[chosen] = fresh
        return deals

    def action_masks(self) -> Bools:
        self._require_positions("action_masks")
        with self._lock:
            return self._masks.copy()

    def get_state(self) -> Words:
        """Every game's full position, a row each."""
        self._require_positions("get_state")
        with self._lock:
            return self._states.copy()

    def set_state(self, states: Words) -> Bytes:
        """Validate a position for every game, restart the step counts, and give observations."""
        checked = self.game.check_states(states)
        if len(checked) != self.size:
            raise ValueError(f"give one state for each of the {self.size} games: {len(checked)}")
        with self._lock:
            observations, counters = self._observations.take(), self._seeded_counters()
            playing(self.game.kernels).observe_all(checked, observations, self._masks)
            counters[:, STEPS], counters[:, ENDED] = 0, checked[:, STATUS] != PLAYING
            self._states, self._counters = checked, counters
            self._started, self._last_step = True, None
            return observations

    def snapshot(self) -> "Batch":
        """An exact copy, with step counts and deals to come, which `restore` can go back to."""
        with self._lock:
            return copy.deepcopy(self)

    def select(self, chosen: Bools) -> "Batch":
        """A smaller batch of copies of the `chosen` games, such as those that are still live."""
        kept, smaller = np.array(self._check_chosen(chosen)), object.__new__(Batch)
        with self._lock:
            saved: dict[str, Any] = self.__getstate__() | {
                "size": int(kept.sum()),
                "_last_step": None,
            }
            saved |= {
                name: saved[name][kept] for name in ("_states", "_masks", "_counters", "dealt")
            }
        smaller.__setstate__(saved | {"_slices": Slices(saved["size"], self._slices.threads)})
        return smaller

    def restore(self, snapshot: "Batch") -> None:
        """Go back to a snapshot of this batch. Much quicker than `set_state`."""
        if (snapshot.game, snapshot.size, snapshot.pool) != (self.game, self.size, self.pool):
            raise ValueError("the snapshot is of another batch")
        with self._lock:
            self._states[:], self._masks[:] = snapshot._states, snapshot._masks
            self._counters[:], self._started = snapshot._counters, snapshot._started
            self.dealt, self._last_step = snapshot.dealt, None

    def scenes(self) -> list[Scene]:
        self._require_positions("render")
        moves: list[int | None] = [None] * self.size
        if self._last_step is not None:
            actions, flags = self._last_step
            for game in np.flatnonzero(~(flags[ILLEGAL] | flags[RESET]) & (actions != IDLE)):
                moves[game] = int(actions[game])
        return list(map(self.game.scene, self._states, moves))

    def close(self) -> None:
        self._slices.close()

    def _require_positions(self, method: str) -> None:
        if not self._started:
            raise gym.error.ResetNeeded(f"call reset before {method}")

    def _check_chosen(self, chosen: Any) -> list[bool]:
        if chosen is None:
            return [True] * self.size
        chosen = np.asarray(chosen)
        if chosen.dtype != np.bool_ or chosen.shape != (self.size,) or not chosen.any():
            raise ValueError(f"reset_mask must be {self.size} bools, at least one of them true")
        if not chosen.all():
            self._require_positions("a reset of only some games")
        return list(chosen.tolist())

    def _check_actions(self, actions: Any, live: Any) -> Words:
        self._require_positions("step")
        given = np.asarray(actions)
        if given.shape != (self.size,):
            raise ValueError(f"actions must have shape ({self.size},), not {given.shape}")
        if given.dtype.kind not in "iu":
            raise TypeError(f"actions must be integers, not {given.dtype}")
        words = given.astype(np.int64)  # a private copy, so it cannot change under the kernel
        count, may_end = self._masks.shape[1], self.autoreset_mode is not AutoresetMode.DISABLED
        if live is None and may_end and not self._strict and stepping.all_below(words, count):
            return words
        ended = self._counters[:, ENDED]
        if live is not None:
            live = np.asarray(live)
            if live.dtype != np.bool_ or live.shape != (self.size,):
                raise ValueError(f"live must be {self.size} bools")
            ended, words[~live] = ended * live, 0
        if not may_end and ended.any():
            raise gym.error.ResetNeeded(
                f"game {ended.argmax()} has ended: reset it with options={{'reset_mask': ...}}, "
                "or leave it out with step(actions, live)"
            )
        # As unsigned numbers, negative actions are too large as well.
        if np.count_nonzero(words.view(np.uint64) >= count):
            words[ended != 0] = 0  # the action of a game that is about to be reset is ignored
            for game in np.flatnonzero(words.view(np.uint64) >= count):
                raise ValueError(
                    f"action {given[game]} of game {game} is out of range: "
                    f"actions run from 0 to {count - 1}"
                )
        if live is not None:
            words[~live] = IDLE
        if self._strict:
            moving = (ended == 0) & (words != IDLE)
            for game in np.flatnonzero(~self._masks[np.arange(self.size), words] & moving):
                action = int(words[game])
                raise ValueError(
                    f"illegal action {action} ({self.game.action_name(action)}) in game {game}: "
                    + self.game.why_illegal(self._states[game], action)
                )
        return words
