"""The page, and the requests that it makes."""

import functools
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from solitaire_agents.support.blame import describe
from solitaire_agents.web.advice import Advisers, Question
from solitaire_agents.web.answers import AnswerQueue
from solitaire_agents.web.baseline import Baselines, Turn
from solitaire_agents.web.gestures import Spot
from solitaire_agents.web.guard import Body, LocalOnly, read_body
from solitaire_agents.web.link import Link, Name, Replay, replay
from solitaire_agents.web.menu import Menu
from solitaire_agents.web.view import refusal, view_of
from solitaire_envs.render.page import ASSETS


class Attempt(msgspec.Struct, forbid_unknown_fields=True):
    """A gesture that the page found no legal move for."""

    table: Link | Name
    """A sitting, or the game of a baseline."""
    source: Spot
    target: Spot | None = None


class _Requests:
    def __init__(self, menu: Menu, baselines: Baselines) -> None:
        self._menu, self._baselines = menu, baselines
        self._advisers, self._answers = Advisers(menu), AnswerQueue()

    def _table(self, sitting: Link) -> Replay:
        return replay(self._menu.game(sitting), sitting)

    async def setup(self, request: Request) -> Response:
        return _json({"games": list(self._menu.ids), "opening": self._menu.opening})

    def view(self, sitting: Link) -> dict[str, Any]:
        sitting = sitting.dealt()
        table = self._table(sitting)
        options = self._menu.changes(sitting.game, table.game)
        tidied = msgspec.structs.replace(sitting, options=options, moves=table.moves)
        return view_of(table) | self._menu.menus(sitting.game, table.game) | {"sitting": tidied}

    def refusal(self, attempt: Attempt) -> dict[str, str]:
        named = attempt.table
        table = self._baselines.table(named) if isinstance(named, str) else self._table(named)
        return {"reason": refusal(table, attempt.source, attempt.target)}

    def position(self, sitting: Link) -> dict[str, str]:
        game, state, _ = self._table(sitting)
        return {"text": str(game.board(game.observe(state)[0]))}

    async def ask(self, request: Request) -> Response:
        question = await read_body(request, Question)
        table = await run_in_threadpool(self._table, question.sitting)
        if table.is_over:
            raise ValueError("the game is over")
        if question.kind != "solve":
            await run_in_threadpool(self._menu.agent_spec, question.agent, table.game)
        work = functools.partial(self._advisers.answer, question, table)
        return StreamingResponse(self._answers.lines(work), media_type="application/x-ndjson")


def _json(content: Any) -> Response:
    return Response(msgspec.json.encode(content), media_type="application/json")


def _post(name: str, kind: type[Body], answer: Callable[[Body], Any]) -> Route:
    async def endpoint(request: Request) -> Response:
        return _json(await run_in_threadpool(answer, await read_body(request, kind)))

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def _failure(
    status: int, words: Callable[[Exception], str]
) -> Callable[[Request, Exception], Awaitable[Response]]:
    async def handler(request: Request, error: Exception) -> Response:
        return PlainTextResponse(words(error).encode(errors="replace"), status)

    return handler


def make_app(menu: Menu, baselines: Baselines) -> Starlette:
    requests = _Requests(menu, baselines)
    routes = [
        Route("/api/setup", requests.setup),
        Route("/api/ask", requests.ask, methods=["POST"]),
        _post("view", Link, requests.view),
        _post("refusal", Attempt, requests.refusal),
        _post("position", Link, requests.position),
        _post("baseline/about", Turn, baselines.about),
        _post("baseline", Turn, baselines.take),
        Mount("/table", StaticFiles(directory=ASSETS)),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
    ]
    failures = {
        ValueError: _failure(400, str),
        OSError: _failure(500, str),
        Exception: _failure(500, describe),
    }
    return Starlette(routes=routes, middleware=[Middleware(LocalOnly)], exception_handlers=failures)
