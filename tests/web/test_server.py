"""What the server answers and refuses, without a browser."""

import json
import re

import pytest

pytest.importorskip("starlette")

from starlette.testclient import TestClient

from solitaire_agents import bench, compare
from solitaire_agents.web.opening import open_table
from solitaire_agents.web.server import listen
from solitaire_envs import card_name
from tests.support import GAMES, IDS, game_of

HERE = "http://127.0.0.1"
KLONDIKE = {"game": "Klondike-v0", "deal": "0"}


@pytest.fixture(scope="module")
def client():
    return TestClient(open_table(agents=["mine=tests.agents.custom_agents:first_legal"]), HERE)


def ask(client, kind, agent="", sitting=KLONDIKE):
    reply = client.post("/api/ask", json={"kind": kind, "agent": agent, "sitting": sitting})
    assert reply.status_code == 200, reply.text
    return json.loads(reply.text.splitlines()[-1])["answer"]


def test_every_id_is_on_offer(client):
    assert set(IDS) <= set(client.get("/api/setup").json()["games"])


@pytest.mark.parametrize("name", GAMES)
def test_unseen_cards_never_reach_the_browser(client, name):
    game, sitting = game_of(name), {"game": name, "deal": "0"}
    scene = game.scene(game.deal_state(0))
    shown = {card_name(c.face) for pile in scene.piles for c in pile.cards if c.face is not None}
    view = client.post("/api/view", json=sitting).json()
    sent = set(re.findall(r'"([A2-9TJQK][CDHS])[*-]*"', json.dumps(view)))
    assert sent == shown


def test_hints_give_probabilities_or_win_chances_and_the_solver_owns_up(client):
    assert sum(hint["share"] for hint in ask(client, "hint", "policy")["hints"]) > 0.9
    best = ask(client, "hint", "search")["hints"][0]
    assert best["interval"][0] <= best["share"] <= best["interval"][1]
    assert ask(client, "move", "mine")["hints"][0]["move"] == "AC>F"
    assert "hidden cards" in ask(client, "solve")["text"]


@pytest.mark.parametrize("headers", [{"Host": "example.test"}, {"Origin": "http://example.test"}])
def test_foreign_hosts_and_origins_are_refused(client, headers):
    assert client.get("/", headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("view", {"game": "mine:Golf-v0"}, "game"),
        ("view", KLONDIKE | {"options": {"deals": "deals.txt"}}, "deals"),
        ("view", KLONDIKE | {"deal": "deals.txt"}, "not a card"),
        ("view", KLONDIKE | {"moves": ["KS>F"]}, "KS>F is not legal"),
        ("view", KLONDIKE | {"moves": 5}, "malformed"),
        ("view", KLONDIKE | {"position": "x" * 300_000}, "larger than"),
        ("ask", {"kind": "move", "agent": "mine.py:act", "sitting": KLONDIKE}, "agent"),
        ("ask", {"kind": "move", "agent": "search:rollouts=9", "sitting": KLONDIKE}, "agent"),
    ],
    ids=range(8),
)
def test_bad_requests_get_their_cause(client, path, body, cause):
    reply = client.post(f"/api/{path}", json=body)
    assert 400 <= reply.status_code < 500
    assert cause in reply.text


def test_a_port_in_use_gets_one_line():
    with listen(0) as taken, pytest.raises(OSError, match="is in use: choose another"):
        listen(taken.getsockname()[1])


def test_a_person_joins_a_benchmark_with_one_attempt_a_deal(tmp_path):
    def turn(**fields):
        restarted = TestClient(open_table(record=tmp_path, player="me"), HERE)
        return restarted.post("/api/baseline", json={"game": "Golf-v0", **fields})

    bench("Golf-v0", ["random"], 2, tmp_path)
    assert turn(at=[0, 0], move="draw").json()["moves"] == 1
    assert turn().json()["baseline"]["at"] == [0, 1]
    assert turn(at=[0, 0], move="draw").status_code == 400
    assert turn(at=[0, 1]).json()["status"] == "conceded"
    assert turn(at=[1, 0]).json()["more"] is False
    assert "| me " in compare(tmp_path)
