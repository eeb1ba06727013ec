import csv
import dataclasses
from collections import Counter

import numpy as np
import pytest

from solitaire_agents import Kit, make_agent, register_kit, solve, solve_position
from solitaire_agents.planning.solver import decide
from solitaire_envs.klondike import Klondike, Position
from solitaire_envs.klondike.state import RUNS, SCORE, TURNOVERS
from tests.reference.klondike import Klondike as Reference
from tests.support import game_of, label, make, outside_file, play


def small_position(game, rng):
    """About twenty cards, most of them face down, over uneven foundations."""
    heights = rng.integers(5, 11, 4)
    home = [card for card in range(52) if card // 4 < heights[card % 4]]
    rest = rng.permutation([card for card in range(52) if card not in home]).tolist()
    talon = [rest.pop() for _ in range(rng.integers(2, 7))]
    down, up = [[] for _ in range(7)], [[] for _ in range(7)]
    for column in range(6, -1, -1):
        if rest:
            up[column].append(rest.pop())
            down[column] = [
                rest.pop() for _ in range(min(len(rest), rng.integers(column // 2, column + 1)))
            ]
    drawn = rng.integers(len(talon))
    return game.state_of(Position(down, up, home, talon[:drawn], talon[drawn:] + rest))


def wins_without_pruning(game, start, limit=4000):
    """Every legal action from every position, by the engine's own rules. None past `limit`."""
    stack, seen = [start], set()
    while stack and len(seen) < limit:
        state = stack.pop()
        for action in np.flatnonzero(game.observe(state)[1])[::-1].tolist():
            child = state.copy()
            game.kernels.play(child, action)
            if child[1]:
                return True
            child[SCORE] = 0
            child[TURNOVERS] *= game.passes is not None
            # Columns with nothing face down are interchangeable.
            runs, counts = child[RUNS : RUNS + 7].tolist(), child[RUNS + 7 : RUNS + 14].tolist()
            columns = sorted(
                (run, count and column)
                for column, (run, count) in enumerate(zip(runs, counts, strict=True))
            )
            key = (child[:RUNS].tobytes(), *columns, child[RUNS + 7 :].tobytes())
            if key not in seen:
                seen.add(key)
                stack.append(child)
    return None if stack else False


def compare_on_small_positions(options, seeds):
    game, outcomes = Klondike(thoughtful=True, **options), Counter()
    for seed in seeds:
        state = small_position(game, np.random.default_rng(seed))
        verdict = decide(game, state, 100_000).verdict
        # A winnable verdict comes with a replayed line, so only the other needs a second opinion.
        if verdict != "winnable":
            assert verdict == "unwinnable"
            verdict = wins_without_pruning(game, state)
            assert not verdict, seed
        outcomes[verdict] += 1
    return outcomes


@pytest.mark.parametrize(
    "options",
    [
        {"draw": d, "passes": p, "moves": m}
        for d in (1, 3)
        for p in (None, 1, 2)
        for m in ("table", "forward")
    ],
    ids=label,
)
def test_pruning_loses_no_win(options):
    outcomes = compare_on_small_positions(options, range(80))
    assert outcomes[False] >= 5
    assert outcomes["winnable"] >= 5


@pytest.mark.parametrize("draw", [1, 3])
def test_it_agrees_with_another_solver(draw):
    with outside_file("verdicts.csv").open() as file:
        rows = list(csv.DictReader(file))[:250]
    pairs = Counter(
        (row[f"draw{draw}"], solve(row["deal"], draw, budget=50_000).verdict) for row in rows
    )
    assert pairs["winnable", "unwinnable"] == pairs["unwinnable", "winnable"] == 0
    assert pairs["winnable", "winnable"] + pairs["unwinnable", "unwinnable"] > 210


@pytest.mark.parametrize(("draw", "passes"), [(3, None), (1, None), (3, 3), (1, 2), (3, 30)])
def test_lines_win_under_the_reference_rules(draw, passes):
    solutions = [solve(deal, draw, passes, budget=20_000) for deal in range(12)]
    assert sum(solution.verdict == "winnable" for solution in solutions) >= 2
    for solution in solutions:
        game = Reference(solution.deal, draw, passes)
        for move in solution.moves:
            assert move in game.legal()
            game.play(move)
        assert game.won == (solution.verdict == "winnable")


def test_the_budget_is_kept():
    solution = solve(0, budget=3)
    assert (solution.verdict, solution.moves, solution.positions) == ("unknown", (), 3)
    with pytest.raises(ValueError, match="budget"):
        solve(0, budget=0)


@pytest.mark.parametrize("moves", ["table", "forward"])
def test_the_agent_wins_the_winnable_deals(moves):
    env = make("KlondikeDrawOne-v0", thoughtful=True, moves=moves)
    agent = make_agent("solver", env)
    for deal in range(15):
        assert play(agent, env, deal)[0] == (solve(deal, 1).verdict == "winnable")


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["Golf", "Pyramid", "FreeCell"])
def test_it_decides_what_other_solvers_decide(name):
    with outside_file(f"{name.lower()}_verdicts.csv", "games").open() as file:
        rows = list(csv.DictReader(file))
    usual = game_of(f"{name}-v0").options
    for row in rows[:: len(rows) // 60]:
        options = {k: type(usual[k])(int(v)) for k, v in row.items() if k in usual}
        verdict = solve(row["deal"], env_id=f"{name}-v0", options=options).verdict
        assert row["verdict"] in (verdict, "unknown"), row


def test_microsofts_deal_11982_is_impossible_and_its_neighbours_are_not():
    verdicts = [solve(f"ms{n}", env_id="FreeCell-v0").verdict for n in (11981, 11982, 11983)]
    assert verdicts == ["winnable", "unwinnable", "winnable"]


def test_spiders_wins_are_found():
    assert solve(0, env_id="SpiderOneSuit-v0").verdict == "winnable"


@pytest.mark.parametrize("name", ["Golf-v0", "Pyramid-v0", "FreeCell-v0"])
def test_a_kits_pruning_agrees_with_plain_search(name):
    """A subclass with an empty kit gets the general solver, which tries every move."""
    game = game_of(name, **{"FreeCell-v0": {"cells": 0}, "Pyramid-v0": {"passes": 1}}.get(name, {}))
    plain = dataclasses.make_dataclass("Plain", [], bases=(type(game),), frozen=True)(
        **game.options
    )
    register_kit(type(plain), Kit())
    pairs = Counter(
        tuple(
            solve_position(rules, game.deal_state(deal), 300_000).verdict for rules in (game, plain)
        )
        for deal in range(25)
    )
    assert pairs["winnable", "unwinnable"] == pairs["unwinnable", "winnable"] == 0
    assert pairs["unwinnable", "unwinnable"] >= 1


def test_a_limit_on_passes_is_settled_by_fewer_or_by_none():
    assert [solve(deal, 1, 10).verdict for deal in (0, 48)] == ["winnable", "unwinnable"]
