"""A chat agent in the report and at the table."""

import json

import pytest

from solitaire_agents import bench
from tests.agents.chat_server import ChatServer, first_legal
from tests.web.browsing import scrolls_sideways, visit

pytest.importorskip("openai")
MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running
        running.shutdown()


@pytest.mark.slow
@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_the_report_shows_a_transcript_as_text(browser, server, tmp_path, screen):
    server.answer = lambda request: MARKUP + ("\n" + first_legal(request)) * bool(server.paid)
    bench("Golf-v0", [server.agent()], 2, tmp_path)
    with visit(browser, (tmp_path / "report.html").as_uri(), screen) as page:
        transcript = page.locator(".transcript:visible")
        assert transcript.locator(".reply").all_inner_texts()[0] == MARKUP
        assert "Refused: the reply names no move" in transcript.inner_text()
        page.click("#next")
        second = page.locator(".moves button").nth(1).inner_text().lower()
        assert transcript.locator(".reply").inner_text().endswith(f"**{second}**")
        assert not page.locator("img").count() and not scrolls_sideways(page)


def test_the_table_asks_only_the_server_that_it_was_started_with(server):
    from starlette.testclient import TestClient

    from solitaire_agents.web.opening import open_table

    client = TestClient(open_table(agents=[server.agent()]), "http://127.0.0.1")

    def hint(agent):
        question = {"kind": "hint", "agent": agent, "sitting": {"game": "Golf-v0", "deal": "0"}}
        return client.post("/api/ask", json=question).text

    for agent in ("chat", server.agent(), server.agent().partition("=")[2]):
        assert "unknown agent" in hint(agent) or "length" in hint(agent)
    assert not server.paid
    answer = hint("llm")
    assert json.loads(answer.splitlines()[-1])["answer"]["text"].startswith("llm suggests")
    assert len(server.paid) == 1 and server.url not in answer + client.get("/api/setup").text
