"""Teaching the evaluation from the search's own games, by temporal differences.

python -m solitaire_agents.games.spider.self_play OUT.npz --suits 2 --games 80000
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray

from solitaire_agents.games.spider import evaluation, lines
from solitaire_agents.games.spider.evaluation import MOVING, OUTPUT, POSITION_ROWS, ROWS, Nodes
from solitaire_agents.games.spider.lines import Tree
from solitaire_agents.games.spider.piles import MOST_ROWS, Table, aligned_rows
from solitaire_agents.network.archive import Archive, read_archive, write_archive
from solitaire_agents.network.lanes import WIDTH, add_scaled, dot, gate, load, store
from solitaire_agents.support.environments import package_version
from solitaire_envs.arrays import Bools, Floats, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.spider import Spider, rules

_MEMORY, _BATCH, _GAMES_A_STEP = 1 << 16, 1024, 4
_GAMES_A_LINE = 10_000
_TRACE = 0.8  # the lambda of TD(lambda)


class Memory(NamedTuple):
    """The latest positions, in a ring."""

    rows: NDArray[np.int16]
    """Each one's count of rows, its output row, and the rows."""
    targets: Floats


@kernel
def _remember(table: Table, node: Nodes, comes: int, entry: NDArray[np.int16]) -> None:
    evaluation.describe_position(table, node, comes, table.rows)
    entry[1], total = table.rows[POSITION_ROWS - 1], POSITION_ROWS - 1
    for column in range(10):
        total += evaluation.describe_pile(
            table.piles, table.facts, node[column], table.rows[total:]
        )
    entry[0] = total
    for index in range(total):
        entry[2 + index] = table.rows[index]


@kernel
def _play(
    tree: Tree,
    state: Words,
    mask: Bools,
    line: Words,
    budget: int,
    memory: Memory,
    noted: int,
    sure: float,
) -> int:
    """Play a game, and note where each line starts and ends, with the value that it was given."""
    while state[STATUS] == PLAYING:
        queue = lines.search(tree, state, mask, budget)
        if not tree.sizes[queue]:
            break
        node = lines.pop(tree, queue)[0]
        comes = tree.nodes[node, lines.COMES]
        _remember(tree.table, tree.nodes[0], MOVING, memory.rows[noted % _MEMORY])
        _remember(tree.table, tree.nodes[node], comes, memory.rows[(noted + 1) % _MEMORY])
        logit = evaluation.appraise(tree.table, tree.nodes[node], comes)
        memory.targets[noted % _MEMORY] = 1 / (1 + np.exp(-logit))
        noted += 2
        if logit > sure:
            state[STATUS] = WON
            break
        for index in range(lines.trace(tree.nodes, node, line)):
            rules.play(state, line[index])
    return noted


@kernel
def _set_targets(targets: Floats, first: int, stop: int, result: float) -> None:
    for start in range(stop - 2, first - 1, -2):
        targets[(start + 1) % _MEMORY] = result
        result += (1 - _TRACE) * (targets[start % _MEMORY] - result)
        targets[start % _MEMORY] = result


@inlined
def _accumulate(gradient: Floats, row: int, vector: Floats, factor: float) -> None:
    store(gradient, row, add_scaled(load(gradient, row), vector, factor))


@kernel
def _add_gradient(weights: Floats, memory: Memory, chosen: Words, gradient: Floats) -> None:
    """Of the log-likelihood of some remembered targets."""
    for place in chosen:
        entry = memory.rows[place]
        rows = entry[2 : 2 + entry[0]]
        hidden = evaluation.add_rows(weights, rows, len(rows))
        output = evaluation.output_layer(weights, entry[1])
        active = gate(hidden, hidden)
        error = memory.targets[place] - 1 / (1 + np.exp(-dot(active, output)))
        _accumulate(gradient, OUTPUT, active, error)
        _accumulate(gradient, entry[1], active, error)
        for row in rows:
            _accumulate(gradient, row, gate(output, hidden), error)


def new_weights(rng: np.random.Generator) -> Floats:
    weights = aligned_rows(ROWS, WIDTH)
    weights[:OUTPUT] = rng.normal(0, 0.01, (OUTPUT, WIDTH))
    weights[OUTPUT] = np.resize([0.15, -0.15], WIDTH)
    return weights


