"""Exports that overlap, read as one: a review that an earlier file has is counted once."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fervor.files.batches import ReviewBatch
from fervor.files.layout import Tell
from fervor.files.table import to_list

_IDENTITY = ("id", "time", "brand", "title", "text")


def without_overlap(batches: Iterable[ReviewBatch], tell: Tell) -> Iterator[pa.RecordBatch]:
    """Only a review with an id or a time can be known again. Each takes 8 bytes of memory.

    Two people may write the same words on one day, so each earlier review cancels only one.
    """
    earlier, copies = np.empty(0, np.int64), 0
    for _, of_file in groupby(batches, lambda batch: batch.path):
        own, met = [], np.zeros(len(earlier), np.int32)
        for batch in of_file:
            hashes, has_identity = _hashes(batch.reviews)
            first, stop = earlier.searchsorted(hashes), earlier.searchsorted(hashes, "right")
            is_new = first == stop
            for row in np.flatnonzero(~is_new):
                met[first[row]] += 1
                is_new[row] = met[first[row]] > stop[row] - first[row]
            own.append(hashes[is_new & has_identity])
            copies += int(np.sum(~is_new))
            yield batch.reviews if is_new.all() else batch.reviews.filter(is_new)
        added = np.sort(np.concatenate(own))
        earlier = np.insert(earlier, earlier.searchsorted(added), added)
    if copies:
        tell(f"Left out {copies:,} review(s) that an earlier file also has.")


def _hashes(reviews: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray]:
    missing = pa.nulls(len(reviews))
    columns = [
        (reviews[name] if name in reviews.column_names else missing).cast(pa.string())
        for name in _IDENTITY
    ]
    joined = pc.binary_join_element_wise(*columns, "\0", null_handling="replace")
    has_identity = pc.or_(columns[0].is_valid(), columns[1].is_valid())
    return np.fromiter(map(hash, to_list(joined)), np.int64), np.asarray(has_identity)
