"""A stand-in for a server with OpenAI's chat API, on this machine alone."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def first_legal(request):
    """Plays the first legal move, as a model might say it."""
    moves = request["messages"][-1]["content"].rpartition("Legal moves: ")[2]
    return f"Let me see.\nMove: **{moves.split(', ')[0].lower()}**"


class ChatServer(ThreadingHTTPServer):
    """`answer(request)` gives a reply's text, or a status and a body."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer, self.usage = first_legal, {"prompt_tokens": 7, "completion_tokens": 3}
        self.paid, self.keys = [], set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def agent(self, label="llm", **options):
        options = {"model": "tiny", "url": self.url, "retries": 0} | options
        return f"{label}=chat:" + ",".join(f"{name}={value}" for name, value in options.items())

    def handle_error(self, request, address):
        pass  # a client that was killed


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.keys.add(self.headers["Authorization"])
        answer = self.server.answer(request)
        if not isinstance(answer, tuple):
            self.server.paid.append(request)
            choice = {"index": 0, "message": {"role": "assistant", "content": answer}}
            body = {"id": "0", "model": request["model"], "created": 0, "usage": self.server.usage}
            answer = 200, json.dumps(body | {"choices": [choice | {"finish_reason": "stop"}]})
        self.send_response(answer[0])
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(answer[1].encode())

    def log_message(self, *arguments):
        pass
