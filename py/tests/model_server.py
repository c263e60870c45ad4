"""A server on loopback that speaks the protocol of chat completions, with scripted answers."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Response(NamedTuple):
    status: int
    # Anything but text is sent as JSON.
    body: object
    headers: tuple = ()


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return Response(200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


def failure(status, message="It failed.", code=None, **headers):
    named_headers = tuple((name.replace("_", "-"), value) for name, value in headers.items())
    return Response(status, {"error": {"message": message, "code": code}}, named_headers)


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.endpoint = f"http://127.0.0.1:{self.server_port}/v1"
        # It gives the Response to a request's body, or None to stay silent until the server stops.
        self.respond = lambda body: completion("{}")
        self.bodies, self.headers, self.paths = [], [], []
        self.stopped = threading.Event()

    def script(self, *responses):
        """Give these responses in turn, and then the last one again."""
        self.respond = lambda body: responses[min(len(self.bodies), len(responses)) - 1]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.headers.append(dict(self.headers))
        self.server.paths.append(self.path)
        response = self.server.respond(body)
        if response is None:
            self.server.stopped.wait()
            return
        content = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        for name, value in (*response.headers, ("Content-Length", len(content))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def running_model_server():
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.stopped.set()
            server.shutdown()
