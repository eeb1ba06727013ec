"""What is made from a benchmark's results: tables, analyses and datasets."""

import csv

import pytest

from solitaire_agents import analyse_game, analyse_position, bench, compare, solve_position
from tests.support import game_of

LABEL = r"=a_b | 50% <i> \input{x} $y$"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    bench("Golf-v0", {"random": "random", LABEL: "heuristic"}, 30, folder / "golf")
    bench("Pyramid-v0", ["random"], 30, folder / "pyramid")
    bench("Pyramid-v0", ["random"], [3, 4], folder / "listed", options={"passes": 1})
    return folder


def test_labels_stay_text_in_every_format(results):
    folders = [results / "golf", results / "pyramid"]
    assert r"\|" in compare(folders) and "<i>" not in compare(folders).replace(r"\<", "")
    latex = compare(folders, "latex")
    assert r"\toprule" in latex and r"50\%" in latex and r"\input" not in latex
    cells = [cell for row in csv.reader(compare(folders, "csv").splitlines()) for cell in row]
    assert f"'{LABEL}" in cells


def test_other_deals_and_rules_are_marked(results):
    table = compare([results / "pyramid", results / "listed"])
    assert "Pyramid-v0 (passes=1)" in table.replace("\\", "")
    assert "deals 0–29" in table and "2 listed deals" in table


@pytest.mark.parametrize(
    ("suffix", "start"), [("pdf", b"%PDF"), ("svg", b"<?xm"), ("png", b"\x89PNG")]
)
def test_figures(results, tmp_path, suffix, start):
    compare([results / "golf", results / "pyramid"], figure=tmp_path / f"a.{suffix}")
    assert (tmp_path / f"a.{suffix}").read_bytes().startswith(start)


def test_analysis_finds_the_move_that_lost(results):
    game = game_of("Golf-v0")
    analyses = (analyse_game(results / "golf", "random", deal) for deal in range(30))
    analysis = next(each for each in analyses if each.last_winnable)
    assert "hindsight" in str(analysis)

    def verdict(moves):
        state = game.deal_state(analysis.deal)
        for move in moves:
            game.kernels.play(state, game.action_id(move))
        return solve_position(game, state).verdict

    before = analysis.moves[: analysis.last_winnable]
    assert verdict(analysis.moves[: analysis.last_winnable + 1]) == "unwinnable"
    assert {verdict([*before, move]) for move in analysis.saving_moves} == {"winnable"}
    assert "could not decide" in str(analyse_game(results / "golf", "random", analysis.deal, 1))


def test_a_positions_moves_are_ranked_by_their_fair_chance():
    """After 4C, the 8H frees the 9D whenever it comes. After a draw, the 5S must come first."""
    empty = "\n".join(f"{column}:" for column in range(2, 8))
    placed = ["4C", "9D", "3H", "8H", "5S"]
    waste = " ".join(r + s for r in "A23456789TJQK" for s in "CDHS" if r + s not in placed)
    text = f"1: 9D 4C\n{empty}\nwaste: {waste} 3H\nstock: ?? ??"
    best, worst = analyse_position(game_of("Golf-v0"), text, 400)
    assert (best.move, best.win_rate.value) == ("4C>W", 1)
    assert (worst.move, worst.win_rate.value) == ("draw", pytest.approx(0.5, abs=0.08))
