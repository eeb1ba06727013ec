"""A folder's files, and `compare`, tell of everyone who has played in it."""

import csv
import errno
import json
import shutil
import statistics

import pytest

from solitaire_agents import bench, compare
from solitaire_agents.benchmark import tables
from solitaire_agents.benchmark.scorecard import Scorecard
from solitaire_agents.benchmark.statistics import wilson
from solitaire_agents.network.archive import read_archive
from solitaire_agents.support.folders import locked_folder
from solitaire_envs import deal_text, write_deals
from tests.agents.custom_agents import first_legal, wanders
from tests.agents.test_bench import games
from tests.support import ROOT

ENV, VEGAS = "KlondikeForwardDrawOne-v0", "KlondikeForwardVegas-v0"
RELEASED = ROOT / "tests/released"


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text())


def compared(folders, **options):
    return list(csv.DictReader(compare(folders, "csv", **options).splitlines()))


def test_the_files_cover_everyone_and_the_call_its_own(tmp_path):
    bench("Golf-v0", ["random"], 5, tmp_path)
    summary = bench("Golf-v0", [first_legal], 2, tmp_path)
    assert ([each.agent for each in summary.agents], summary.deals) == (["first_legal"], 2)
    stored = summary_in(tmp_path)
    assert {a["agent"]: a["games"] for a in stored["agents"]} == {"random": 5, "first_legal": 2}
    assert (tmp_path / "pairs.csv").exists() and stored["pairs"][0]["deals"] == 2


def test_a_person_is_paired_on_the_deals_that_they_played(tmp_path):
    bench(ENV, ["heuristic"], 12, tmp_path)
    won = [record.result == "won" for record in games(tmp_path)]
    card = Scorecard(tmp_path, "me", ENV, {})
    card.add([card.record(number, []) for number in range(3)])
    bench(ENV, ["heuristic"], 12, tmp_path)
    stored = summary_in(tmp_path)
    (pair,), person = stored["pairs"], stored["agents"][1]
    assert (person["agent"], person["games"], person["is_person"]) == ("me", 3, True)
    assert (pair["deals"], pair["only_first_won"]) == (3, sum(won[:3]))
    assert "me (first 3 deals)" in (tmp_path / "report.html").read_text("utf-8")
    rates = {(row["agent"], row["deals"]): float(row["win_rate"]) for row in compared(tmp_path)}
    whole, part = sum(won) / 12, sum(won[:3]) / 3
    assert rates == {("heuristic", "12"): whole, ("heuristic", "3"): part, ("me", "3"): 0}
    with pytest.raises(ValueError, match="is a person"):
        bench(ENV, {"me": "random"}, 12, tmp_path)


def test_the_objective_leads_with_an_interval_and_a_paired_difference(tmp_path):
    summary = bench(VEGAS, ["heuristic", "random"], 10, tmp_path)
    dollars = [5 * sum(m.endswith(">F") for m in r.moves) - 52 for r in games(tmp_path)[:10]]
    others = [record.scores["vegas"] for record in games(tmp_path)[10:]]
    gaps = [one - two for one, two in zip(dollars, others, strict=True)]
    for result, values in ((summary.agents[0], dollars), (summary.pairs[0], gaps)):
        mean, margin = statistics.mean(values), 2.2621571628 * statistics.stdev(values) / 10**0.5
        assert result.scores["vegas"] == pytest.approx((mean, mean - margin, mean + margin))
    assert [table.header[1] for table in tables.text_tables(summary)[:2]] == ["Vegas score"] * 2
    page, shown = (tmp_path / "report.html").read_text("utf-8"), f"{statistics.mean(dollars):+.2f}"
    assert page.index("Mean vegas score") < page.index("Games won")
    assert shown in compare(tmp_path, figure=tmp_path / "a.svg")
    assert shown not in compare(tmp_path, metric="win")
    standard = summary.agents[0].scores["standard"].value
    assert float(compared(tmp_path, metric="standard")[0]["standard"]) == pytest.approx(standard)
    with pytest.raises(ValueError, match="no score 'money'"):
        compare(tmp_path, metric="money")


def test_compare_marks_failures_and_follows_a_groups_members(tmp_path):
    bench(ENV, {"g": ["random", "heuristic"], "broken": wanders}, 6, tmp_path)
    alone = bench(ENV, {"g": ["random"]}, 6, tmp_path).agents[0]
    group, broken = compared(tmp_path)
    assert (group["seeds"], float(group["win_rate"])) == ("1", alone.win_rate.value)
    assert broken["failed"] == "6"
    assert "6 failed" in compare(tmp_path) and "6 failed" in compare(tmp_path, "latex")


def test_compare_gives_the_best_checkpoint_and_passes_over_what_has_no_result(tmp_path):
    run = shutil.copytree(RELEASED / "0.1.0/ppo-run", tmp_path / "run")
    shutil.copytree(run, tmp_path / "early", ignore=shutil.ignore_patterns("*.npz"))
    Scorecard(tmp_path / "empty", "me", ENV, {}).create()
    with pytest.warns(UserWarning, match="passed over") as said:
        (row,) = compared(sorted(tmp_path.iterdir()))
    assert ["early" in str(said[0].message), "empty" in str(said[1].message)] == [True, True]
    best = read_archive(run / "best.npz").description["validation_win_rate"]
    assert float(row["win_rate"]) == pytest.approx(best)


def test_no_share_is_rounded_to_none_or_all():
    assert tables.percents(*wilson(10_000, 10_000), digits=1) == ["100.00", "99.96", "100.00"]
    assert tables.percents(*wilson(5, 10), digits=1) == ["50.0", "23.7", "76.3"]


def test_a_run_that_knows_the_deals_gets_a_warning(tmp_path):
    run = shutil.copytree(RELEASED / "0.1.0/ppo-run", tmp_path / "run")
    config = json.loads((run / "config.json").read_text()) | {"deals": "deals.txt"}
    (run / "config.json").write_text(json.dumps(config))
    write_deals(run / "deals.txt", [1, deal_text(2), 7])
    with pytest.warns(UserWarning, match="on 2 of these 4 deals"):
        bench(config["env_id"], [run / "best.npz"], 4)


def test_a_folder_is_locked_even_where_the_file_system_has_no_locks(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    with locked_folder(tmp_path), pytest.raises(ValueError, match="another process"):
        bench("Golf-v0", ["random"], 1, tmp_path)
    assert bench("Golf-v0", ["random"], 1, tmp_path).agents[0].games == 1


def test_deals_that_a_run_or_its_start_learned_from_get_a_warning(tmp_path):
    first = ROOT / "tests/released/0.1.0/mlp-run"  # it trained on deals 7 and 8
    second = shutil.copytree(first, tmp_path / "second")
    config = json.loads((second / "config.json").read_text()) | {"deals": None}
    config["run_id"], config["settings"]["init"] = "second", str(first)
    (second / "config.json").write_text(json.dumps(config))
    for run in (first, first / "best.npz", second):
        with pytest.warns(UserWarning, match="trained or validated on 2 of these 3 deals"):
            bench("Crossword-v0", [run], [6, 7, 2**31])
