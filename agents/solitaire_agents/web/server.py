"""Listening, on this machine alone."""

import errno
import logging
import os
import socket
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from solitaire_agents.web.guard import ADDRESS


def listen(port: int) -> socket.socket:
    """A listening socket. Port 0 is any free one."""
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        in_use = error.errno == errno.EADDRINUSE
        cause = "is in use" if in_use else f"cannot be used ({os.strerror(error.errno or 0)})"
        raise OSError(f"port {port} {cause}: choose another with --port") from None
    # Connections inherit it. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    return f"http://{ADDRESS}:{listener.getsockname()[1]}/"


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        logging.getLogger("uvicorn.error").disabled = True  # requests that Ctrl-C cuts off
        super().handle_exit(sig, frame)


def make_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    return _Server(config)
