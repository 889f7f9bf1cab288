"""What `fervor train --verdicts` gains from 300 verdicts on alerts, which follow the stars."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import precision_recall_curve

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
WEAK = 0.65  # F1
RARE = 0.25  # the share of an end's reviews that is kept, for a domain where they are rare


def run(quick: bool) -> list[Line]:
    """On the half of each test corpus that gave no verdict. The peer is the bundled model."""
    lines, bundled = [], Bundle.of(storage.load()[0].first)  # all of these are English
    for name, corpus, ends in domains():
        trials = [trial(bundled, corpus, seed) for seed in range(1 if quick else 4)]
        lines.append(Line(f"{name}, corrected texts", "right", np.mean([t[0] for t in trials])))
        figures = np.mean([t[1] for t in trials], axis=0)
        for end in ends:
            recall, f1, old_recall, old_f1, best_f1 = figures[end]
            what = f"{name}, {ENDS[end]}"
            lines.append(Line(what, "F1", f1, old_f1, "+0.02" if old_f1 < WEAK else ""))
            lines.append(Line(f"{what}, by the best threshold alone", "F1", best_f1, old_f1))
            lines.append(Line(what, "recall", recall, old_recall))
    return lines


def domains() -> Iterator[tuple[str, Corpus, list[int]]]:
    """Each corpus as it is, and with each end made rare. With each come the ends to report."""
    for path in sorted(DATA.glob("test/*.jsonl.gz")):
        corpus, name = load([path], tell=tell_nobody).distinct(), path.name.partition(".")[0]
        yield name, corpus, [0, 1]
        is_kept = np.random.default_rng(0).random(len(corpus)) < RARE
        for end in 0, 1:
            yield f"{name} made rare", corpus.take(is_kept | ~corpus.ends[:, end]), [end]


def trial(start: Bundle, corpus: Corpus, seed: int) -> tuple[float, list[list[float]]]:
    """The share of corrections that hold, and each end's figures."""
    seen, unseen = corpus.split(0.5, seed)
    old = Classifier(start)
    alerts = seen.take(old.score(seen.texts).extreme).sample(VERDICTS, seed)
    labels = np.where(alerts.ends.any(axis=1), alerts.ends.argmax(axis=1), NEITHER)
    verdicts = dict(zip(alerts.texts, labels.tolist(), strict=True))
    new = Classifier(correct.train(verdicts, start, seed=seed))

    is_corrected = old.score(alerts.texts).codes != labels
    held = (new.score(alerts.texts).codes == labels)[is_corrected].mean()
    after, before = new.score(unseen.texts), old.score(unseen.texts)
    figures = []
    for end, truth in enumerate(unseen.ends.T):
        now, was = decisions(truth, after.codes == end), decisions(truth, before.codes == end)
        best = best_f1(truth, np.nan_to_num(before.probability(ENDS[end])))
        figures.append([now.recall, now.f1, was.recall, was.f1, best])
    return held, figures


def best_f1(truth: np.ndarray, probabilities: np.ndarray) -> float:
    """With hindsight, and at any loss of recall."""
    precision, recall, _ = precision_recall_curve(truth, probabilities)
    return np.max(2 * precision * recall / (precision + recall).clip(1e-9))
