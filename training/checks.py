"""Refuses ratings that would teach a model harm, and a model that has learned it."""

import numpy as np
from scipy.stats import mannwhitneyu
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from fervor.classifier import Classifier
from fervor.errors import FervorError
from fervor.labels import ENDS
from training.corpus import Corpus

SAMPLE = 1500  # reviews of a kind
FEWEST = 10  # on each side of three stars, for a file to be judged
WEAKEST = 0.6  # of pairs in the right order: chance gives 0.5, and real corpora over 0.8
OBVIOUS = ("Terrible. Never again.", "Wonderful. I absolutely love it!")  # one of each end


def check_ratings(corpus: Corpus) -> None:
    """Of each file, and of all together: the stars must follow the texts, and the right way."""
    model = Classifier.load()
    parts = [(name, corpus.take(corpus.sources == n)) for n, name in enumerate(corpus.names)]
    if len(parts) > 1:
        parts.append(("these files", corpus))
    for name, part in parts:
        low, high = (part.take(side).sample(SAMPLE, 0) for side in (part.stars < 3, part.stars > 3))
        if min(len(low), len(high)) < FEWEST:
            continue
        texts, is_high = low.texts + high.texts, np.arange(len(low) + len(high)) >= len(low)
        scores = model.score(texts)
        direction = _direction(scores.very_positive - scores.very_negative, is_high, chance=0.001)
        if direction < 0:
            raise FervorError(
                f"The ratings of {name} run against their texts: the angrier a review, the higher "
                "its rating. If 1 is the best, as in school grades or ranks, turn the ratings "
                "round. No model was written."
            )
        # The bundled model may not know the language or the jargon, so let the texts speak too.
        chance = 0.1 if np.isnan(scores.very_positive).mean() > 0.5 else 1e-4
        if direction == 0 and _direction(_predicted(texts, is_high), is_high, chance) <= 0:
            raise FervorError(
                f"The ratings of {name} have next to nothing to do with their texts. One column "
                "may have been sorted without the others, or the wrong one read as the rating or "
                "the text. No model was written."
            )


def check_model(model: Classifier, corpus: Corpus) -> None:
    """`corpus` is what it was trained on."""
    sample = corpus.sample(SAMPLE, seed=0)
    labels, obvious = model.score(sample.texts).labels, model.score(OBVIOUS).labels
    for end, label in enumerate(ENDS):
        flagged, true = np.mean(labels == label), sample.ends[:, end].mean()
        if flagged > (2 + true) / 3:
            raise FervorError(
                f"The new model calls {flagged:.0%} of the reviews {label}, and {true:.0%} are "
                "rated so. Many ratings may not belong to their texts. No model was written."
            )
        if "en" in model.languages and obvious[1 - end] == label:
            raise FervorError(
                f"The new model calls {OBVIOUS[1 - end]!r} {label}. Some of the ratings or "
                "verdicts may be the wrong way round. No model was written."
            )


def _direction(guesses: np.ndarray, is_high: np.ndarray, chance: float) -> int:
    """1 if high ratings have the higher guesses, -1 if the lower, and 0 if it is too close."""
    known = ~np.isnan(guesses)
    high, low = guesses[known & is_high], guesses[known & ~is_high]
    if min(len(low), len(high)) < FEWEST:
        return 0
    test = mannwhitneyu(high, low)
    in_order = test.statistic / (len(high) * len(low))
    if not test.pvalue < chance or max(in_order, 1 - in_order) < WEAKEST:
        return 0
    return 1 if in_order > 0.5 else -1


def _predicted(texts: list[str], is_high: np.ndarray) -> np.ndarray:
    """A guess for each review, by a quick model of the others. Its features suit any script."""
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    features = vectorizer.fit_transform(text[:1000] for text in texts)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_predict(Ridge(), features, is_high.astype(int), cv=folds)
