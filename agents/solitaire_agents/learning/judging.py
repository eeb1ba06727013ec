"""Teaching the search's judge how rollouts end, by temporal differences.

python -m solitaire_agents.learning.judging OUT.npz --env ID --games 3000000
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from solitaire_agents.engine.calling import call
from solitaire_agents.engine.features import Standing
from solitaire_agents.engine.simulator import NEARLY_WINS, WINS
from solitaire_agents.kit import kit_for
from solitaire_agents.learning.adam import ascend
from solitaire_agents.learning.algorithms.reinforce.gradient import (
    Gradients,
    add_move,
    add_position,
)
from solitaire_agents.network.archive import Archive, write_archive
from solitaire_agents.network.catalog import shipped_archive
from solitaire_agents.network.lanes import WIDTH
from solitaire_agents.network.scoring import Desk, list_moves, new_network, score_moves
from solitaire_agents.network.table import SECOND_LAYER, actor_arrays, aligned
from solitaire_agents.planning.guide import guide_for
from solitaire_agents.planning.judge import new_judge
from solitaire_agents.planning.rollouts import Stack, new_stack, rollout
from solitaire_agents.support.environments import full_id, game_of, make_env, package_version
from solitaire_envs import Game
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.deals.shuffling import splitmix

_WIDTH, _BATCH, _RATE, _MOST_NOTED, _STEPS_A_LINE = 64, 128, 0.0015, 64, 2000
_TRACE = 0.7  # the lambda of TD(lambda)
_OPENING, _WHIM = 24, 6


@inlined
def _wander(desk: Desk, node: Words, luck: int) -> None:
    """Open with a random move now and then, as the search also asks about unlikely lines."""
    for step in range(splitmix(luck, 1, _OPENING)):
        total = list_moves(desk, node)
        if not total:
            return
        choice = splitmix(luck, step + 2, total * _WHIM)
        if choice >= total:
            choice = score_moves(desk, node, total)
        call(desk.rules.play, node, desk.world, desk.moves[choice])


@kernel
def _add_gradients(desk: Desk, stack: Stack, states: Words, seed: int, sums: Gradients) -> float:
    """Of the log-likelihood of each rollout's returns. Gives the judge's mean squared error."""
    judge, error, noted = stack.judge, 0.0, 0
    for game in range(len(states)):
        luck = splitmix(seed, game + 1, 1 << 62)
        call(desk.rules.enter, stack.nodes[0], desk.world, states[game])
        _wander(desk, stack.nodes[0], luck)
        result = target = rollout(desk, stack, luck, luck, WINS + NEARLY_WINS, 0)
        for place in range(len(judge.rows) - 1, 0, -1):
            chance, worth, rows = judge.notes[place, 0], judge.notes[place, 1], judge.rows[place]
            if worth:
                add_move(judge.network, rows[1:], rows[0], target / worth - chance, sums)
                add_position(judge.network, rows[1:], 0, sums)
                target += (1 - _TRACE) * (chance * worth - target)
                error, noted = error + (result / worth - chance) ** 2, noted + 1
                judge.notes[place, 1] = 0
    return error / max(1, noted)


def new_weights(standing: Standing, width: int, rng: np.random.Generator) -> Floats:
    rows = rng.normal(0, width**-0.5, (standing.rows + SECOND_LAYER + width, width))
    rows[: standing.rows], rows[standing.rows] = 0, 0.1
    return aligned(rows.astype(np.float32)).reshape(-1, width)


def improve(
    weights: Floats, game: Game, standing: Standing, steps: int, rng: np.random.Generator
) -> Iterator[float]:
    """Improve `weights` in place, on fresh shuffles, and yield each batch's error."""
    simulator, desk = guide_for(game, shipped_archive("policy", game))
    desk = desk._replace(world=np.zeros(len(desk.world) + standing.space, np.int64))
    table, second = weights.reshape(-1, WIDTH), weights[standing.rows + SECOND_LAYER :]
    network = new_network(table, standing.rows, len(second) // WIDTH)
    settings = kit_for(game).search._replace(remembers=False)
    stack = new_stack(simulator, settings, new_judge(standing, network, _MOST_NOTED))
    gradient, moments = aligned(np.zeros_like(table)), np.zeros((2, *table.shape), np.float32)
    blanks = np.tile(game.blank_state(), (_BATCH, 1))
    decks = np.tile(np.array(game.deck, np.uint8), (_BATCH, 1))
    for step in range(steps):
        states, sums = blanks.copy(), Gradients(gradient, gradient, aligned(second.T))
        for state, deck in zip(states, rng.permuted(decks, axis=1), strict=True):
            game.kernels.start(state, deck)
        error = _add_gradients(desk, stack, states, int(rng.integers(2**62)), sums)
        rate = _RATE * min(1, (step + 1) / 100) * (1 - step / steps)
        ascend(table, gradient[None], moments, rate, 0, len(table))
        yield error


def main(
    out: Path,
    env: Annotated[str, typer.Option(metavar="ID")],
    games: Annotated[int, typer.Option(min=_BATCH)] = 3_000_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train a judge, for a kit's `weights` folder."""
    try:
        game = game_of(make_env(env, {})).forward_rules
    except ValueError as fault:
        raise typer.BadParameter(str(fault)) from None
    if (standing := kit_for(game)._standing) is None:
        raise typer.BadParameter(f"the search of {env} has no judge")
    if out.exists() or not out.parent.is_dir():
        raise typer.BadParameter(f"{out} must be a new file in a folder that exists")
    rng = np.random.default_rng(seed)
    weights = new_weights(standing, _WIDTH, rng)
    errors = improve(weights, game, standing, games // _BATCH, rng)
    while some := list(islice(errors, _STEPS_A_LINE)):
        print(f"mean squared error {np.mean(some):.4f}", flush=True)
    flags = f"--env {env} --games {games} --seed {seed}"
    description = {
        "env_id": full_id(env),
        "game": type(game).__name__,
        "options": game.options,
        "policy": "evaluation",
        "features": standing.version,
        "steps": games,
        "command": f"python -m {__package__}.judging {out.name} {flags}",
        "package_version": package_version(),
    }
    arrays = {name: a.astype(np.float16) for name, a in actor_arrays(weights, _WIDTH).items()}
    write_archive(out, Archive(description, arrays), compress=True)


if __name__ == "__main__":
    typer.run(main)
