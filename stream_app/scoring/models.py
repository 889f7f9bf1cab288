"""The model in use, and its replacement when its directory changes."""

import logging

from fervor import Classifier, storage
from stream_app.scoring import metrics
from stream_app.scoring.batch import warm_up
from stream_app.settings import Settings

log = logging.getLogger(__name__)


class Models:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = storage.locate(settings.model)
        self._seen = self._tried = self._files()
        self.current = self._load()

    def refresh(self) -> None:
        """Takes up a bundle that has changed, once it is the same as at the call before."""
        before, self._seen = self._seen, self._files()
        if self._seen != before or self._seen == self._tried:
            return
        self._tried = self._seen
        try:
            self.current = self._load()
        except Exception as error:  # whatever is wrong with it, the stream must go on
            log.error("Refused the new model, and kept %s: %s", self.current.version, error)
            metrics.RELOADS.labels("refused").inc()
        else:
            metrics.RELOADS.labels("loaded").inc()

    def _load(self) -> Classifier:
        model = self._settings.load_model()
        warm_up(model)
        log.info("Loaded the model %s", model.version)
        metrics.MODEL.info({"version": model.version})
        return model

    def _files(self) -> set[tuple[str, int, int, int]]:
        try:
            stats = {entry.name: entry.stat() for entry in self._folder.iterdir()}
        except OSError:
            return set()
        return {(name, s.st_ino, s.st_size, s.st_mtime_ns) for name, s in stats.items()}
