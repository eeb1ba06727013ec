"""The page, and the requests that it makes."""

import bisect
import functools
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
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
from solitaire_agents.web.link import Link, Name, Text, replay
from solitaire_agents.web.menu import Menu
from solitaire_agents.web.refusals import refusal
from solitaire_agents.web.view import view_of
from solitaire_envs import parse_deal
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.render.page import ASSETS
from solitaire_envs.text.replies import read_typed

_TYPES = {".html": "html", ".css": "css", ".js": "javascript"}


class Attempt(msgspec.Struct, forbid_unknown_fields=True):
    """A gesture that the page found no legal move for."""

    table: Link | Name
    """A sitting, or the game of a baseline."""
    source: Spot
    target: Spot | None = None


class Typed(msgspec.Struct, forbid_unknown_fields=True):
    """A move in a person's own spelling."""

    table: Link | Name
    text: Text


class _Requests:
    def __init__(self, menu: Menu, baselines: Baselines) -> None:
        self._menu, self._baselines = menu, baselines
        self._advisers, self._answers = Advisers(menu), AnswerQueue()

    def _replay(self, link: Link) -> Knowledge:
        game = self._menu.game(link)
        deal = parse_deal(link.deal, game) if link.deal else None
        if deal is not None:
            self._baselines.allow_free_play(game, deal)
        return replay(game, link)

    async def setup(self, request: Request) -> Response:
        menu, baseline = self._menu, self._baselines.recorded
        games = {"games": list(menu.ids), "titles": menu.titles()}
        return _json(games | {"opening": menu.opening, "baseline": baseline})

    def view(self, link: Link) -> dict[str, Any]:
        link, menu = link.dealt(), self._menu
        known = self._replay(link)
        tidied = replace(link, options=menu.changes(link.game, known.game), moves=known.moves)
        view = view_of(known, menu.reward(link.game))
        return view | menu.menus(link.game, known.game) | {"sitting": tidied}

    def open(self, link: Link) -> dict[str, Any]:
        """As `view`, but a link that was cut off or mistyped opens at its last good move."""
        link = link.dealt()

        def fault(count: int) -> str:
            try:
                self._replay(replace(link, moves=link.moves[:count]))
            except ValueError as error:
                return str(error)
            return ""

        if not fault(len(link.moves)) or fault(0):
            return self.view(link)
        bad = bisect.bisect(range(len(link.moves)), False, key=lambda count: bool(fault(count)))
        notice = f"The link's move {bad} cannot be made, so the game stops before it: {fault(bad)}."
        return self.view(replace(link, moves=link.moves[: bad - 1])) | {"notice": notice}

    def _shown(self, table: Link | str) -> Knowledge | None:
        return self._baselines.replay(table) if isinstance(table, str) else self._replay(table)

    def refusal(self, attempt: Attempt) -> dict[str, str]:
        return {"reason": refusal(self._shown(attempt.table), attempt.source, attempt.target)}

    def read(self, typed: Typed) -> dict[str, tuple[str, ...]]:
        known = self._shown(typed.table)
        if known is None or known.is_over:
            raise ValueError("The game is over.")
        return {"line": read_typed(known, typed.text)}

    def position(self, link: Link) -> dict[str, str]:
        return {"text": self._replay(link).position_text()}

    async def ask(self, request: Request) -> Response:
        question = await read_body(request, Question)
        link = question.sitting
        known = await run_in_threadpool(self._replay, link)
        if known.is_over:
            raise ValueError("the game is over")
        agent = "" if question.kind == "solve" else question.agent
        if question.kind != "solve":
            await run_in_threadpool(self._menu.agent_spec, agent, known.game)
        game = question.tab, known.game, link.deal, link.position
        work = functools.partial(self._advisers.answer, question, known)
        lines = self._answers.lines(agent, game, work)
        return StreamingResponse(lines, media_type="application/x-ndjson")


class _Files(StaticFiles):
    def file_response(self, full_path: Any, *args: Any, **kwargs: Any) -> Response:
        """Types are pinned, since some systems call a script plain text, and it then won't run."""
        response = super().file_response(full_path, *args, **kwargs)
        kind = _TYPES.get(Path(full_path).suffix, "plain")
        response.headers["content-type"] = f"text/{kind}; charset=utf-8"
        return response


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
        _post("open", Link, requests.open),
        _post("refusal", Attempt, requests.refusal),
        _post("read", Typed, requests.read),
        _post("position", Link, requests.position),
        _post("baseline/about", Turn, baselines.about),
        _post("baseline", Turn, baselines.take),
        Mount("/table", _Files(directory=ASSETS)),
        Mount("/", _Files(directory=Path(__file__).with_name("page"), html=True)),
    ]
    failures = {
        ValueError: _failure(400, str),
        OSError: _failure(500, str),
        Exception: _failure(500, describe),
    }
    return Starlette(routes=routes, middleware=[Middleware(LocalOnly)], exception_handlers=failures)
