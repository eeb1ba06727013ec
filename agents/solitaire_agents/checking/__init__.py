"""Testing a game and its kit for leaks and slips. docs/adding-a-game.md lists the checks."""

from collections.abc import Iterator

from solitaire_agents.checking import features, leaks, planning, rules
from solitaire_agents.checking.playthroughs import play_through
from solitaire_agents.kit import kit_for
from solitaire_envs import Game
from solitaire_envs.support.checks import whole_number


def run_checks(game: Game, deals: int) -> Iterator[str]:
    """Say what has passed, one check at a time. The first fault raises a ValueError."""
    game, deals = game.with_observation("full"), whole_number("deals", deals, 1, 100_000)
    for checked in dict.fromkeys((game, game.forward_rules)):
        name = repr(checked)
        games = [play_through(checked, deal) for deal in range(deals)]
        rules.check_rules(checked, games)
        yield f"{name}: the rules' kernels, in {sum(len(g.states) for g in games):,} positions"
        twins = []
        if not checked.shows_hidden_cards:
            twins = leaks.check_twin_deals(checked, games)
            yield f"{name}: no leak, in {len(twins):,} pairs of deals that differ in hidden cards"
        leaks.check_sampling(checked, games, twins)
        yield f"{name}: sampling the unseen cards"
        if checked.planning:
            planning.check_planning(checked, games, twins)
            yield f"{name}: the planning kernels"
        if checked != checked.table_rules:
            planning.check_table_moves(checked, games)
            yield f"{name}: forward moves, replayed on the table"
        planning.check_solver(checked, games)
        yield f"{name}: the solver's proofs, against a search of every move"
        for version in kit_for(checked).features:
            features.check_features(checked, version, games)
            yield f"{name}: version {version.version} of the features"
