"""What an inbox in SQLite takes from the worker, under a backlog of medium reviews.

The inbox gives way to scoring and catches up afterwards, so there are two figures.
"""

import json
import tempfile
import threading
import time

from benchmarks.peer import Line
from benchmarks.worker_rig import Rig, messages, rig
from fervor_cli.process import WorkerProcess

BACKLOG = 60_000


def run(quick: bool) -> list[Line]:
    rounds = 2 if quick else 5
    with (
        tempfile.TemporaryDirectory() as folder,
        rig(database=f"{folder}/db") as ours,
        rig() as bare,
    ):
        seconds = []
        for number in range(rounds):  # in turns, so that both meet the same machine
            values = messages("medium", BACKLOG, number * BACKLOG)
            seconds.append((*_work_off(ours, values), *_work_off(bare, values)))
        scored, stored, bare_scored, bare_done = (
            BACKLOG * rounds / sum(column) for column in zip(*seconds, strict=True)
        )
        return [
            Line("until the last alert is on Kafka", "reviews/CPU s", scored, bare_scored, "0.85x"),
            Line("until it is in the inbox", "reviews/CPU s", stored, bare_done),
            Line("peak memory", "MB", ours.peak_megabytes(), bare.peak_megabytes(), "< 450"),
        ]


def _work_off(running: Rig, values: list[bytes]) -> tuple[float, float]:
    """The worker's CPU seconds up to its last alert, and until it has nothing left to do."""
    samples, done = [], threading.Event()

    def sample() -> None:
        while not done.wait(0.01):
            samples.append((time.time(), running.cpu_seconds()))

    start, worker = running.cpu_seconds(), running.workers[0]
    threading.Thread(target=sample, daemon=True).start()
    running.work_off(values)
    scored = time.time()
    while worker.settings.database and not _has_caught_up(worker, scored):
        time.sleep(0.2)
    done.set()
    last_alert = running.last_alert()
    return next(cpu for at, cpu in samples if at >= last_alert) - start, samples[-1][1] - start


def _has_caught_up(worker: WorkerProcess, since: float) -> bool:
    status = json.loads(worker.get("/inbox/status")[1])
    return status["heard"] > since and not status["behind"]
