"""A person as an entrant in a benchmark."""

import json
import subprocess

import pytest

pytest.importorskip("starlette")

from starlette.testclient import TestClient

from solitaire_agents import bench, compare
from solitaire_agents.benchmark.records import read_records
from solitaire_agents.support.folders import locked_folder
from solitaire_agents.web.opening import open_table
from tests.support import CLI, game_of, wait_for
from tests.web.browsing import after, link, pile, point, said, serving, tap, visit

GOLF = "Golf-v0"


@pytest.fixture
def folder(tmp_path):
    bench(GOLF, ["random"], 3, tmp_path / "results")
    return tmp_path / "results"


def serve(folder, player="me", **flags):
    return TestClient(open_table(record=folder, player=player, **flags), "http://127.0.0.1")


def turn(client, **fields):
    return client.post("/api/baseline", json={"game": GOLF, **fields})


def games_of(folder, player="me"):
    return [record for record in read_records(folder)[1] if record.agent == player]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_restart_gives_no_second_attempt(folder):
    assert turn(serve(folder), at=[0, 0], move="draw", then=["draw"]).json()["moves"] == 2
    assert turn(serve(folder)).json()["baseline"]["at"] == [0, 2]
    assert turn(serve(folder), at=[0, 0], move="draw").status_code == 400
    assert turn(serve(folder), at=[0, 2]).json()["status"] == "conceded"
    assert [record.moves for record in games_of(folder)] == [["draw", "draw"]]
    assert "me" in [a["agent"] for a in json.loads((folder / "summary.json").read_text())["agents"]]
    assert "| me " in compare(folder)


def test_nothing_changes_until_a_game_is_stored(folder, tmp_path):
    before = contents(folder)
    client = serve(folder, "mistyped", deals=500)
    assert "game 1 of 500" in turn(client).json()["standing"]
    assert contents(folder) == before
    turn(client, at=[0, 0], move="draw")
    assert contents(folder).items() > before.items()
    turn(serve(tmp_path / "new", env_id=GOLF))
    assert not (tmp_path / "new").exists()


def test_a_new_folder_remembers_its_game_and_deals_from_the_first_move(tmp_path):
    turn(serve(tmp_path, env_id=GOLF, deals=7), at=[0, 0], move="draw")
    view = turn(serve(tmp_path)).json()
    assert view["moves"] == 1
    assert "game 1 of 7" in view["standing"]


@pytest.mark.parametrize("name", ["Александра " * 9, "../a/b", "x" * 300], ids=range(3))
def test_any_name_works(folder, name):
    turn(serve(folder, name), at=[0, 0], move="draw")
    assert turn(serve(folder, name), at=[0, 1]).json()["status"] == "conceded"
    assert len(games_of(folder, name)) == 1


def test_games_that_end_while_bench_runs_are_stored_later(folder):
    client = serve(folder)
    with locked_folder(folder):
        assert "will be added" in turn(client, at=[0, 0]).json()["notice"]
        assert turn(client, at=[1, 0], move="draw").json()["moves"] == 1
        assert turn(client, at=[1, 1]).json()["status"] == "conceded"
        assert turn(client, at=[2, 0], move="draw").json()["baseline"]["at"] == [2, 1]
        assert games_of(folder) == []
    wait_for(lambda: len(games_of(folder)) == 2)
    assert [record.moves for record in games_of(folder)] == [[], ["draw"]]
    assert turn(client).json()["baseline"]["at"] == [2, 1]


def test_the_deal_under_way_is_refused_and_a_rehearsed_one_is_marked(folder):
    client, cards = serve(folder), game_of(GOLF).deal_text(0)
    for start in {"deal": "0"}, {"deal": cards}, {"deal": "0", "options": {"thoughtful": True}}:
        sitting = {"game": GOLF, **start}
        question = {"kind": "solve", "sitting": sitting}
        for route, body in ("view", sitting), ("open", sitting), ("ask", question):
            assert "as a baseline" in client.post(f"/api/{route}", json=body).text
    assert client.post("/api/view", json={"game": GOLF, "deal": "1"}).status_code == 200
    turn(client, at=[0, 0])
    turn(client, at=[1, 0], move="draw")
    turn(serve(folder), at=[1, 1])
    assert ["free play" in record.message for record in games_of(folder)] == [False, True]


@pytest.mark.slow
def test_a_second_server_for_one_person_is_refused(folder):
    client = serve(folder)
    command = [*CLI, "serve", "--port", "0", "--no-browser", "--record", folder, "--name", "me"]
    second = subprocess.run(command, capture_output=True, text=True, timeout=180)
    assert "another server is recording" in second.stderr
    assert turn(client).status_code == 200


@pytest.mark.slow
def test_the_page_opens_the_baseline_and_closes_with_a_summary(browser, folder):
    with serving(record=folder, player="me") as address, visit(browser, address, "phone") as page:
        page.on("dialog", lambda dialog: dialog.accept())
        for number in 1, 2, 3:
            page.locator("#standing", has_text=f"game {number} of 3").wait_for()
            assert not page.is_visible("#hint") and not page.is_visible("#undo")
            page.click("#give-up")
            page.locator("#banner", has_text="Given up").wait_for()
            if number < 3:
                tap(page, point(pile(page, "column 1").last))
                said(page, "The game is over.")
                page.click("#next-deal")
        said(page, "me won 0 of 3")
        page.reload()
        said(page, "me won 0 of 3")
        page.goto(address + link(GOLF, 2, ["draw"]))
        after(page, 1)