def improve(
    weights: Floats,
    suits: int,
    games: int,
    budget: int,
    rate: float,
    shaping: float,
    seed: int,
    sure: float,
) -> Iterator[bool]:
    """Improve `weights` in place with Adam, and yield whether each game was won.

    A lost game is worth `shaping` times its progress at first, and a quarter of that at the end.
    Seven games in eight count as won once their log-odds pass `sure`, which leaves more time for
    the hard ones.
    """
    rng, tree = np.random.default_rng(seed), lines.new_tree(weights, budget)
    rule_sets = [Spider(suits, relaxed, "forward") for relaxed in (False, False, False, True)]
    blanks, deck = [game.blank_state() for game in rule_sets], np.array(rule_sets[0].deck, np.uint8)
    memory = Memory(np.zeros((_MEMORY, MOST_ROWS), np.int16), np.zeros(_MEMORY, np.float32))
    mask, line = np.ones(len(Spider.action_names), np.bool_), np.zeros(lines.MOST_DEPTH, np.int64)
    gradient, mean, square = (aligned_rows(ROWS, WIDTH) for _ in range(3))
    noted, steps = 0, games // _GAMES_A_STEP
    for step in range(1, steps + 1):
        left = 1 - (step - 1) / steps
        for place, blank in enumerate(blanks):
            state, first = blank.copy(), noted
            rules.start(state, rng.permutation(deck))
            noted = _play(
                tree,
                state,
                mask,
                line,
                budget,
                memory,
                noted,
                sure if (place + step) % 8 else np.inf,
            )
            won = bool(state[STATUS] == WON)
            consolation = shaping * (0.25 + 0.75 * left) * rules.score(state, 0)
            _set_targets(memory.targets, first, noted, 1.0 if won else consolation)
            yield won
        gradient[:] = 0
        _add_gradient(weights, memory, rng.integers(0, min(noted, _MEMORY), _BATCH), gradient)
        _adam(weights, gradient, mean, square, rate * left * min(1, step / 100))


@kernel
def _adam(weights: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float) -> None:
    step, small = np.float32(rate), np.float32(1e-12)  # `small` keeps subnormal numbers away
    for row in range(ROWS):
        for unit in range(WIDTH):
            slope = gradient[row, unit] + small
            mean[row, unit] += np.float32(0.1) * (slope - mean[row, unit])
            square[row, unit] += np.float32(0.005) * (slope * slope - square[row, unit])
            damped = np.sqrt(square[row, unit]) + np.float32(0.03)
            weights[row, unit] += step * mean[row, unit] / damped


def main(
    out: Path,
    suits: int = 4,
    games: int = 100_000,
    positions: int = 300,
    rate: float = 0.0005,
    shaping: float = 0.9,
    seed: int = 0,
    init: Path | None = None,
    sure: float = np.inf,
) -> None:
    """Train an evaluation, for use as --agent search:evaluation=OUT."""
    game, weights = Spider(suits, moves="forward"), new_weights(np.random.default_rng(0))
    flags = f"--suits {suits} --games {games} --positions {positions} --rate {rate}"
    flags += f" --sure {sure}" * (sure < np.inf)
    command = (
        f"python -m {__package__}.self_play {out.name} {flags} --shaping {shaping} --seed {seed}"
    )
    if init:
        earlier, arrays = read_archive(init)
        weights[:], command = arrays["table"], f"{earlier['command']}; {command} --init {init.name}"
    results = improve(weights, suits, games, positions, rate, shaping, seed, sure)
    while wins := list(islice(results, _GAMES_A_LINE)):
        print(f"won {np.mean(wins):.1%} of {len(wins):,}", flush=True)
    description = {
        "env_id": "Solitaire/SpiderForward-v0",
        "game": "Spider",
        "options": game.options,
        "policy": "evaluation",
        "features": evaluation.VERSION,
        "steps": games,
        "command": command,
        "package_version": package_version(),
    }
    write_archive(out, Archive(description, {"table": weights}), compress=True)


if __name__ == "__main__":
    typer.run(main)
