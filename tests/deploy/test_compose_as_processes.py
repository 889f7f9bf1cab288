"""The compose demo with no Docker engine: the files in deploy/ say what to run, and how.

Only addresses and paths are changed, to free ports of loopback and a folder of the test's own.
"""

import contextlib
import json
import os
import re
import signal
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from fervor_cli.local_kafka.cluster import Node
from fervor_cli.local_kafka.jars import VERSION, java
from fervor_cli.process import free_port
from stream_app.kafka.cluster import Cluster
from stream_app.settings import Settings
from tests.support import needs, postgres
from tests.support.stream import wait_until

DEPLOY = Path(__file__).resolve().parents[2] / "deploy"
TOKEN = "chosen-by-the-test"


class Compose:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        command = [needs.program("docker-compose"), "config", "--format", "json"]
        environment = os.environ | {"FERVOR_WEB_TOKEN": TOKEN}
        config = subprocess.check_output(command, cwd=DEPLOY, env=environment, text=True)
        self.services = json.loads(config.replace("$$", "$"))["services"]
        self.ports = {}

    def port(self, host, port):
        return self.ports.setdefault((host, int(port)), free_port())

    def on_loopback(self, text, own=None):
        """An address with no host, or this one, is that of the service `own`."""

        def moved(found):
            host = found[1] if found[1] in self.services else own
            return f"127.0.0.1:{self.port(host, found[2])}"

        return re.sub(r"([\w.-]*):(\d{4,5})\b", moved, text)

    def start_kafka(self):
        service = self.services["kafka"]
        assert service["image"] == f"apache/kafka:{VERSION}"
        properties = {
            name.removeprefix("KAFKA_").lower().replace("_", "."): self.on_loopback(value, "kafka")
            for name, value in service["environment"].items()
        }
        node = Node(self.folder / "kafka", properties, java())
        node.format("ZmVydm9yLWNvbXBvc2UtMQ")
        assert node.process.wait() == 0
        node.start()
        self.stack.callback(node.kill)
        wait_until(lambda: "Kafka Server started" in node.log.read_text() or node.check())

    def start_fervor(self, name, database):
        service, image = self.services[name], (DEPLOY / "Dockerfile").read_text()
        entrypoint, command = (
            service.get(key) or json.loads(re.search(rf"^{instruction} (.*)", image, re.M)[1])
            for key, instruction in [("entrypoint", "ENTRYPOINT"), ("command", "CMD")]
        )
        environment = {k: self.on_loopback(v) for k, v in service["environment"].items()}
        assert urllib.parse.urlsplit(environment["FERVOR_DATABASE"]).hostname in self.services
        environment |= {"FERVOR_DATABASE": database, "FERVOR_WEB_PORT": str(self.port(name, 6066))}
        self.run([*entrypoint, *command], env=os.environ | environment)

    def start_prometheus(self):
        (mounted,) = (v for v in self.services["prometheus"]["volumes"] if v["type"] == "bind")
        for name in "prometheus.yml", "rules.yml":
            text = Path(mounted["source"], name).read_text()
            (self.folder / name).write_text(self.on_loopback(text))
        flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        address = f"127.0.0.1:{self.port('prometheus', 9090)}"
        self.run([needs.program("prometheus"), *flags, f"--web.listen-address={address}"])

    def run(self, command, **options):
        process = subprocess.Popen(command, cwd=self.folder, process_group=0, **options)
        self.stack.enter_context(process)
        self.stack.callback(os.killpg, process.pid, signal.SIGKILL)

    def get(self, service, port, path):
        url = f"http://127.0.0.1:{self.port(service, port)}{path}"
        request = urllib.request.Request(url, headers={"Authorization": f"Bearer {TOKEN}"})
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with contextlib.suppress(OSError), direct.open(request) as response:
            return json.load(response)

    def query(self, expression):
        path = f"/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        answer = self.get("prometheus", 9090, path)
        return answer and answer["data"]["result"]


@pytest.mark.slow
def test_the_demo_scores_its_feed_on_both_workers(tmp_path):
    needs.program("java")
    with contextlib.ExitStack() as stack:
        compose = Compose(tmp_path, stack)
        compose.start_kafka()
        database = stack.enter_context(postgres.server()).url
        for name in "worker-1", "worker-2", "feeder":
            compose.start_fervor(name, database)
        compose.start_prometheus()

        busy = 'count(fervor_reviews_total{label="very_negative"} > 0) == 2'
        wait_until(lambda: compose.query(busy), timeout=300)
        wait_until(lambda: compose.query("sum(fervor_brand_reviews_total) > 0"))
        assert compose.query('ALERTS{alertstate="firing"}') == []
        assert compose.query("fervor_part_blocked == 1") == []
        from_the_host = Cluster(Settings(broker=f"127.0.0.1:{compose.port('kafka', 9092)}"))
        assert from_the_host.partitions("alerts.very-negative") == 8
