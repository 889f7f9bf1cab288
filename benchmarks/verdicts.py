"""What `fervor train --verdicts` gains from 300 verdicts on alerts, which follow the stars."""

import numpy as np

from benchmarks.peer import DATA, Line
from fervor import Classifier, storage
from fervor.bundle import Bundle
from fervor.files.layout import tell_nobody
from fervor.labels import ENDS, NEITHER
from training.corpus import Corpus
from training.evaluation.metrics import decisions
from training.intake import load
from training.recipes import correct

VERDICTS = 300


def run(quick: bool) -> list[Line]:
    """On the half of each test corpus that gave no verdict. The peer is the bundled model."""
    lines, bundled = [], Bundle.of(storage.load()[0].first)  # all of these are English
    for path in sorted(DATA.glob("test/*.jsonl.gz")):
        corpus, name = load([path], tell=tell_nobody).distinct(), path.name.partition(".")[0]
        trials = [trial(bundled, corpus, seed) for seed in range(1 if quick else 3)]
        lines.append(Line(f"{name}, corrected texts", "right", np.mean([t[0] for t in trials])))
        for end, (after, before) in zip(ENDS, np.mean([t[1] for t in trials], axis=0), strict=True):
            lines.append(Line(f"{name}, {end}", "F1", after[2], before[2], "+0.02 where weak"))
            lines.append(Line(f"{name}, {end}", "recall", after[1], before[1]))
    return lines


def trial(start: Bundle, corpus: Corpus, seed: int) -> tuple[float, list]:
    """The share of corrections that hold, and `Decisions` for each end, after and before."""
    seen, unseen = corpus.split(0.5, seed)
    old = Classifier(start)
    alerts = seen.take(old.score(seen.texts).extreme).sample(VERDICTS, seed)
    labels = np.where(alerts.ends.any(axis=1), alerts.ends.argmax(axis=1), NEITHER)
    verdicts = dict(zip(alerts.texts, labels.tolist(), strict=True))
    new = Classifier(correct.train(verdicts, start, seed=seed))

    is_corrected = old.score(alerts.texts).codes != labels
    held = (new.score(alerts.texts).codes == labels)[is_corrected].mean()
    codes = [model.score(unseen.texts).codes for model in (new, old)]
    return held, [[decisions(unseen.ends[:, end], c == end) for c in codes] for end in (0, 1)]
