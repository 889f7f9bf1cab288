import json
import os
import re
import signal
import socket
import subprocess
from collections import Counter

import pytest

from fervor_cli.demo import REVIEWS
from tests.support import needs
from tests.support.command import FERVOR, fervor
from tests.support.stream import ANGRY, wait_until


def once(*arguments, cwd):
    command = [*FERVOR, "demo", *arguments, "--once"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, cwd=cwd)
    assert result.returncode == 0, result.stderr
    summary = {name: int(count) for name, count in map(str.split, result.stdout.splitlines())}
    return summary, result.stderr


def rows(path):
    return map(json.loads, fervor("score", path, "--format", "jsonl").stdout_bytes.splitlines())


def scored(path):
    return Counter(row["label"] for row in rows(path))


def urgent(path):
    return sum(bool(row["urgent"]) for row in rows(path))


def test_the_sample_gives_alerts_a_spike_and_the_counts_of_score(tmp_path):
    summary, shown = once(cwd=tmp_path)
    assert summary.pop("spikes") >= 1
    assert summary.pop("urgent") == urgent(REVIEWS)
    assert summary.pop("reviews") == len(REVIEWS.read_bytes().splitlines())
    assert Counter(summary) == scored(REVIEWS)
    assert all(part in shown for part in ("very negative", "very positive", "why: “", "SPIKE"))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_real_corpus_is_carried_whole(tmp_path):
    path = needs.shared("data/train/trustpilot_pet_insurance.jsonl.gz")
    summary, _ = once(path, cwd=tmp_path)
    del summary["spikes"]
    assert summary.pop("urgent") == urgent(path)
    assert summary.pop("reviews") == 26_878
    assert Counter(summary) == scored(path)


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_the_live_demo_finds_a_port_and_leaves_nothing_running(tmp_path, stop):
    reviews, output = tmp_path / "reviews.jsonl", tmp_path / "output"
    reviews.write_text(json.dumps({"text": f"{ANGRY} [bold]\x1b[2J", "brand": "[/x]\x1b[5m"}))
    with socket.create_server(("127.0.0.1", 0)) as taken, output.open("w") as file:
        command = [*FERVOR, "demo", reviews, "--web-port", str(taken.getsockname()[1])]
        env = os.environ | {"TMPDIR": str(tmp_path)}
        demo = subprocess.Popen(command, stdout=file, stderr=file, env=env, start_new_session=True)
        try:
            wait_until(lambda: "until Ctrl-C" in output.read_text() or demo.poll(), timeout=300)
            port = int(re.search(r"Inbox: http://127.0.0.1:(\d+)/", output.read_text())[1])
            assert port != taken.getsockname()[1]
            assert is_listening(port)
            os.killpg(demo.pid, stop)
            status = demo.wait(60)
        finally:
            demo.kill()
    wait_until(lambda: not is_listening(port))
    shown = output.read_text()
    assert "[bold]" in shown and "[/x]" in shown and "\x1b" not in shown
    if stop == signal.SIGINT:
        assert status == 0
        assert re.search(r"very_negative +1\n", shown)
