"""The bundled model beside nlptown's BERT and fastText, on the rows that BERT has scored."""

import functools
from typing import NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.peer import DATA, Line, corpus, fasttext_model, for_fasttext, stars
from fervor import Classifier
from training.evaluation.metrics import END_NAMES, calibration_error

TARGETS = {"test": ("0.775", "0.866"), "other-languages-test": ("0.71", "0.735")}
RARE = 0.05  # the share of a stream that the 2018 paper takes to be extreme: half at each end


class Rows(NamedTuple):
    """Of one corpus. The arrays are [review, end]."""

    texts: list[str]
    truth: np.ndarray
    bert: np.ndarray
    all_stars: bool


@functools.cache
def compared_rows(folder: str = "test") -> dict[str, Rows]:
    found = {}
    for name in sorted(file.name.partition(".")[0] for file in DATA.glob(f"{folder}/*.jsonl.gz")):
        path = DATA / "peers" / "nlptown" / f"{name}.csv"
        table = np.loadtxt(path, delimiter=",", skiprows=1)
        every = list(corpus(DATA / folder / f"{name}.jsonl.gz"))
        chosen = [every[int(row)] for row in table[:, 0]]
        given = np.array([stars(review) for review in chosen])
        texts = [review["text"] for review in chosen]
        found[name] = Rows(texts, given[:, None] == [1, 5], table[:, [1, 5]], 3 in given)
    return found


def probabilities(model: Classifier, texts: list[str]) -> np.ndarray:
    scores = model.score(texts)
    return np.nan_to_num(np.column_stack([scores.very_negative, scores.very_positive]))


def fasttext_probabilities(corpora: list[Rows]) -> list[np.ndarray]:
    import fasttext

    peer = fasttext.load_model(str(fasttext_model()))
    answers = (peer.predict(list(map(for_fasttext, rows.texts)), k=5) for rows in corpora)
    return [
        np.array([values[np.argsort(labels)[[0, 4]]] for labels, values in zip(*each, strict=True)])
        for each in answers
    ]


def precisions(corpora: list[Rows], answers: list[np.ndarray]) -> np.ndarray:
    """Average precision, [corpus, end]."""
    pairs = zip(corpora, answers, strict=True)
    return np.array([average_precision_score(rows.truth, p, average=None) for rows, p in pairs])


def run(quick: bool) -> list[Line]:
    model, english = Classifier.load(), list(compared_rows().values())
    lines = [line for folder in TARGETS for line in _beside_bert(model, folder)]
    ours = precisions(english, [probabilities(model, rows.texts) for rows in english]).mean(axis=0)
    theirs = precisions(english, fasttext_probabilities(english)).mean(axis=0)
    return lines + [
        Line(f"{name}, test, mean, beside fastText", "AP", ours[end], theirs[end])
        for end, name in enumerate(END_NAMES)
    ]


def _beside_bert(model: Classifier, folder: str) -> list[Line]:
    corpora = list(compared_rows(folder).values())
    ours, bert = [probabilities(model, rows.texts) for rows in corpora], [r.bert for r in corpora]
    by_us, by_bert = precisions(corpora, ours), precisions(corpora, bert)
    codes = np.concatenate([model.score(rows.texts).codes for rows in corpora])
    truth = np.concatenate([rows.truth for rows in corpora])
    lines = []
    for end, (name, target) in enumerate(zip(END_NAMES, TARGETS[folder], strict=True)):
        lines += [
            Line(f"{name}, {domain}, beside BERT", "AP", by_us[row, end], by_bert[row, end])
            for row, domain in enumerate(compared_rows(folder))
        ]
        means = by_us[:, end].mean(), by_bert[:, end].mean()
        lines.append(Line(f"{name}, {folder}, mean, beside BERT", "AP", *means, target))
        lines += _decisions(f"{name}, {folder}", truth, codes == end, end)
    errors = [_calibration_error(corpora, answers) for answers in (ours, bert)]
    name = f"Calibration, {folder}, beside BERT"
    return [*lines, Line(name, "ECE", errors[0], errors[1], "0.07 or less")]


def _decisions(name: str, truth: np.ndarray, flagged: np.ndarray, end: int) -> list[Line]:
    weights = np.where(truth.any(axis=1), RARE / 2, 1 - RARE)
    kinds = truth @ [1, 2]
    weights /= np.bincount(kinds)[kinds]
    rare_precision = np.average(truth[flagged, end], weights=weights[flagged])
    return [
        Line(f"{name}, default threshold", "recall", flagged[truth[:, end]].mean()),
        Line(f"{name}, default threshold", "precision", truth[flagged, end].mean()),
        Line(f"{name}, with {RARE:.0%} extremes", "precision", rare_precision),
    ]


def _calibration_error(corpora: list[Rows], answers: list[np.ndarray]) -> float:
    pairs = [(rows.truth, p) for rows, p in zip(corpora, answers, strict=True) if rows.all_stars]
    return float(
        np.mean([calibration_error(t[:, end], p[:, end]) for t, p in pairs for end in (0, 1)])
    )
