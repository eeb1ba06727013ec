"""Listening, on this machine alone."""

import errno
import os
import socket

import uvicorn
from starlette.types import ASGIApp

from solitaire_agents.web.guard import ADDRESS


def listen(port: int) -> socket.socket:
    """A listening socket. Port 0 is any free one."""
    try:
        return socket.create_server((ADDRESS, port))
    except OSError as error:
        in_use = error.errno == errno.EADDRINUSE
        cause = "is in use" if in_use else f"cannot be used ({os.strerror(error.errno or 0)})"
        raise OSError(f"port {port} {cause}: choose another with --port") from None


def address_of(listener: socket.socket) -> str:
    return f"http://{ADDRESS}:{listener.getsockname()[1]}/"


def make_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)
