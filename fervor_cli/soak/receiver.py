"""The soak run's webhook, which takes every post."""

import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec


class Post(msgspec.Struct):
    """An alert or a spike, or a digest of `alerts`."""

    alert_id: str = ""
    alerts: list["Post"] = []


class Receiver(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.posted: Counter[str] = Counter()  # by alert_id
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *arguments: object) -> None:
        """Workers are killed in mid-post."""


class Handler(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        post = msgspec.json.decode(self.rfile.read(int(self.headers["Content-Length"])), type=Post)
        self.server.posted.update(alert.alert_id for alert in post.alerts or [post])
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments: object) -> None:
        pass
