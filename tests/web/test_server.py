"""What the server answers and refuses, without a browser."""

import json
import mimetypes
import re
import socket
import threading
from itertools import islice

import numpy as np
import pytest

pytest.importorskip("starlette")

import httpx
from starlette.testclient import TestClient

from solitaire_agents.web.answers import MOST_AT_ONCE
from solitaire_agents.web.opening import open_table
from solitaire_agents.web.server import listen
from solitaire_envs import card_name
from tests.agents.custom_agents import Seeded
from tests.support import GAMES, IDS, game_of
from tests.web.browsing import serving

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
    golf = {"game": "Golf-v0", "deal": "0"}
    assert 0.9 < sum(hint["share"] for hint in ask(client, "hint", "policy", golf)["hints"]) < 1.01
    best = ask(client, "hint", "search", golf)["hints"][0]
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
        ("ask", {"kind": "move", "agent": "mine:url=x", "sitting": KLONDIKE}, "unknown agent"),
        (
            "ask",
            {"kind": "move", "agent": "mine", "url": "x", "sitting": KLONDIKE},
            "unknown field",
        ),
        ("view", KLONDIKE | {"options": {"url": "x"}}, "unknown option"),
        ("view", {"game": "Golf-v0", "position": "x" * 20_001}, "20,000 characters"),
        ("view", KLONDIKE | {"moves": ["draw"] * 10_001}, "the limit for the moves is 10,000"),
    ],
    ids=range(13),
)
def test_bad_requests_get_their_cause(client, path, body, cause):
    reply = client.post(f"/api/{path}", json=body)
    assert 400 <= reply.status_code < 500
    assert cause in reply.text


def test_a_port_in_use_gets_one_line():
    with listen(0) as taken, pytest.raises(OSError, match="is in use: choose another"):
        listen(taken.getsockname()[1])


def test_scripts_keep_their_type_and_replies_are_not_delayed(client, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    for path in "/main.js", "/table/table.js":
        assert client.get(path).headers["content-type"].startswith("text/javascript")
    with (
        listen(0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as connection,
    ):
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_every_built_in_game_has_a_title(client):
    titles = client.get("/api/setup").json()["titles"]
    assert not [name for name in IDS if "-v0" in titles[name]]
    assert len(set(titles.values())) == len(titles)


def test_only_agents_that_can_play_are_offered():
    def for_golf(env, seed):
        if "Golf" not in str(env.unwrapped.game):
            raise ValueError("another game")
        return Seeded(env, seed)

    def agents(name, **options):
        return client.post("/api/view", json={"game": name, "options": options}).json()["agents"]

    client = TestClient(open_table("Golf-v0", agents={"mine": for_golf}), HERE)
    assert {"mine", "solver"} <= set(agents("Golf-v0", thoughtful=True))
    assert not {"mine", "solver"} & set(agents("Pyramid-v0"))


@pytest.mark.parametrize(
    ("name", "source", "target", "words"),
    [
        ("Klondike-v0", [7, 1], [8, 2], "3C goes onto 4D or 4H"),
        ("Klondike-v0", [7, 1], [0, 0], "No card goes back to the stock"),
        ("Klondike-v0", [7, 0], None, "A face-down card cannot be moved"),
        ("Pyramid-v0", [21, 0], [23, 0], "A pair must add up to 13"),
        ("Golf-v0", [0, 4], [1, 4], "never onto another column"),
    ],
    ids=range(5),
)
def test_a_refusal_gives_the_rule_and_no_notation(client, name, source, target, words):
    sitting = {"game": name, "deal": "0", "moves": ["AC>F"] if name == "Klondike-v0" else []}
    attempt = {"table": sitting, "source": source, "target": target}
    reason = client.post("/api/refusal", json=attempt).json()["reason"]
    assert words in reason
    assert ">" not in reason


def test_a_stuck_agent_costs_only_its_own_answers_and_a_paused_one_keeps_its_memory():
    carry_on, made = threading.Event(), []

    class Thoughtful(Seeded):
        def reset(self):
            made.append(self)

        def act(self, observation, mask):
            carry_on.wait()
            return np.flatnonzero(mask)[0]

    def question(agent, tab):
        sitting = {"game": "Golf-v0", "deal": "0"}
        return {"kind": "move", "agent": agent, "tab": tab, "sitting": sitting}

    with (
        serving(env_id="Golf-v0", agents={"slow": Thoughtful}) as address,
        httpx.Client(base_url=address, timeout=180, trust_env=False) as web,
    ):
        for tab in "aabcde":
            with web.stream("POST", "api/ask", json=question("slow", tab)) as reply:
                assert "progress" in next(reply.iter_lines())
        assert len(made) == MOST_AT_ONCE
        with web.stream("POST", "api/ask", json=question("random", "a")) as reply:
            assert any("answer" in line for line in islice(reply.iter_lines(), 240))
        carry_on.set()
        assert "answer" in web.post("api/ask", json=question("slow", "a")).text
        assert len(made) == MOST_AT_ONCE
