"""A worker's peak memory under backlogs, and while it takes up a new model during one."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.peer import Line
from benchmarks.worker_rig import Rig, messages, rig
from fervor import storage
from stream_app.kafka.feed import publish
from tests.support.receiver import Receiver
from tests.support.stream import wait_until

BACKLOGS = {"short": 60_000, "medium": 40_000, "long": 15_000}


def run(quick: bool) -> list[Line]:
    with tempfile.TemporaryDirectory() as folder, Receiver() as receiver:
        workers: dict[str, dict[str, Any]] = {
            "default settings": {},
            "an inbox and a webhook": {"database": f"{folder}/db", "webhook_url": receiver.url},
        }
        return [
            Line(f"{name}, {case}", "MB", peak, target="< 450")
            for name, settings in workers.items()
            for case, peak in _peaks(Path(folder, "model"), settings)
        ]


def _peaks(folder: Path, settings: dict[str, Any]) -> Iterator[tuple[str, float]]:
    """Each is the highest so far."""
    bundle = storage.load()[0]
    storage.save(bundle, folder)
    with rig(model=str(folder), **settings) as running:
        for number, (length, count) in enumerate(BACKLOGS.items()):
            running.work_off(messages(length, count, number * 100_000))
        yield "backlogs", running.peak_megabytes()
        for reloads, (name, change) in enumerate(CHANGES.items(), 1):
            change(bundle)
            storage.save(bundle, folder)
            _keep_busy(running, reloads)
            yield f"taking up {name}", running.peak_megabytes()


def _keep_busy(running: Rig, reloads: int) -> None:
    """With a backlog, until the worker has taken up so many models."""
    values = messages("medium", 60_000, reloads * 1_000_000)
    while running.workers[0].metric("fervor_model_reloads_total", result="loaded") < reloads:
        earlier = running.progress.ends()
        publish(running.cluster, values)
        wait_until(lambda: running.progress.reached(earlier))  # noqa: B023


def _adapt(bundle: Any) -> None:
    """Changes the tables that `train --from` does, in every language."""
    for model in bundle.models.values():
        model.last_layer.ngrams[1] += 0.01
        model.opinions[1] ^= True


def _retrain(bundle: Any) -> None:
    """Changes every large table."""
    _adapt(bundle)
    bundle.profiles["en"].logs[:] -= 0.5
    for model in bundle.models.values():
        extractor = model.extractor
        tables = extractor.vocabulary.nativeness, extractor.ngrams.pairs, model.themes.rows
        for table in *tables, extractor.network.filters.codes:
            table[[1, -2]] = table[[-2, 1]]


CHANGES = {"an adapted model": _adapt, "a wholly new model": _retrain}
