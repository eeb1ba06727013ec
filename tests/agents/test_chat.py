"""The chat agent against a stand-in server: its games, its costs, and the server's faults."""

import json
import subprocess
import threading

import pytest

from solitaire_agents import agent_names, bench, export_chats, make_agent, suite
from solitaire_agents.benchmark.records import read_records
from solitaire_agents.planning.adviser import Adviser
from solitaire_agents.viewing.games import live
from solitaire_envs import as_text
from solitaire_envs.game.knowledge import Knowledge
from tests.agents.chat_server import ChatServer, first_legal
from tests.support import CLI, make, wait_for

pytest.importorskip("openai")
GOLF = "Solitaire/Golf-v0"
KEY = "sk-a-secret-of-some-length"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ChatServer() as running:
        yield running
        running.shutdown()


def first(observation, mask):
    return int(mask.argmax())


def games(folder, label="llm"):
    records = [record for record in read_records(folder)[1] if record.agent == label]
    return sorted(records, key=lambda record: record.number)


def test_its_games_tokens_and_transcripts_are_recorded(server, tmp_path):
    summary = bench(GOLF, [server.agent(temperature=0.5), first], 3, tmp_path)
    chats, plain = games(tmp_path), games(tmp_path, "first")
    assert [game.moves for game in chats] == [game.moves for game in plain]
    requests = sum(len(game.moves) for game in plain)
    usage = summary.agents[0].usage
    assert len(server.paid) == usage["requests"] == requests
    assert (usage["prompt_tokens"], usage["reply_tokens"]) == (7 * requests, 3 * requests)
    assert usage["wall_seconds"] > 0 and summary.agents[1].usage == {}
    assert f">{7 * requests / 3:,.0f}<" in (tmp_path / "report.html").read_text("utf-8")
    opening = as_text(make("Golf-v0")).reset(options={"deal": 0})[0]
    assert server.paid[0]["messages"] == [{"role": "user", "content": opening}]
    assert (server.paid[0]["temperature"], chats[0].transcript[0]["prompt"]) == (0.5, opening)
    assert server.keys == {f"Bearer {KEY}"} and not (tmp_path / "replies").exists()
    bench(GOLF, [server.agent(temperature=0.5)], 3, tmp_path)
    assert len(server.paid) == requests
    with pytest.raises(ValueError, match="has changed"):
        bench(GOLF, [server.agent(temperature=0.6)], 3, tmp_path)


def test_games_are_played_at_once(server):
    everyone, openings = threading.Barrier(4, timeout=60), set()

    def answer(request):
        if request["seed"] not in openings:
            openings.add(request["seed"])
            everyone.wait()
        return first_legal(request)

    server.answer = answer
    agent = make_agent("chat", make("Golf-v0"), model="tiny", url=server.url)
    summary = bench(GOLF, {"llm": agent, "first": first}, 4, concurrency=4)
    assert summary.agents[0].mean_scores == summary.agents[1].mean_scores


def test_a_users_agents_are_played_at_once_unless_they_are_one_object():
    everyone = threading.Barrier(3, timeout=60)

    class Waiting:
        act = staticmethod(first)

        def reset(self):
            everyone.wait()

    assert bench(GOLF, [Waiting], 3, concurrency=3).agents[0].failed == 0
    with pytest.raises(ValueError, match="is one object"):
        bench(GOLF, [Waiting()], 3, concurrency=3)


def test_rate_limits_are_retried(server):
    faults = [(429, "{}"), (503, "{}"), (429, "{}")]
    server.answer = lambda request: faults.pop() if faults else first_legal(request)
    summary = bench(GOLF, [server.agent(retries=3)], 1)
    assert (summary.agents[0].results, summary.unplayed) == ({"lost": 1}, {})


@pytest.mark.parametrize(
    "fault",
    [(429, "{}"), (401, json.dumps({"error": f"bad key {KEY}"})), (200, "<html>"), (200, "{}")],
)
def test_a_stopped_game_is_unplayed_and_carries_on_unpaid(server, tmp_path, fault):
    server.answer = lambda request: first_legal(request) if len(server.paid) < 50 else fault
    with pytest.warns(UserWarning, match="unplayed") as warned:
        stopped = bench(GOLF, [server.agent(), first], 3, tmp_path)
    assert 0 < stopped.agents[0].games < 3 and stopped.agents[0].failed == 0
    stored = "".join(path.read_text("utf-8") for path in tmp_path.rglob("*.*"))
    assert KEY not in f"{stored} {stopped} {warned[0].message}"
    server.answer = first_legal
    summary = bench(GOLF, [server.agent(), first], 3, tmp_path)
    moves = sum(len(game.moves) for game in games(tmp_path, "first"))
    assert len(server.paid) == summary.agents[0].usage["requests"] == moves


def test_a_killed_run_pays_for_no_stored_reply_again(server, tmp_path):
    killed = threading.Event()

    def answer(request):
        if len(server.paid) < 10 or killed.is_set():
            return first_legal(request)
        waiting.append(request)
        killed.wait(180)
        return 500, "{}"

    server.answer, waiting = answer, []
    command = [*CLI, "bench", "--env", GOLF, "--agent", server.agent(), "--deals", "1"]
    with subprocess.Popen([*command, "--out", tmp_path]) as process:
        wait_for(lambda: waiting)
        process.kill()
    killed.set()
    bench(GOLF, [server.agent()], 1, tmp_path)
    assert len(server.paid) == len(games(tmp_path)[0].moves)


