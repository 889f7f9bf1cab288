"""Scored batches from files, as a report's counts and quotes, in memory that does not grow.

Which reviews will be quoted is known only at the end, so the alerts wait in a temporary file.
"""

from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fervor.classifier import Classifier
from fervor.files.fields import as_reviews
from fervor.labels import LABELS, THEMES, UNSCORED, URGENT_MASK, tag_mask
from fervor.report.counts import ALL, UNDATED, DailyCounts
from fervor.report.quotes import Quote
from fervor.review import Review
from fervor.scores import Scores

_DAY = 86_400 * 10**6  # microseconds
_KEY = np.dtype([("brand", "i4"), ("day", "i4"), ("rank", "f4"), ("tags", "u2"), ("label", "u1")])
_SPARE = 10  # candidates for each quote, as some are copies of each other


def days_of(reviews: pa.RecordBatch) -> np.ndarray:
    if "time" not in reviews.column_names:
        return np.full(len(reviews), UNDATED)
    return reviews["time"].cast(pa.int64()).fill_null(UNDATED * _DAY).to_numpy() // _DAY


class Collector:
    """Fills `counts`, and then serves as `fervor.report.quotes.Quotes`."""

    def __init__(self, model: Classifier, spool: BinaryIO) -> None:
        self.counts, self.unscored = DailyCounts(), 0
        self._model, self._spool = model, spool
        self._batches: list[tuple[int, int, pa.Schema]] = []  # sizes in bytes: keys, then reviews

    def add(self, reviews: pa.RecordBatch, scores: Scores) -> None:
        """`reviews` has the columns of a `ReviewBatch`."""
        if not len(reviews):
            return
        keys = np.empty(len(reviews), _KEY)
        keys["brand"], keys["day"] = self._brands(reviews), days_of(reviews)
        keys["tags"], keys["label"] = scores.tags, scores.codes
        keys["rank"] = np.fmax(scores.very_negative, scores.very_positive)

        scored = keys[scores.codes != UNSCORED]
        self.unscored += len(keys) - len(scored)
        rows, themes = np.nonzero(scored["tags"][:, None] >> np.arange(len(THEMES)) & 1)
        for part, theme in (scored, ALL), (scored[rows], themes):
            self.counts.add(part["brand"], part["day"], part["label"], theme)

        is_alert = scores.extreme | scores.is_urgent
        sizes = [
            self._spool.write(part)
            for part in (keys[is_alert].tobytes(), reviews.filter(is_alert).serialize())
        ]
        self._batches.append((sizes[0], sizes[1], reviews.schema))

    def examples(
        self, brand: str, label: str, theme: str | None, days: range, most: int
    ) -> list[Quote]:
        number, tags = self.counts.number(brand), tag_mask([theme] if theme else [])

        def wanted(keys: np.ndarray) -> np.ndarray:
            same = (keys["brand"] == number) & (keys["label"] == LABELS.index(label))
            return same & (keys["tags"] & tags == tags)

        return self._best(wanted, days, "rank", most, is_urgent=False)[1]

    def urgent(self, days: range | None, most: int) -> tuple[int, list[Quote]]:
        return self._best(lambda keys: keys["tags"] & URGENT_MASK > 0, days, "day", most, True)

    def _brands(self, reviews: pa.RecordBatch) -> np.ndarray | int:
        if "brand" not in reviews.column_names:
            return self.counts.number(None)
        encoded = pc.dictionary_encode(reviews["brand"], null_encoding="encode")
        numbers = np.array(list(map(self.counts.number, encoded.dictionary.to_pylist())), int)
        return numbers[encoded.indices.to_numpy()]

    def _best(
        self,
        wanted: Callable[[np.ndarray], np.ndarray],
        days: range | None,
        order: str,
        most: int,
        is_urgent: bool,
    ) -> tuple[int, list[Quote]]:
        """How many alerts are wanted, and the different ones that are highest in `order`."""
        count, at, best = 0, 0, []
        for key_bytes, review_bytes, schema in self._batches:
            keys = np.frombuffer(self._read(at, key_bytes), _KEY)
            rows = np.flatnonzero(wanted(keys))
            if days is not None:
                rows = rows[(keys["day"][rows] >= days.start) & (keys["day"][rows] < days.stop)]
            count, at = count + len(rows), at + key_bytes + review_bytes
            rows = rows[np.argsort(-keys[order][rows], kind="stable")[: most * _SPARE]]
            place = at - review_bytes, review_bytes, schema
            best += [(keys[order][row], row, place) for row in rows.tolist()]
            best = sorted(best, key=lambda entry: -entry[0])[: most * _SPARE]
        different: dict[tuple[str | None, str], Review] = {}
        for _, row, place in best:
            review = self._review(row, *place)
            different.setdefault((review.title, review.text), review)
            if len(different) == most:
                break
        return count, list(self._quote(list(different.values()), is_urgent))

    def _read(self, at: int, size: int) -> bytes:
        self._spool.seek(at)
        return self._spool.read(size)

    def _review(self, row: int, at: int, size: int, schema: pa.Schema) -> Review:
        batch = pa.ipc.read_record_batch(pa.py_buffer(self._read(at, size)), schema)
        return as_reviews(batch.slice(row, 1))[0]

    def _quote(self, reviews: list[Review], is_urgent: bool) -> Iterator[Quote]:
        for review in reviews:
            scores = self._model.score([review.text], [review.title], explain=True)
            phrases = scores.urgent_sentences([0]) if is_urgent else scores.evidence([0])[0]
            yield Quote(review, scores.themes[0], scores.urgent[0], list(filter(None, phrases)))
