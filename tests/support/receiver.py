"""A webhook receiver on loopback, and one that behaves as Slack's docs say."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET_PATH = "/services/T000/B000/hush-hush"
HANG_UP = (None, {})


@dataclass
class Request:
    at: float
    headers: dict
    body: bytes
    status: int | None = None

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def alert_ids(self):
        return [alert["alert_id"] for alert in self.json.get("alerts", [self.json])]


class Receiver:
    """`answer(request)` gives the status and headers, and may be replaced at any time."""

    def __init__(self, answer=None):
        self.answer = answer or self.accept
        self.requests = []
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                request = Request(time.monotonic(), dict(self.headers), body)
                request.status, headers = receiver.answer(request)
                receiver.requests.append(request)
                if request.status:
                    self.send_response(request.status)
                    for header in headers.items():
                        self.send_header(*header)
                    self.end_headers()

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}{SECRET_PATH}"
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def accept(self, request):
        return 200, {}

    @property
    def accepted(self):
        return [request for request in self.requests if request.status == 200]

    @property
    def alert_ids(self):
        return [id for request in self.accepted for id in request.alert_ids]


class SlackReceiver(Receiver):
    def accept(self, request):
        if self.accepted and request.at - self.accepted[-1].at < 1:
            return 429, {"Retry-After": "1"}
        return (200 if slack_takes(request.json) else 400), {}


def slack_texts(node):
    """Every text object in a message's blocks."""
    if isinstance(node, dict) and node.get("type") in ("plain_text", "mrkdwn"):
        return [node]
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else []
    return [text for child in children for text in slack_texts(child)]


def slack_takes(message):
    def fits(block):
        longest = 150 if block["type"] == "header" else 3000
        sizes = [len(text["text"].encode("utf-16-le")) // 2 for text in slack_texts(block)]
        return all(0 < n <= longest for n in sizes) and 0 < len(block.get("elements", [0])) <= 10

    small = len(json.dumps(message)) < 11_000
    return small and 0 < len(message["blocks"]) <= 50 and all(map(fits, message["blocks"]))