def test_a_token_budget_stops_the_run(server, tmp_path):
    with pytest.warns(UserWarning, match="token budget is spent"):
        summary = bench(GOLF, [server.agent(), server.agent("b")], 2, tmp_path, token_budget=95)
    assert (len(server.paid), summary.agents, list(summary.unplayed)) == (10, [], ["llm", "b"])
    server.usage = None
    with pytest.warns(UserWarning, match="counts no tokens"):
        bench(GOLF, [server.agent()], 2, tmp_path, token_budget=95)
    assert len(server.paid) == 11


def test_refused_replies_are_explained_and_then_lose_the_game(server, tmp_path):
    replies = [None, "no idea", "KS>W", "hmm", "draw", "KS>W"]
    server.answer = lambda request: replies.pop()
    bench(GOLF, [server.agent(tries=4, history=1)], 1, tmp_path)
    (game,) = games(tmp_path)
    assert (game.result, game.moves, game.illegal_moves) == ("illegal", ["draw"], 5)
    assert "KS>W is not legal" in server.paid[1]["messages"][-1]["content"]
    earlier = server.paid[2]["messages"]
    assert [message["content"] for message in earlier][1::2] == ["draw"] and len(earlier) == 3


def test_watching_and_hints_say_why_it_gave_up(server):
    server.answer, name = lambda request: "no idea", server.agent(tries=1).partition("=")[2]
    showing, env = live(GOLF, {}, name, 0, 0), make("Golf-v0")
    list(showing.scenes())
    adviser = Adviser("chat", make_agent(name, env), 0)
    game = env.unwrapped.game
    for text in (showing.outcome(), adviser.move(Knowledge(game, game.deal_state(0))).text):
        assert "refused; at last, the reply names no move" in text


def test_a_reply_may_come_in_parts(server):
    parts = [{"type": "thinking"}, {"type": "text", "text": "dr"}, {"type": "text", "text": "aw"}]
    server.answer, env = lambda request: parts, make("Golf-v0")
    agent = make_agent(server.agent().partition("=")[2], env)
    assert agent.act(env.reset()[0], env.unwrapped.action_masks()) == env.unwrapped.action_id(
        "draw"
    )


def test_a_reply_that_is_cut_off_counts_only_if_it_had_marked_its_answer(server):
    replies, requests = ["Move: draw\nIt gives", "One way is to draw. Another"], []

    def cut_off(request):
        requests.append(request)
        choice = {"message": {"content": replies.pop()}, "finish_reason": "length"}
        return 200, json.dumps({"choices": [choice]})

    server.answer, env = cut_off, make("Golf-v0")
    agent = make_agent(server.agent(reasoning_effort="none").partition("=")[2], env)
    observation, info = env.reset(seed=0)
    assert env.unwrapped.action_name(agent.act(observation, info["action_mask"])) == "draw"
    assert "ran out of tokens" in requests[1]["messages"][-1]["content"]
    assert requests[0]["reasoning_effort"] == "none"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "m"}, "needs a model and a url"),
        ({"url": "http://127.0.0.1:1/v1"}, "needs a model and a url"),
        ({"model": "m", "url": "127.0.0.1:1"}, "looks like"),
        ({"model": "m", "url": "http://me:secret@127.0.0.1:1/v1"}, "no key"),
        ({"model": "m", "url": "http://127.0.0.1:1/v1", "tries": 0}, "tries"),
        ({"model": "m", "url": "http://127.0.0.1:1/v1", "timeout": 0}, "timeout"),
        ({"model": "m", "url": "http://127.0.0.1:1/v1", "key_variable": "UNSET"}, "must name"),
        ({"model": "m", "url": "http://127.0.0.1:1/v1", "api_key": "x"}, "unknown chat option"),
    ],
)
def test_bad_options(options, cause, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    with pytest.raises(ValueError, match=cause):
        make_agent("chat", make("Golf-v0"), **options)
    assert "chat" not in agent_names(make("Golf-v0"))


def test_options_that_cannot_be_honoured_are_refused(server):
    for agent, options, cause in [
        (server.agent(), {"time_limit": 5}, "slow server"),
        ("random", {"token_budget": 5}, "there is none"),
        ("random", {"concurrency": 2, "jobs": 2}, "does not go with"),
        ("random", {"concurrency": 0}, "concurrency"),
    ]:
        with pytest.raises(ValueError, match=cause):
            bench(GOLF, [agent], 1, **options)


def test_exported_chats_play_their_games_again(tmp_path):
    bench(GOLF, ["heuristic"], [2**31, 2**31 + 1], tmp_path / "games")
    assert export_chats(tmp_path / "games", None, tmp_path / "whole.jsonl") == 2
    env = as_text(make("Golf-v0"))
    for chat in map(json.loads, (tmp_path / "whole.jsonl").read_text().splitlines()):
        text, over = env.reset(options={"deal": int(chat["deal"])})[0], False
        for asked, replied in zip(chat["messages"][::2], chat["messages"][1::2], strict=True):
            assert (asked, replied["role"]) == ({"role": "user", "content": text}, "assistant")
            text, _, over, *_ = env.step(replied["content"])
        assert over
    moves = sum(len(game.moves) for game in games(tmp_path / "games", "heuristic"))
    assert export_chats(tmp_path / "games", None, tmp_path / "moves.jsonl", turns=1) == moves
    with pytest.raises(ValueError, match="exists already"):
        export_chats(tmp_path / "games", None, tmp_path / "moves.jsonl")


def test_the_suite_shares_one_budget_and_stops(server):
    server.answer = lambda request: "no idea"
    with pytest.warns(UserWarning, match="token budget is spent"):
        result = suite([server.agent(tries=1)], 1, token_budget=20)
    assert (len(server.paid), result.agents, list(result.unplayed)) == (2, [], ["llm"])
