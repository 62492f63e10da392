"""The scripted model: a server that answers each turn with the next step of a script, then with "done"."""

from __future__ import annotations

import json
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterable
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from crosshook.rig.protocols import BY_PATH_ENDING, Wire, server_sent
from crosshook.rig.script import Reply, Request, Say, Step

Aside = Callable[[Request], Reply | None]


class Model(ThreadingTCPServer):
    """Serves on `listener`, which may belong to another network namespace, while used as a context manager.

    `aside` may answer a request itself (a summary, say), which leaves the script where it is.
    A call whose result holds the words `try_again` is repeated.
    """

    daemon_threads = True

    def __init__(
        self, listener: socket.socket, steps: Iterable[Step], aside: Aside | None = None, try_again: str | None = None
    ) -> None:
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.steps = deque(steps)
        self.requests: list[Request] = []
        self.replies: list[Reply] = []
        self._aside, self._try_again = aside, try_again
        self._lock = threading.Lock()

    def __enter__(self) -> Model:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, request: Request) -> Wire | None:
        route = request.path.split("?")[0].lower()
        protocol = next((found for ending, found in BY_PATH_ENDING.items() if route.endswith(ending)), None)
        with self._lock:
            self.requests.append(request)
            number = len(self.requests)
        if protocol is None:
            return None
        reply = self._next_reply(request)
        self.replies.append(reply)
        stream = bool(request.body.get("stream")) or "stream" in route
        return protocol(reply, number, request.body.get("model", "scripted"), stream)

    def _next_reply(self, request: Request) -> Reply:
        if self._try_again and request.is_turn and self._try_again in str(request.body["messages"][-1]):
            return next(reply for reply in reversed(self.replies) if not isinstance(reply, Say))
        if self._aside and (reply := self._aside(request)):
            return reply
        with self._lock:  # A step runs unlocked: it may wait for a subagent's request.
            step = self.steps.popleft() if self.steps and request.is_turn else Say()
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        answer = self.server.answer(Request(self.path, self._body()))
        data = (server_sent(answer) if isinstance(answer, list) else json.dumps(answer or {})).encode()
        try:
            self.send_response(404 if answer is None else 200)
            self.send_header("content-type", "text/event-stream" if isinstance(answer, list) else "application/json")
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # The agent has left, as it may while a title is still being asked for.

    do_GET = do_POST

    def _body(self) -> dict[str, Any]:
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("content-length") or 0)))
        except (ValueError, ConnectionError):
            return {}
        return body if isinstance(body, dict) else {}

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are recorded, not printed."""
