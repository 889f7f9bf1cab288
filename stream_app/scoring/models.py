"""The model in use, and its replacement when its directory changes."""

import logging
import threading
from collections import deque

import numpy as np

from fervor import Classifier, storage
from fervor.errors import FervorError
from fervor.labels import LABELS, UNSCORED, VERY_NEGATIVE, VERY_POSITIVE
from fervor.review import Review, full_text
from stream_app.scoring import metrics
from stream_app.scoring.batch import warm_up
from stream_app.settings import Settings

RECENT, FROM_A_BATCH, LONGEST = 500, 50, 2000  # reviews, and characters of each
FEWEST = 10  # recent reviews from which to judge a new model
log = logging.getLogger(__name__)


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = storage.locate(settings.model)
        self._seen = self._tried = self._files()
        self._recent: deque[str] = deque(maxlen=RECENT)
        self._stopping = threading.Event()
        self._use(self._load())

    def run(self) -> None:
        while not self._stopping.wait(1):
            self._refresh()

    def stop(self) -> None:
        self._stopping.set()

    def remember(self, reviews: list[Review]) -> None:
        """Keeps some, to try a new model on."""
        self._recent.extend([full_text(r.title, r.text)[:LONGEST] for r in reviews[:FROM_A_BATCH]])

    def _refresh(self) -> None:
        """Takes up a bundle that has changed, once it is the same as at the call before."""
        before, self._seen = self._seen, self._files()
        if self._seen != before or self._seen == self._tried:
            return
        self._tried = self._seen
        try:
            model = self._load()
            if not self._settings.force_model:
                check_replacement(self.current, model, list(self._recent.copy()))
            self._use(model)
        except Exception as error:  # whatever is wrong with it, the stream must go on
            log.error("Refused the new model, and kept %s: %s", self.current.version, error)
            metrics.RELOADS.labels("refused").inc()
        else:
            metrics.RELOADS.labels("loaded").inc()

    def _load(self) -> Classifier:
        model = self._settings.load_model()
        warm_up(model)
        return model

    def _use(self, model: Classifier) -> None:
        self.current = model
        log.info("Loaded the model %s", model.version)
        metrics.MODEL.info({"version": model.version})

    def _files(self) -> set[tuple[str, int, int, int]]:
        try:
            stats = {entry.name: entry.stat() for entry in self._folder.iterdir()}
        except OSError:
            return set()
        return {(name, s.st_ino, s.st_size, s.st_mtime_ns) for name, s in stats.items()}


def check_replacement(current: Classifier, new: Classifier, texts: list[str]) -> None:
    """Refuses a model that leaves most of the texts unscored, or flags nearly all.

    Some streams are mostly foreign or mostly praise, so it must also be worse than the current one.
    """
    if len(texts) < FEWEST:
        return
    before, after = (
        np.bincount(model.score(texts).codes, minlength=len(LABELS)) / len(texts)
        for model in (current, new)
    )
    for what, labels, most, margin in (
        ("leave {} unscored", [UNSCORED], 0.5, 0.2),
        ("call {} very negative", [VERY_NEGATIVE], 0.9, 0.2),
        ("call {} very positive", [VERY_POSITIVE], 0.9, 0.2),
        ("flag {}", [VERY_NEGATIVE, VERY_POSITIVE], 0.97, 0.05),
    ):
        was, now = before[labels].sum(), after[labels].sum()
        if now > most and now - was > margin:
            share = f"{now:.0%} of the last {len(texts)} reviews"
            raise FervorError(
                f"It would {what.format(share)}, against {was:.0%} today. To take it all the "
                "same, restart the worker, or run it with force_model."
            )
