"""POST /api/score from `fervor serve`, beside FastAPI and fastText, by each server's CPU time."""

import contextlib
import http.client
import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.peer import LENGTHS, Line, fasttext_model, reviews
from fervor_cli.process import WORKER, WorkerProcess, free_port
from stream_app.settings import Settings

CONNECTIONS = 10  # each with a request under way
REQUESTS = {1: 1000, 100: 50}  # in a round, by the texts in each


def run(quick: bool) -> list[Line]:
    peer = sys.executable, "-m", "benchmarks.api_peer", str(fasttext_model())
    lines = []
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(
                WorkerProcess(Settings(web_port=free_port()), Path(folder, "log"), command)
            )
            for command in ((*WORKER[:-1], "serve"), peer)
        ]
        for server in servers:
            server.wait_until_ready()
        for size, count in REQUESTS.items():
            for length in LENGTHS:
                texts = [{"text": review["text"]} for review in reviews(length, size * count)]
                bodies = [json.dumps({"reviews": texts[n::count]}).encode() for n in range(count)]
                # In turns, so that both meet the same machine. The first round warms up.
                rounds = [
                    [_cpu_seconds(s, bodies) for s in servers] for _ in range(3 if quick else 6)
                ]
                ours, theirs = (count * len(s) / sum(s) for s in zip(*rounds[1:], strict=True))
                name = f"POST /api/score, {size} {length}"
                lines.append(Line(name, "requests/CPU s", ours, theirs, "2x"))
    return lines


def _cpu_seconds(server: WorkerProcess, bodies: list[bytes]) -> float:
    clock = ~server.process.pid << 3 | 2  # how Linux names another process's CPU clock
    port = server.settings.web_port
    connections = [http.client.HTTPConnection("127.0.0.1", port) for _ in range(CONNECTIONS)]
    start = time.clock_gettime(clock)
    for first in range(0, len(bodies), CONNECTIONS):
        for connection, body in zip(connections, bodies[first:], strict=False):
            connection.request("POST", "/api/score", body, {"Content-Type": "application/json"})
        for connection in connections:
            assert b'"results"' in connection.getresponse().read()
    seconds = time.clock_gettime(clock) - start
    for connection in connections:
        connection.close()
    return seconds
