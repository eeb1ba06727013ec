"""Requests to a server with OpenAI's chat API."""

import os
import time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from solitaire_agents.agent import UnplayedError
from solitaire_envs.support.extras import require_extra
from solitaire_envs.text.replies import MOST_CHARACTERS

USUAL_KEY_VARIABLE = "OPENAI_API_KEY"
Messages = list[dict[str, str]]


class Reply(NamedTuple):
    text: str
    thinking: str
    """What the server sent as reasoning, apart from the text."""
    prompt_tokens: int
    reply_tokens: int
    seconds: float
    """Wall time, with any waits for the server."""
    is_cut_off: bool = False
    """Whether it stopped at a limit on tokens."""


class ChatServer:
    """Threads may share one. Its key stays in the environment and in the client."""

    def __init__(self, url: str, key_variable: str, retries: int, timeout: float) -> None:
        require_extra("llm")
        import openai

        parts = urlsplit(url)
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError(f"chat's url is stored, so it may hold no key: set {key_variable}")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"chat's url looks like http://127.0.0.1:8080/v1, not {url!r:.80}")
        self._settings = url, key_variable, retries, timeout
        key = os.environ.get(key_variable, "").strip()
        if not key and key_variable != USUAL_KEY_VARIABLE:  # not shown: it may be the key itself
            raise ValueError("key_variable must name an environment variable that holds a key")
        if not (key.isascii() and key.isprintable()):
            raise ValueError(f"{key_variable} holds characters that no key has")
        self._client = openai.OpenAI(
            base_url=url, api_key=key or "none", max_retries=retries, timeout=timeout
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return ChatServer, self._settings

    def ask(self, messages: Messages, request: dict[str, Any]) -> Reply:
        """The client retries rate limits and outages. What outlasts that is an UnplayedError."""
        import openai

        started, create = time.monotonic(), self._client.chat.completions.create
        try:
            answer = create(messages=messages, **request)  # type: ignore[arg-type]
            message, usage = answer.choices[0].message, answer.usage
            thinking = getattr(message, "reasoning_content", getattr(message, "reasoning", ""))
            return Reply(
                self._storable(_text_of(message.content)),
                self._storable(str(thinking or "")),
                int(usage.prompt_tokens or 0) if usage else 0,
                int(usage.completion_tokens or 0) if usage else 0,
                round(time.monotonic() - started, 3),
                answer.choices[0].finish_reason == "length",
            )
        except openai.OpenAIError as error:
            fault = self._storable(str(error))[:300].rstrip(".")
        except (AttributeError, LookupError, TypeError, ValueError):  # the client checks nothing
            fault = "its answer is not a chat completion"
        # Raised here, so that it carries no earlier error, whose text might hold the key.
        raise UnplayedError(f"the request to {self._settings[0]} failed: {fault}")

    def _storable(self, text: str) -> str:
        key = self._client.api_key
        text = text.replace(key, "[key]") if len(key) >= 8 else text  # a short one is a stand-in
        return text[: MOST_CHARACTERS + 1].encode(errors="replace").decode()


def _text_of(content: Any) -> str:
    """Some servers send a list of parts, as a request may hold."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content or ""
