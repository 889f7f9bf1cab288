"""How a worker starts, or says why it cannot."""

import json
import socket
import subprocess
import sys

import pytest

from fervor_cli.process import WorkerProcess, free_port
from stream_app.settings import Settings
from tests.support.command import FERVOR
from tests.support.stream import ANGRY, Stream


def only_message(worker):
    assert worker.process.wait(120) == 1
    (line,) = worker.log.read_text().splitlines()
    return json.loads(line)["message"]


def test_fausts_own_command_starts_the_same_app_on_loopback_against_fervor_broker(tmp_path):
    with subprocess.Popen([*FERVOR, "broker"], stdout=subprocess.PIPE, text=True) as broker:
        stream = None
        try:
            stream = Stream(Settings(broker=broker.stdout.readline().strip()), None, tmp_path)
            stream.send([ANGRY.encode()])
            worker = stream.start_worker(
                command=[sys.executable, "-m", "faust", "-A", "stream_app.app", "worker"]
            )
            stream.wait_until_done()
            assert [alert["review"]["text"] for alert in stream.alerts()] == [ANGRY]
            with pytest.raises(OSError):  # which would answer if the worker bound 0.0.0.0
                socket.create_connection(("127.0.0.2", worker.settings.web_port), 1)
            assert worker.stop() == 0
        finally:
            if stream:
                stream.close()
            broker.terminate()
    assert broker.returncode == 0


@pytest.mark.slow
def test_a_wrong_address_is_one_message(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings = Settings(broker=f"127.0.0.1:{closed.getsockname()[1]}", web_port=free_port())
        with WorkerProcess(settings, tmp_path / "log") as worker:
            assert only_message(worker).startswith(f"Cannot reach Kafka at {settings.broker}.")


def test_a_damaged_bundle_is_one_message(stream, tmp_path):
    (tmp_path / "manifest.json").write_text("{")
    assert "is damaged" in only_message(stream.start_worker(wait=False, model=str(tmp_path)))


def test_a_web_port_in_use_is_one_message(stream):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        worker = stream.start_worker(wait=False, web_port=taken.getsockname()[1])
        assert "its own --web-port" in only_message(worker)
