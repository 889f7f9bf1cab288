"""A worker as a child process, for the demo, the soak run, tests and benchmarks."""

import contextlib
import http.client
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from prometheus_client.parser import text_string_to_metric_families

from fervor.errors import FervorError
from stream_app.settings import Settings

WORKER = (sys.executable, "-P", "-m", "fervor_cli", "worker")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class WorkerProcess:
    """Starts a worker with exactly these settings, and appends its output to `log`."""

    def __init__(self, settings: Settings, log: Path, command: Sequence[str] = WORKER) -> None:
        self.settings, self.log = settings, log
        self.url = f"http://127.0.0.1:{settings.web_port}"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("FERVOR_")}
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                command,
                env=inherited | settings.environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def get(self, path: str) -> tuple[int, str]:
        """The status and body of a page. The status is 0 while nothing answers."""
        connection = http.client.HTTPConnection("127.0.0.1", self.settings.web_port, timeout=10)
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()
        except (OSError, http.client.HTTPException):
            return 0, ""
        finally:
            connection.close()

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the samples that have this name and these labels."""
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    def check_running(self) -> None:
        if self.process.poll() is not None:
            last = self.log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise FervorError(f"The worker stopped with status {self.process.returncode}: {last}")

    def wait_until_ready(self, timeout: float = 300) -> Self:
        """The first start on a machine is slow, as it compiles the kernel."""
        deadline = time.monotonic() + timeout
        while self.get("/readyz")[0] != 200:
            self.check_running()
            if time.monotonic() > deadline:
                raise FervorError(f"The worker was not ready in {timeout} seconds: see {self.log}.")
            time.sleep(0.1)
        return self

    def stop(self) -> int:
        """SIGTERM, which the worker obeys within ten seconds. Returns its exit status."""
        self.process.terminate()
        try:
            return self.process.wait(15)
        except subprocess.TimeoutExpired:
            return self.kill()

    def kill(self) -> int:
        self.process.kill()
        return self.process.wait()


@contextlib.contextmanager
def frozen(servers: Sequence[Any]) -> Iterator[None]:
    """Holds workers or brokers still, as a paused machine would. Each has a `process`."""
    for server in servers:
        server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for server in servers:
            server.process.send_signal(signal.SIGCONT)
