"""A worker under ten times the usual backlog, and two workers in a group beside one."""

from benchmarks.peer import Line
from benchmarks.worker_rig import messages, rig

PARTITIONS, BACKLOG = 32, 100_000


def run(quick: bool) -> list[Line]:
    (one_cpu, one_wall), (two_cpu, two_wall) = (_rates(n, 1 if quick else 3) for n in (1, 2))
    (usual, usual_peak), (tenfold, tenfold_peak) = _costs(BACKLOG // 10 if quick else BACKLOG)
    return [
        Line("ten times the backlog, beside the usual", "CPU s", tenfold, usual, "<= 10x"),
        Line("ten times the backlog, peak memory", "MB", tenfold_peak, usual_peak, "< 450"),
        Line("two workers, beside one", "reviews/CPU s", two_cpu, one_cpu),
        Line("two workers, beside one, wall time", "reviews/s", two_wall, one_wall),
    ]


def _costs(usual: int) -> list[tuple[float, float]]:
    """CPU seconds and peak megabytes: the mean of three usual backlogs, and then a tenfold one."""
    with rig() as running:
        seconds = [running.work_off(messages("medium", usual, n * usual))[0] for n in range(3)]
        before = sum(seconds) / 3, running.peak_megabytes()
        tenfold, _ = running.work_off(messages("medium", 10 * usual, 3 * usual))
        return [before, (tenfold, running.peak_megabytes())]


def _rates(workers: int, rounds: int) -> list[float]:
    with rig(workers=workers, partitions=PARTITIONS) as running:
        seconds = [
            running.work_off(messages("medium", BACKLOG, n * BACKLOG)) for n in range(rounds)
        ]
    return [rounds * BACKLOG / sum(column) for column in zip(*seconds, strict=True)]
