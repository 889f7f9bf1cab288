"""Telling a spike from a partition that is ahead of the others.

Where partitions differ, as when reviews are keyed by their source or stars, the one that is read
first can look like a spike. But reviews that are still missing can only make the extreme ones
a larger *share*. They cannot make them come *faster*.
"""

import math

import numpy as np

from stream_app.brands.signals import counts_for
from stream_app.brands.state import PARTITION_BITS
from stream_app.brands.tally import Rows

LEAST_LOG_RATIO = 10  # a log-likelihood ratio
FEWEST_ROWS = 100  # in which a partition's absence means something


def any_missing(partitions: int, rows: Rows) -> bool:
    """Whether a partition whose bit is set has none of the rows, and so may be behind."""
    return partitions.bit_count() > len(np.unique(rows["partition"] % PARTITION_BITS))


def is_only_uneven(before: Rows, run: Rows, signal: int, missing: bool) -> bool:
    """Whether the partitions that `run` came from account for its share of extreme reviews."""
    missing = missing and len(before) + len(run) >= FEWEST_ROWS
    if len(before) < (FEWEST_ROWS // 2 if missing else 1):
        return missing  # too little to compare with, so wait for the others
    _, partitions = np.unique(np.append(before["partition"], run["partition"]), return_inverse=True)
    earlier, extreme = partitions[: len(before)], counts_for(signal, before)
    counts = np.bincount(earlier, minlength=partitions.max() + 1)
    hits = np.bincount(earlier, extreme, len(counts))
    usual = (extreme.sum() + 1) / (len(before) + 2)

    chi_square = ((hits - counts * usual) ** 2 / np.maximum(counts, 1)).sum() / usual / (1 - usual)
    if not missing and chi_square < len(counts) + 5 * math.sqrt(2 * len(counts)):
        return False  # all are there and they are alike, so the run is a fair sample

    found = int(counts_for(signal, run).sum())
    expected = ((hits + usual) / (counts + 1))[partitions[len(before) :]].sum()
    by_share = poisson_log_ratio(found, expected) + poisson_log_ratio(
        len(run) - found, len(run) - expected
    )
    if found > expected and by_share > LEAST_LOG_RATIO:
        return False
    return not _come_faster(before, run, signal)


def _come_faster(before: Rows, run: Rows, signal: int) -> bool:
    before = before[before["time"] < run["time"][0]]  # dates may be whole days
    if not len(before) or not (span := np.ptp(before["time"])):
        return False
    found, earlier = counts_for(signal, run).sum(), counts_for(signal, before).sum()
    lasted = run["time"][-1] - before["time"][-1]
    expected = (found + earlier) * lasted / (lasted + span)
    by_pace = poisson_log_ratio(found, expected) + poisson_log_ratio(
        earlier, found + earlier - expected
    )
    return bool(found > expected and by_pace > LEAST_LOG_RATIO)


def poisson_log_ratio(found: float, expected: float) -> float:
    """The log-likelihood ratio of a Poisson count."""
    return (found * math.log(found / expected) if found else 0) - found + expected
