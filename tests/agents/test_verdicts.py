"""The solvers' verdicts, each confirmed by a slow reference that shares no code with them."""

import random
from collections import Counter

import pytest

from solitaire_agents import solve, solve_position
from tests.reference import freecell, golf, klondike, pyramid, spider
from tests.reference.exhaustive import can_be_won
from tests.support import label, make

REFERENCES = {
    "Klondike": klondike.Klondike,
    "Golf": golf.Golf,
    "Pyramid": pyramid.Pyramid,
    "FreeCell": freecell.FreeCell,
    "Spider": spider.Spider,
}
WINNABLE = [
    ("Klondike", {"draw": 3}, [0, 1, 2, 4]),
    ("Klondike", {"draw": 1}, [0, 1, 2, 3]),
    ("Klondike", {"draw": 3, "passes": 3}, [0, 1, 4, 6]),
    ("Klondike", {"draw": 1, "passes": 1}, [4, 6, 9, 26]),
    ("Golf", {}, [0, 1, 5, 8]),
    ("Golf", {"queens_on_kings": False}, [0, 1, 2, 8]),
    ("Pyramid", {}, [0, 2, 3, 4]),
    ("Pyramid", {"passes": 1, "clear_all": True}, [96, 109]),
    ("FreeCell", {}, [0, 1, 2]),
    ("FreeCell", {"cells": 2}, [0, 1, 3]),
    ("FreeCell", {"cells": 1}, [12, 21, 23]),
    ("Spider", {"suits": 1}, [0]),
]
# Few lost deals are small enough for a reference to try every move.
UNWINNABLE = [
    ("Klondike", {"draw": 3}, [3, 34, 66, 86, 125]),
    ("Klondike", {"draw": 3, "passes": 3}, [34, 174]),
    ("Klondike", {"draw": 1, "passes": 1}, [34]),
    ("FreeCell", {"cells": 2}, [89, 176]),
    ("FreeCell", {"cells": 1}, [1, 2, 4, 20, 52, 84]),
]


def solution(name, options, deal):
    return solve(deal, env_id=f"{name}-v0", options=options)


def start(name, options, deal):
    """The deal in the engine and in the reference."""
    env = make(f"{name}-v0", strict=True, max_episode_steps=100_000, **options).unwrapped
    env.reset(options={"deal": deal})
    return env, REFERENCES[name](env.game.deal_text(deal), **options)


def play(env, reference, moves):
    for move in moves:
        assert move in reference.legal()
        reference.play(move)
        env.step(env.action_id(move))


@pytest.mark.parametrize(("name", "options", "deals"), WINNABLE, ids=label)
def test_winnable_deals_have_a_line_that_the_reference_wins(name, options, deals):
    for deal in deals:
        env, reference = start(name, options, deal)
        play(env, reference, solution(name, options, deal).moves)
        assert reference.won and env.scores()["progress"] == pytest.approx(1)


@pytest.mark.parametrize(("name", "options", "deals"), UNWINNABLE, ids=label)
def test_the_reference_finds_no_win_in_unwinnable_deals(name, options, deals):
    for deal in deals:
        assert solution(name, options, deal).verdict == "unwinnable"
        assert can_be_won(start(name, options, deal)[1], 2000) is False


@pytest.mark.parametrize(
    ("name", "options", "deals"),
    [case for case in WINNABLE if case[0] in ("Golf", "Pyramid")],
    ids=label,
)
def test_endgames_after_a_few_random_moves(name, options, deals):
    rng, verdicts = random.Random(0), Counter()
    for deal in deals:
        line = solution(name, options, deal).moves
        for slips in (0, 2, 4, 8, 12):
            env, reference = start(name, options, deal)
            play(env, reference, line[:-24])
            for _ in range(slips):
                if not reference.over:
                    play(env, reference, [rng.choice(sorted(reference.legal()))])
            if reference.over:
                continue
            verdict = solve_position(env.game, env.get_state()).verdict
            verdicts[verdict, can_be_won(reference, 400)] += 1
    assert {pair for pair in verdicts if pair[1] is not None} == {
        ("winnable", True),
        ("unwinnable", False),
    }
