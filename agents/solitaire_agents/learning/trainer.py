"""The training loop, for any algorithm: learn for a stretch, validate, and write a checkpoint."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.engine.compiling import announced
from solitaire_agents.learning import logs
from solitaire_agents.learning.algorithm import Arrays, Resources
from solitaire_agents.learning.algorithms import ALGORITHMS
from solitaire_agents.learning.checkpoints import Checkpoints
from solitaire_agents.learning.imitation import demonstrate
from solitaire_agents.learning.logs import Row
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.starting import starting_archive
from solitaire_agents.network.archive import Archive
from solitaire_agents.players.catalog import maker_of
from solitaire_agents.support.environments import package_version, short_id

_DEMONSTRATED_STEPS = 16_384  # at a time
_RECENT_GAMES = 2000
_CURVE_SECONDS = 30


class Status(NamedTuple):
    phase: str
    """"imitating" or "learning"."""
    steps: int
    total: int
    win_rate: float | None
    """Of the latest training games, where the policy explores."""


class Callbacks(NamedTuple):
    on_progress: Callable[[Status], None] = lambda status: None
    on_checkpoint: Callable[[Row], None] = lambda row: None


class Trainer:
    def __init__(
        self, folder: Path, plan: Plan, resources: Resources, callbacks: Callbacks
    ) -> None:
        self._folder, self._plan, self._settings = folder, plan, plan.settings
        self._callbacks, self._checkpoints = callbacks, Checkpoints(folder, plan)
        self._learned = self._imitated = 0
        self._recent: deque[tuple[int, int]] = deque()
        self._drawn = -np.inf
        with announced("the learner"):
            self._algorithm = ALGORITHMS[plan.settings.algo](plan, resources)
        if saved := self._checkpoints.load(self._archive({}).description):
            self._restore(saved)
        elif plan.settings.init:
            start = starting_archive(plan.settings.init, plan.game, plan.reward)
            self._algorithm.restore(start.weights(plan.settings.reward_scale), 0)

    def run(self) -> None:
        with ExitStack() as stack, closing(self._algorithm), announced("the learner"):
            board = None
            if self._algorithm.uses_torch:
                board = stack.enter_context(closing(logs.TensorBoard(self._folder, self._done)))
            if self._checkpoints.history:
                self._publish()  # a kill may have come between the checkpoint and the rest
            while not self._is_finished:
                started, imitating = time.perf_counter(), self._imitated < self._settings.imitated
                figures = self._imitate() if imitating else self._learn()
                row = self._checkpoint("imitating" if imitating else "learning", figures, started)
                if board:
                    board.add(row)
                self._callbacks.on_checkpoint(dict(row))

    @property
    def _done(self) -> int:
        return self._imitated + self._learned

    @property
    def _is_finished(self) -> bool:
        return self._imitated >= self._settings.imitated and self._learned >= self._settings.learned

    def _report(self, games: int, wins: int, phase: str) -> None:
        if games:
            self._recent.append((games, wins))
        while sum(games for games, _ in self._recent) - games > _RECENT_GAMES:
            self._recent.popleft()
        total = self._settings.imitated + self._settings.learned
        self._callbacks.on_progress(Status(phase, min(self._done, total), total, self._win_rate()))

    def _win_rate(self) -> float | None:
        games, wins = np.sum([(0, 0), *self._recent], axis=0).tolist()
        return float(wins / games) if games else None

    def _imitate(self) -> Row:
        plan, settings, losses = self._plan, self._settings, []
        seed = int(np.random.default_rng([settings.seed, self._done]).integers(2**62))
        env = plan.teachers_env(self._algorithm.game)
        env.reset(seed=seed)
        teacher = maker_of(plan.named_teacher(), env)(seed)
        stop = min(settings.imitated, self._imitated + settings.checkpoint_steps)
        while self._imitated < stop:
            steps = min(_DEMONSTRATED_STEPS, stop - self._imitated)
            shown = demonstrate(teacher, env, self._algorithm.game, steps, settings.gamma)
            left = 1 - self._imitated / settings.imitated
            losses.append(self._algorithm.imitate(shown, settings.imitation_rate * left))
            self._imitated += steps
            self._report(len(shown.wins), sum(shown.wins), "imitating")
        return {"imitation_loss": float(np.mean(losses))}

    def _learn(self) -> Row:
        if not self._learned:
            self._recent.clear()  # they were the teacher's
        rollout, total = self._settings.rollout, self._settings.learned
        stretch = max(1, self._settings.checkpoint_steps // rollout) * rollout
        stop = min(total, self._learned + stretch)
        while self._learned < stop:
            update = self._algorithm.update(self._learned, total, stop - self._learned)
            self._learned += update.steps
            self._report(update.games, update.wins, "learning")
        return dict(update.figures)

    def _checkpoint(self, phase: str, figures: Row, started: float) -> Row:
        state, history = self._archive(self._algorithm.state()), self._checkpoints.history
        if state.unusable_array():
            raise ValueError("training diverged (weights are not finite): lower learning_rate")
        weights = self._archive(self._algorithm.weights())
        validation = self._algorithm.validate(weights)
        before, rate = history[-1]["seconds"] if history else 0.0, self._win_rate()
        row: Row = {"steps": self._done, "phase": phase}
        row["seconds"] = round(before + time.perf_counter() - started, 1)
        row |= {} if rate is None else {"win_rate": rate}
        row |= validation | figures
        self._checkpoints.save(row, state, weights)
        self._publish()
        return row

    def _publish(self) -> None:
        """Bring the files that follow from the latest checkpoint up to date."""
        history = self._checkpoints.history
        self._checkpoints.write_best()
        logs.write_progress(self._folder, history)
        if self._is_finished or time.monotonic() - self._drawn > _CURVE_SECONDS:
            logs.draw_curve(self._folder, short_id(self._plan.env_id), self._plan.reward, history)
            self._drawn = time.monotonic()

    def _archive(self, arrays: Arrays) -> Archive:
        plan, settings, game = self._plan, self._settings, self._algorithm.game
        description: dict[str, Any] = {
            "env_id": plan.env_id,
            "game": type(game).__name__,
            "options": game.options,
            "reward": plan.reward,
            "policy": settings.network,
            "algo": settings.algo,
            "features": settings.features,
            "seed": settings.seed,
            "steps": self._learned,
            "imitation_steps": self._imitated,
            "settings": settings.as_dict(),
            "command": plan.command,
            "run_id": plan.run_id,
            "package_version": package_version(),
        }
        return Archive(description | self._algorithm.description(), arrays)

    def _restore(self, saved: Archive) -> None:
        try:
            self._learned = saved.description["steps"]
            self._imitated = int(saved.description["imitation_steps"])
            self._algorithm.restore(saved.arrays, self._learned)
        except (KeyError, TypeError, ValueError) as error:
            path = self._checkpoints.latest
            raise ValueError(f"{path} does not fit this run's network: {error}") from None
        if self._checkpoints.best is None:
            self._checkpoints.recover_best(self._archive(self._algorithm.weights()))
