"""Numbered reviews for a stream, and workers that are slow enough to be caught at work."""

import sys
from collections import Counter

from fervor import Classifier
from fervor.labels import ENDS
from tests.support.stream import ANGRY, GLAD, MILD, wait_until

TEXTS = [ANGRY, MILD, GLAD, MILD]


def worker_after(patch):
    """The command of a worker that first runs `patch`, with the real `score` at hand."""
    prelude = "import time; from fervor import Classifier; score = Classifier.score"
    return [
        sys.executable,
        "-c",
        f"{prelude}\n{patch}\nfrom fervor_cli.main import main; main(['worker'])",
    ]


# Small, slow batches, so that a fault finds work in hand however fast the machine is.
SLOW = worker_after("""
import stream_app.scoring.stage as stage; stage.MAX_BATCH = 50
Classifier.score = lambda *args, **options: time.sleep(0.05) or score(*args, **options)
""")


class Load:
    def __init__(self, stream):
        self.stream, self.count = stream, 0

    def send(self, count):
        numbers = range(self.count, self.count + count)
        self.count += count
        self.stream.send({"id": n, "brand": f"B{n % 31}", "text": TEXTS[n % 4]} for n in numbers)

    def repeats(self):
        """Checks that the alerts are the library's, with one alert_id each."""
        self.stream.wait_until_done()
        labels = Classifier.load().score(TEXTS).labels
        due = {(str(n), labels[n % 4]) for n in range(self.count) if labels[n % 4] in ENDS}
        got = Counter((a["review"]["id"], a["label"], a["alert_id"]) for a in self.stream.alerts())
        assert {(id, label) for id, label, _ in got} == due
        assert len(got) == len(due) > 0
        return got.total() - len(got)


def wait_for_work(worker, beyond=0):
    wait_until(lambda: worker.metric("fervor_reviews_total") > beyond)
