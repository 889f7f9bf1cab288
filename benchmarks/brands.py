"""Brand monitoring: false and real spikes in a seeded simulation, memory, and real corpora.

Run as a module, it lists the spikes of the dated corpora.
"""

import itertools
import tracemalloc
from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np

from benchmarks.peer import DATA, Line, corpus
from fervor import Classifier
from fervor.review import Review
from stream_app.brands.spike import describe
from stream_app.messages.shapes import Spike
from tests.support.tallies import START, Feed, delays, labels, theme_delays, with_themes

CORPORA = (
    "train/trustpilot_pet_insurance",
    "train/threads_app",
    "other-languages/de_trustpilot_bahn",
    "other-languages/es_trustpilot",
    "other-languages/fr_insurance",
)


def run(quick: bool) -> list[Line]:
    count, runs = (200_000, 300) if quick else (1_000_000, 2000)
    lines = []
    for share in 0.03, 0.1, 0.2, 0.4:
        codes, times = labels(1, (count, share)), START + 30.0 * np.arange(count)
        tags = with_themes(2, codes)
        for size in count, 2000, 500:
            brands = [f"Brand {n // size}" for n in range(count)]
            false = len(Feed().send(codes, times=times, brands=brands, tags=tags, batch=20_000))
            name = f"false spikes at {share:.0%}, brands of {size:,} reviews"
            lines.append(Line(name, "in 100,000", false * 1e5 / count, target="<= 2"))
    for history in 150, 300, 1000:
        late, name = delays(history, runs), f"10% to 50% after {history} reviews"
        lines += [
            Line(
                f"{name}, caught within 50", "% of runs", 100 * np.mean(late <= 50), target=">= 95"
            ),
            Line(f"{name}, median delay", "reviews", float(np.median(late))),
        ]
    for usual, history in itertools.product((0.03, 0.05), (500, 2000)):
        late = theme_delays(history, runs // 4, usual)
        name = f"a theme triples from {usual:.0%} after {history} reviews"
        lines += [
            Line(f"{name}, caught within 600", "% of runs", 100 * np.mean(late <= 600)),
            Line(f"{name}, median delay", "reviews", float(np.median(late))),
        ]
    lines.append(Line(f"memory of a monitor, {count:,} brands", "MB", _megabytes(count)))
    return lines + [Line(f"spikes in {name}", "spikes", len([*spikes(name)])) for name in CORPORA]


def _megabytes(brands: int) -> float:
    """The most that one monitor holds between tallies, with 1,000 busy brands among the rest."""
    feed, most = Feed(), 0
    feed.send(labels(0, (1, 0.1)))
    tracemalloc.start()
    for first in range(0, brands, 10_000):
        names = [f"Brand {n}" for n in range(first, first + 10_000)]
        names += [f"Busy {n % 1000}" for n in range(10_000)]
        feed.send(labels(first, (len(names), 0.1)), times=START + first, brands=names, batch=20_000)
        del names, feed.tallies[:], feed.rises[:]
        most = max(most, tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    return most / 1e6


def spikes(name: str) -> Iterator[Spike]:
    """With the bundled model, and the reviews in order of time, as `fervor replay` sends them."""
    rows = sorted(
        (row for row in corpus(DATA / f"{name}.jsonl.gz") if row.get("time")), key=_seconds
    )
    reviews = [Review(row["text"], title=row.get("title"), brand=row.get("brand")) for row in rows]
    scores = Classifier.load().score([r.text for r in reviews], [r.title for r in reviews])
    found = {(0, offset): review for offset, review in enumerate(reviews)}
    times, brands = np.array([*map(_seconds, rows)]), [review.brand for review in reviews]
    for rise in Feed().send(scores.codes, times=times, brands=brands, tags=scores.tags):
        yield describe(rise, found)


def _seconds(row: dict[str, str]) -> float:
    time = datetime.fromisoformat(row["time"])
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


if __name__ == "__main__":
    for name in CORPORA:
        for spike in spikes(name):
            print(
                f"{spike.detected[:10]} {spike.brand}: {spike.extreme} of {spike.reviews} "
                f"{spike.subject}, usually {spike.usual_share:.0%}; {', '.join(spike.themes)}; "
                f"{spike.near_copy_share:.0%} near-copies; "
                f"{', '.join(phrase.text for phrase in spike.phrases)}"
            )
