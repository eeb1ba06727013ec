"""The speed of training, benchmarking, sampling, solving and starting up."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import Any

import gymnasium as gym

from solitaire_agents.benchmark.run import bench
from solitaire_agents.kit import Peer, kit_for
from solitaire_agents.learning.algorithm import Resources
from solitaire_agents.learning.algorithms.reinforce.algorithm import Reinforce
from solitaire_agents.learning.arguments import plan_for
from solitaire_agents.planning.solver import solve_deal
from solitaire_agents.speed.stepping import PEER, open_spiel_steps
from solitaire_agents.speed.timing import Row, Work, is_installed, rates
from solitaire_envs import env_ids, make_game
from solitaire_envs.registry import default_id

_BENCH_DEALS, _SAMPLES = 5000, 1024
_FIRST_STEP = (
    f"import gymnasium as gym; env = gym.make('solitaire_envs:{default_id('play')}'); "
    "env.step(env.reset()[1]['action_mask'].argmax())"
)
_FIRST_SEARCH = (
    "import gymnasium as gym; from solitaire_agents import make_agent; "
    f"make_agent('search', gym.make('solitaire_envs:{default_id('bench')}'))"
)


def training(seconds: float) -> Iterator[Row]:
    rivals: dict[str, Work] = {}
    with ExitStack() as stack:
        for threads in (1, 2):
            plan = plan_for(default_id("bench"), algo="reinforce", threads=threads)
            learner = stack.enter_context(closing(Reinforce(plan, Resources())))
            rivals[str(threads)] = lambda own=learner: own.update(1, 2, 1).steps  # type: ignore[misc]
        one, two = rates(rivals, seconds).values()
    yield Row("training", "train --algo reinforce", one, "steps/s")
    yield Row(
        "training", "train --algo reinforce, threads=2", two, "steps/s", two / one, "one thread"
    )
    if not is_installed("sb3_contrib"):
        yield Row("training", "MaskablePPO", None, "pip install '.[train]'")
        return
    from solitaire_agents.speed.training import learners

    with learners(default_id("train")) as models:
        measured = rates(dict[str, Work](models), seconds)
    stock = measured.pop("stock")
    yield Row("training", "Stock MaskablePPO on make_vec_env", stock, "steps/s")
    for policy, rate in measured.items():
        yield Row("training", f"train --policy {policy}", rate, "steps/s", rate / stock, "stock")


def benchmarking(seconds: float) -> Iterator[Row]:
    def work() -> int:
        with tempfile.TemporaryDirectory() as folder:
            (result,) = bench(default_id("bench"), ["policy"], _BENCH_DEALS, folder).agents
        return round(result.games * result.mean_moves)

    rivals = {"bench": work} | ({PEER: open_spiel_steps(True)} if is_installed("pyspiel") else {})
    ours, *theirs = rates(dict[str, Work](rivals), seconds).values()
    ratio = ours / theirs[0] if theirs else None
    yield Row("bench", "bench of policy, with its files", ours, "moves/s", ratio, "OpenSpiel")


def sampling(seconds: float) -> Iterator[Row]:
    envs: Any = gym.make_vec(default_id("bench"), _SAMPLES)
    seen, game = envs.reset(seed=0)[0], envs.game
    rivals: dict[str, Work] = {
        "loop": lambda: len([game.sample_state(row, 0) for row in seen]),
        "batch": lambda: len(game.sample_states(seen, 0)),
    }
    loop, batch = rates(rivals, seconds).values()
    yield Row(
        "sampling", "sample_states", batch, "states/s", batch / loop, "a loop of sample_state"
    )


def solver(seconds: float) -> Iterator[Row]:
    for peer in {p.name: p for name in env_ids() for p in kit_for(make_game(name)).peers}.values():
        yield from _beside(peer)


def _beside(peer: Peer) -> Iterator[Row]:
    game = make_game(f"Solitaire/{peer.env_id}")

    def timed(deal: Any) -> float:
        started = time.perf_counter()
        solve_deal(game, deal)
        return time.perf_counter() - started

    solve_deal(game, peer.deals[0], 1000)
    ours = 1000 * statistics.median(map(timed, peer.deals))
    name = f"{peer.env_id}, median of deals {peer.deals[0]}–{peer.deals[-1]}"
    if not peer.is_installed():
        yield Row("solver", peer.name, None, peer.install)
        yield Row("solver", f"solve, {name}", ours, "ms")
        return
    theirs = 1000 * statistics.median(peer.seconds(game, deal) for deal in peer.deals)
    yield Row("solver", f"{peer.name}, {name}", theirs, "ms")
    yield Row("solver", f"solve, {name}", ours, "ms", theirs / ours, f"{peer.name}'s speed")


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
        yield Row("start-up", "Then a first search, cold cache", run("-c", _FIRST_SEARCH), "s")
        yield Row("start-up", "The search, warm cache", run("-c", _FIRST_SEARCH), "s")
