"""Servers on loopback that receive alerts."""

import email
import email.policy
import json
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Webhook(ThreadingHTTPServer):
    """Accepts JSON on any path, unless `statuses` has another status for it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.statuses = {}
        # It is called with each request's path, before the answer.
        self.before_answer = lambda path: None
        self._received = []

    def url(self, name="hook"):
        return f"json://127.0.0.1:{self.server_port}/{name}"

    def take(self, name=""):
        """Return the payloads that have arrived at the paths with this start, and forget them."""
        taken = [request for request in self._received if request[0].startswith(f"/{name}")]
        self._received = [request for request in self._received if request not in taken]
        return [payload for _, payload in taken]

    def text(self, name=""):
        """Return the title and body of the one message that has arrived, or "" if none has."""
        payloads = self.take(name)
        assert len(payloads) <= 1
        return "".join(f"{payload['title']}\n\n{payload['message']}" for payload in payloads)

    def handle_error(self, request, client_address):
        """Stay silent about a sender that has gone away."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.before_answer(self.path)
        status = self.server.statuses.get(self.path.removeprefix("/"), 200)
        if status == 200:
            self.server._received.append((self.path, payload))
        self._answer(status)

    def do_GET(self):
        self._answer(200)

    def _answer(self, status):
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *arguments):
        pass


@contextmanager
def running_webhook():
    with Webhook() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def running_mail_server():
    """Yield the server's port, and the list to which it adds each email."""
    from aiosmtpd.controller import Controller

    emails = []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            emails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    controller = Controller(Inbox(), hostname="127.0.0.1", port=port, server_hostname="localhost")
    controller.start()
    try:
        yield port, emails
    finally:
        controller.stop()
