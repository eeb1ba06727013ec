from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np
import pytest

from solitaire_agents import make_agent
from solitaire_agents.games.crossword.optimal import LAYOUTS
from solitaire_envs import card_name
from tests.support import CROSSWORD_OPTIONS, label, make, play

ODD = [card for card in range(40) if card // 4 % 2 == 0]
EVEN = [card for card in range(52) if card not in ODD]


def deal_with(parities):
    odd, even = iter(ODD), iter(EVEN)
    return " ".join(card_name(next(odd if parity else even)) for parity in parities)


def cells(layout, kinds):
    return {divmod(cell, 7) for cell, kind in enumerate(layout) if kind in kinds}


def touching(cell, others):
    return any(max(abs(cell[0] - row), abs(cell[1] - column)) == 1 for row, column in others)


@pytest.mark.parametrize("centre_is_odd", [0, 1])
def test_the_layouts_have_what_the_proof_needs(centre_is_odd):
    layout = LAYOUTS[centre_is_odd]
    assert layout[24] == "eo"[centre_is_odd]
    assert [layout.count(kind) for kind in "oOEr"] == [17, 3, 1, 9]
    for odd in (cells(layout, "oO"), cells(layout, "oE")):
        assert all(
            sum(cell[axis] == line for cell in odd) % 2 == 0 for axis in (0, 1) for line in range(7)
        )
    for region in (cells(layout, "o"), cells(layout, "er")):
        reached = {(3, 3)}
        for _ in region:
            reached |= {cell for cell in region if touching(cell, reached)}
        assert region <= reached
        assert all(touching(cell, region) for cell in cells(layout, "OE"))
    assert all(
        abs(a - c) + abs(b - d) > 1 for (a, b), (c, d) in combinations(cells(layout, "r"), 2)
    )


@pytest.mark.parametrize(
    "options", [o for o in CROSSWORD_OPTIONS if o["reserve"] or o["leftovers"]], ids=label
)
def test_optimal_wins_every_deal(options):
    env = make("Crossword-v0", **options)
    agent = make_agent("optimal", env)
    lopsided = [deal_with([0] * lead + [1] * 20 + [0] * (32 - lead)) for lead in range(33)]
    lopsided += [deal_with([1] * lead + [0] * 32 + [1] * (20 - lead)) for lead in range(20)]
    assert all(play(agent, env, deal)[0] for deal in [*lopsided, *range(150)])


def test_optimal_reaches_the_shuffled_ceiling_exactly():
    """Only the last six cards' parities decide, so weigh all 64 endings by their chances."""
    env, rng = make("CrosswordShuffled-v0"), np.random.default_rng(0)
    agent, chance = make_agent("optimal", env), Fraction(0)
    for ending in np.ndindex(*[2] * 6):
        start = [1] * (20 - sum(ending)) + [0] * (26 + sum(ending))
        orders = [start, start[::-1], rng.permutation(start), rng.permutation(start)]
        (won,) = {play(agent, env, deal_with([*order, *ending]))[0] for order in orders}
        chance += won * Fraction(comb(46, 20 - sum(ending)), comb(52, 20))
    assert chance == Fraction(152158, 363545)


def test_the_heuristic_wins_where_random_play_does_not():
    env = make("Crossword-v0")
    wins = {
        name: sum(play(make_agent(name, env, 0), env, deal)[0] for deal in range(60))
        for name in ("heuristic", "random")
    }
    assert wins["random"] == 0
    assert wins["heuristic"] > 15
