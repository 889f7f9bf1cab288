"""The worker with default settings, JSON in and alerts out, beside a bare fastText loop."""

import itertools
import time

import numpy as np

from benchmarks.peer import Line, fasttext_model
from benchmarks.worker_rig import PEER, Rig, messages, rig
from fervor_cli.process import frozen

BACKLOGS = {"short": 200_000, "medium": 100_000, "long": 40_000}


def run(quick: bool) -> list[Line]:
    lines, sent = [], 0
    with rig() as ours, rig((*PEER, str(fasttext_model()))) as peer, rig(exactly_once=True) as once:
        for mixed, (length, count) in itertools.product([False, True], BACKLOGS.items()):
            kind = f"{length}, five languages" if mixed else length
            seconds = []
            for _ in range(1 if quick else 3):  # in turns, so that all meet the same machine
                values = messages(length, count, sent, mixed)
                sent += count
                seconds.append([each.work_off(values) for each in (ours, peer, once)])
            rates = (count / np.mean(seconds, axis=0)).tolist()
            (cpu, wall), (peer_cpu, peer_wall), (once_cpu, _) = rates
            lines += [
                Line(f"worker, {kind}", "reviews/CPU s", cpu, peer_cpu, "2x"),
                Line(f"worker, {kind}, wall time", "reviews/s", wall, peer_wall),
                Line(f"exactly_once beside it, {kind}", "reviews/CPU s", once_cpu, cpu, "0.85x"),
            ]
        with frozen(peer.workers + once.workers):  # a polling neighbour makes each wake-up cheaper
            idle = _idle(ours, 5 if quick else 20)
        return [
            *lines,
            Line(
                "worker, peak memory", "MB", ours.peak_megabytes(), peer.peak_megabytes(), "< 450"
            ),
            Line("worker, idle", "% of a core", idle, target="< 2"),
        ]


def _idle(running: Rig, seconds: float) -> float:
    time.sleep(3)  # for its last commits
    before = running.cpu_seconds()
    time.sleep(seconds)
    return 100 * (running.cpu_seconds() - before) / seconds
