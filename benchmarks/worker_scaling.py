"""One worker against two in the same group, on the same backlog."""

from benchmarks.peer import Line
from benchmarks.worker_rig import messages, rig

PARTITIONS, BACKLOG = 32, 120_000


def run(quick: bool) -> list[Line]:
    (one_cpu, one_wall), (two_cpu, two_wall) = (_rates(n, 1 if quick else 3) for n in (1, 2))
    return [
        Line("two workers, beside one", "reviews/CPU s", two_cpu, one_cpu),
        Line("two workers, beside one, wall time", "reviews/s", two_wall, one_wall),
    ]


def _rates(workers: int, rounds: int) -> list[float]:
    with rig(workers=workers, partitions=PARTITIONS) as running:
        seconds = [
            running.work_off(messages("medium", BACKLOG, n * BACKLOG)) for n in range(rounds)
        ]
    return [rounds * BACKLOG / sum(column) for column in zip(*seconds, strict=True)]
