"""The model in use, and its replacement when its directory changes."""

import logging
import threading
from collections import deque

import numpy as np

from fervor import Classifier, storage
from fervor.errors import FervorError
from fervor.labels import UNSCORED
from fervor.review import Review, full_text
from stream_app.scoring import metrics
from stream_app.scoring.batch import warm_up
from stream_app.settings import Settings

RECENT, FROM_A_BATCH, LONGEST = 500, 50, 2000  # reviews, and characters of each
FEWEST = 10  # recent reviews from which to judge a new model
# For each of `_shares`: the most that it may be, unless it rises by less than the margin.
LIMITS = (
    ("leave {} unscored", 0.5, 0.2),
    ("put {} past its very negative threshold", 0.9, 0.2),
    ("put {} past its very positive threshold", 0.9, 0.2),
    ("put {} past a threshold", 0.97, 0.05),
)
log = logging.getLogger(__name__)


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = storage.locate(settings.model)
        self._seen = self._tried = self._files()
        self._recent: deque[str] = deque(maxlen=RECENT)
        self._stopping = threading.Event()
        self.loading = False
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
        self._tried, self.loading = self._seen, True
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
        self.loading = False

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
    changes = zip(_shares(current, texts), _shares(new, texts), strict=True)
    for (what, most, margin), (was, now) in zip(LIMITS, changes, strict=True):
        if now > most and now - was > margin:
            share = f"{now:.0%} of the last {len(texts)} reviews"
            raise FervorError(
                f"It would {what.format(share)}, against {was:.0%} today. To take it all the "
                "same, restart the worker, or run it with force_model."
            )


def _shares(model: Classifier, texts: list[str]) -> np.ndarray:
    """By the thresholds, as texts with no opinion would hide a model that flags all the rest."""
    scores = model.score(texts)
    low, high = np.array(list(map(model.thresholds_for, scores.languages))).T
    negative, positive = scores.very_negative >= low, scores.very_positive >= high
    return np.mean([scores.codes == UNSCORED, negative, positive, negative | positive], axis=1)
