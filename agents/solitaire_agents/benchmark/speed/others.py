"""The speed of training, of the solver, and of starting up."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

from solitaire_agents.benchmark.speed.timing import Row, Work, is_installed, rates
from solitaire_envs import deal_cards
from solitaire_envs.klondike.deal_formats import to_solver_digits

_TRAINING_ID = "solitaire_envs:Solitaire/KlondikeForwardDrawOne-v0"
_SOLVER_DEALS = 21
_PEER_POSITIONS = 500_000  # a tenth of its default: giving up early only shortens its times
_FIRST_STEP = (
    "import gymnasium as gym; env = gym.make('solitaire_envs:Solitaire/Klondike-v0'); "
    "env.reset(); env.step(156)"
)


def training(seconds: float) -> Iterator[Row]:
    if not is_installed("sb3_contrib"):
        yield Row("training", "MaskablePPO", None, "pip install '.[train]'")
        return
    from solitaire_agents.learning.speed import learners

    with learners(_TRAINING_ID) as rivals:
        stock, plain, structured = rates(dict[str, Work](rivals), seconds).values()
    yield Row("training", "Stock MaskablePPO on make_vec_env", stock, "steps/s")
    yield Row("training", "train --policy mlp", plain, "steps/s", plain / stock, "stock")
    yield Row(
        "training", "train, structured network", structured, "steps/s", structured / stock, "stock"
    )


def solver(seconds: float) -> Iterator[Row]:
    from solitaire_agents import solve

    def median_ms(decide: Any) -> float:
        times = []
        for deal in range(_SOLVER_DEALS):
            started = time.perf_counter()
            decide(deal)
            times.append(1000 * (time.perf_counter() - started))
        return statistics.median(times)

    solve(0, budget=1000)
    ours, name = median_ms(solve), f"median of deals 0–{_SOLVER_DEALS - 1}, draw three"
    if not is_installed("pyksolve"):
        yield Row("solver", "pyksolve", None, "pip install pyksolve")
        yield Row("solver", f"solve, {name}", ours, "ms")
        return
    theirs = median_ms(_pyksolve)
    yield Row("solver", f"pyksolve solve_fast, {name}", theirs, "ms")
    yield Row("solver", f"solve, {name}", ours, "ms", theirs / ours, "pyksolve's speed")


def _pyksolve(deal: int) -> None:
    from pyksolve.solver import Solitaire

    game = Solitaire()
    game.load_solitaire(to_solver_digits(deal_cards(deal).tolist()))
    game.reset_game(3)
    game.solve_fast(max_closed_count=_PEER_POSITIONS)


def start_up(seconds: float) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:

        def run(*arguments: str) -> float:
            started = time.perf_counter()
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run(
                [sys.executable, *arguments], env=environment, check=True, capture_output=True
            )
            return time.perf_counter() - started

        yield Row(
            "start-up", "solitaire-rl --help", run("-m", "solitaire_agents.cli", "--help"), "s"
        )
        yield Row("start-up", "import solitaire_envs", run("-c", "import solitaire_envs"), "s")
        yield Row("start-up", "First step, cold cache", run("-c", _FIRST_STEP), "s")
        yield Row("start-up", "First step, warm cache", run("-c", _FIRST_STEP), "s")
