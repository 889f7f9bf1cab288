"""The worker with default settings, JSON in and alerts out, beside a bare fastText loop."""

import time

from benchmarks.peer import Line, fasttext_model
from benchmarks.worker_rig import PEER, Rig, messages, rig
from fervor_cli.process import frozen

# As many as the embedded broker holds, in 8 partitions.
BACKLOGS = {"short": 60_000, "medium": 32_000, "long": 10_000}


def run(quick: bool) -> list[Line]:
    lines, sent = [], 0
    with rig() as ours, rig((*PEER, "10", str(fasttext_model()))) as peer:
        for length, count in BACKLOGS.items():
            seconds = []
            for _ in range(1 if quick else 5):  # in turns, so that both meet the same machine
                values = messages(length, count, sent)
                sent += count
                seconds.append((*ours.work_off(values), *peer.work_off(values)))
            cpu, wall, peer_cpu, peer_wall = (
                count * len(seconds) / sum(column) for column in zip(*seconds, strict=True)
            )
            lines += [
                Line(f"worker, {length}", "reviews/CPU s", cpu, peer_cpu, "1.5x"),
                Line(f"worker, {length}, wall time", "reviews/s", wall, peer_wall),
            ]
        with frozen(peer.workers):  # a polling neighbour makes each wake-up cheaper
            idle = _idle(ours, 5 if quick else 20)
        return [
            *lines,
            Line(
                "worker, peak memory", "MB", ours.peak_megabytes(), peer.peak_megabytes(), "< 400"
            ),
            Line("worker, idle", "% of a core", idle, target="< 2"),
        ]


def _idle(running: Rig, seconds: float) -> float:
    time.sleep(3)  # for its last commits
    before = running.cpu_seconds()
    time.sleep(seconds)
    return 100 * (running.cpu_seconds() - before) / seconds
