"""The training loop, for any algorithm: learn for a stretch, validate, and write a checkpoint."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.engine.compiling import announced
from solitaire_agents.learning import imitation, logs
from solitaire_agents.learning.algorithm import Arrays, Learner
from solitaire_agents.learning.algorithms.reinforce.learner import Reinforce
from solitaire_agents.learning.folder import LATEST, Plan
from solitaire_agents.learning.logs import Row
from solitaire_agents.learning.starting import starting_archive
from solitaire_agents.learning.validation import validate
from solitaire_agents.network.archive import Archive, read_archive, write_archive
from solitaire_agents.network.catalog import BEST
from solitaire_agents.players.catalog import make_agent
from solitaire_agents.support.environments import make_env, package_version, short_id, step_limit_of
from solitaire_agents.support.folders import expendable

_LESSON_STEPS = 16_384
_RECENT_GAMES = 2000
_MOST_ROWS = 2000
_CURVE_SECONDS = 30


class Status(NamedTuple):
    phase: str
    """"imitating" or "learning"."""
    steps: int
    total: int
    win_rate: float | None
    """Of the latest training games, where the policy explores."""


class Trainer:
    def __init__(
        self, folder: Path, plan: Plan, device: str, show: Callable[[Status], None]
    ) -> None:
        self._folder, self._plan, self._settings, self._show = folder, plan, plan.settings, show
        self._step_limit = step_limit_of(make_env(plan.env_id, plan.options))
        # Whole rollouts, and never more steps than were asked for unless that is less than one.
        self._steps = max(1, plan.settings.steps // plan.settings.rollout) * plan.settings.rollout
        self._learned = self._imitated = 0
        self._history: list[Row] = []
        self._recent: deque[tuple[int, int]] = deque()
        self._drawn = -np.inf
        with announced("the learner"):
            self._learner = self._new_learner(device)
        if (folder / LATEST).exists():
            self._restore(folder / LATEST)
        elif (folder / "progress.csv").exists():
            raise ValueError(f"{folder / LATEST} is missing, so the run cannot be resumed")
        elif plan.settings.init:
            self._learner.restore(starting_archive(plan.settings.init, plan.game).weights(), 0)

    def _new_learner(self, device: str) -> Learner:
        plan = self._plan
        if plan.settings.algo == "reinforce":
            limit = 2**31 if self._step_limit == -1 else self._step_limit
            return Reinforce(plan.game, plan.settings, plan.deals, limit)
        from solitaire_agents.learning.sb3.algorithm import Sb3Learner  # it imports torch

        return Sb3Learner(plan, device)

    def run(self) -> None:
        settings = self._settings
        with ExitStack() as stack, closing(self._learner), announced("the learner"):
            board = None
            if settings.algo != "reinforce":
                board = stack.enter_context(closing(logs.Board(self._folder, self._done)))
            if self._history:
                self._publish()  # a kill may have come between the checkpoint and the rest
            while not self._is_finished:
                started, imitating = time.perf_counter(), self._imitated < settings.imitated
                figures = self._imitate() if imitating else self._learn()
                self._checkpoint("imitating" if imitating else "learning", figures, started)
                if board:
                    board.add(self._history[-1])

    @property
    def _done(self) -> int:
        return self._imitated + self._learned

    @property
    def _is_finished(self) -> bool:
        return self._imitated >= self._settings.imitated and self._learned >= self._steps

    def _tally(self, games: int, wins: int, phase: str) -> None:
        if games:
            self._recent.append((games, wins))
        while sum(games for games, _ in self._recent) - games > _RECENT_GAMES:
            self._recent.popleft()
        total = self._settings.imitated + self._steps
        self._show(Status(phase, min(self._done, total), total, self._win_rate()))

    def _win_rate(self) -> float | None:
        games, wins = np.sum([(0, 0), *self._recent], axis=0).tolist()
        return float(wins / games) if games else None

    def _imitate(self) -> Row:
        plan, settings, losses = self._plan, self._settings, []
        seed = int(np.random.default_rng([settings.seed, self._done]).integers(2**62))
        options = plan.options | self._learner.game.options | {"deals": plan.deals}
        classroom = make_env(plan.env_id, options)
        classroom.reset(seed=seed)
        teacher = make_agent(settings.imitate, classroom, seed)
        stop = min(settings.imitated, self._imitated + settings.checkpoint_steps)
        while self._imitated < stop:
            steps = min(_LESSON_STEPS, stop - self._imitated)
            seen = imitation.watch(teacher, classroom, steps, settings.gamma)
            left = 1 - self._imitated / settings.imitated
            losses.append(self._learner.study(seen, settings.imitation_rate * left))
            self._imitated += steps
            self._tally(len(seen.wins), sum(seen.wins), "imitating")
        return {"imitation_loss": float(np.mean(losses))}

    def _learn(self) -> Row:
        if not self._learned:
            self._recent.clear()  # they were the teacher's
        rollout = self._settings.rollout
        stretch = max(1, self._settings.checkpoint_steps // rollout) * rollout
        stop = min(self._steps, self._learned + stretch)
        while self._learned < stop:
            update = self._learner.update(self._learned, self._steps, stop - self._learned)
            self._learned += update.steps
            self._tally(update.games, update.wins, "learning")
        return dict(update.figures)

    def _checkpoint(self, phase: str, figures: Row, started: float) -> None:
        state = self._learner.state()
        if not all(np.isfinite(array).all() for array in state.values()):
            raise ValueError("training diverged (weights are not finite): lower learning_rate")
        wins, mean = validate(
            self._archive(self._learner.weights()),
            self._learner.game,
            self._settings.validation_deals,
            self._step_limit,
            self._plan.options.get("reward", "progress"),
        )
        before, rate = self._history[-1]["seconds"] if self._history else 0.0, self._win_rate()
        row: Row = {"steps": self._done, "phase": phase}
        row["seconds"] = round(before + time.perf_counter() - started, 1)
        row |= {} if rate is None else {"win_rate": rate}
        self._history.append(
            row | {"validation_win_rate": wins, "validation_return": mean, **figures}
        )
        if len(self._history) > _MOST_ROWS:  # thinned, so that memory stays flat
            best = self._best_row()
            self._history = [r for i, r in enumerate(self._history) if i % 2 == 0 or r is best]
        checkpoint = self._archive(state, run_id=self._plan.run_id, history=self._history)
        write_archive(self._folder / LATEST, checkpoint)
        self._publish()

    def _best_row(self) -> Row:
        # A warm start's checkpoints stop competing once the algorithm itself has any.
        rivals = [row for row in self._history if row["phase"] == self._history[-1]["phase"]]
        return max(rivals[::-1], key=lambda r: (r["validation_win_rate"], r["validation_return"]))

    def _publish(self) -> None:
        """Bring the files that follow from the latest checkpoint up to date."""
        last = self._history[-1]
        if self._best_row() is last:
            rate = last["validation_win_rate"]
            best = self._archive(self._learner.weights(), validation_win_rate=rate)
            with expendable(self._folder / BEST):
                write_archive(self._folder / BEST, best, compress=True)
        logs.write_progress(self._folder, self._history)
        if self._is_finished or time.monotonic() - self._drawn > _CURVE_SECONDS:
            logs.draw_curve(self._folder, short_id(self._plan.env_id), self._history)
            self._drawn = time.monotonic()

    def _archive(self, arrays: Arrays, **more: Any) -> Archive:
        plan, settings, game = self._plan, self._settings, self._learner.game
        description = {
            "env_id": plan.env_id,
            "game": type(game).__name__,
            "options": game.options,
            "policy": settings.policy,
            "algo": settings.algo,
            "features": settings.features,
            "seed": settings.seed,
            "steps": self._learned,
            "imitation_steps": self._imitated,
            "settings": settings.as_dict(),
            "command": plan.command,
            "package_version": package_version(),
        }
        return Archive(description | more, arrays)

    def _restore(self, path: Path) -> None:
        description, arrays = read_archive(path)
        if description.get("run_id") != self._plan.run_id:
            raise ValueError(f"{path} is not this run's checkpoint")
        now = self._archive({}).description
        then = description["settings"] | {key: description[key] for key in ("env_id", "options")}
        for name, value in (now | now["settings"]).items():
            if name != "steps" and then.get(name, value) != value:
                raise ValueError(
                    f"config.json has been edited: {name} is {value!r} there, "
                    f"and {then[name]!r} in {path}"
                )
        try:
            self._learned, self._imitated = (
                description["steps"],
                int(description["imitation_steps"]),
            )
            self._history = list(description["history"])
            self._learner.restore(arrays, self._learned)
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} does not fit this run's network: {error}") from None
