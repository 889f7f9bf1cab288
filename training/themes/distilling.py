"""The served theme heads: one student of several wider heads, which learn from the labels.

The teachers' mean errs less than any one of them. Unlabelled reviews pass that on to the student.
"""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from fervor.bundle import ThemeHead
from fervor.features import THEME_CHANNELS, THEME_HIDDEN
from fervor.labels import THEMES, URGENT_KINDS
from fervor.vocabulary import end_to_end
from training.progress import step
from training.themes.head import Epoch, Plan, fit, fold, predict
from training.themes.training_set import TrainingSet
from training.themes.words import Language, Words

TEACHERS = [Plan(channels=128, hidden=64, epochs=3, word_dropout=0.1)] * 6
STUDENT = Plan(THEME_CHANNELS, THEME_HIDDEN, epochs=6, word_dropout=0.05)
STUDENT_SHARE = 0.35  # of the real reviews, in an epoch; with all, it learns the labels by heart
# Chosen on corpora left out by `without`: for a theme by F1, and for the urgent kinds to find about
# three in four, since a missed one costs more than a false one.
_OF_THEMES = [0.38, 0.52, 0.32, 0.38, 0.47, 0.45, 0.33, 0.28, 0.45]
THRESHOLDS = np.array(_OF_THEMES + [0.3] * len(URGENT_KINDS), np.float32)


def train_heads(
    languages: Mapping[str, Language],
    data: Path,
    rng: np.random.Generator,
    without: Collection[str] = (),
) -> dict[str, ThemeHead]:
    """A head for each language, from the corpora in `data` but for those named in `without`."""
    with step("Reading the labelled reviews, and placing the words"):
        words, reviews = Words(languages), TrainingSet(data, rng, without)
        features = words.features(reviews.unlabelled, rng)

    def labelled(share: float = 1) -> Epoch:
        epoch = reviews.epoch(languages, share, rng)
        tokens = words.encode({code: own.texts for code, own in epoch.items()})
        return tokens, np.vstack([own.targets for own in epoch.values()])

    unlabelled = words.encode(reviews.unlabelled)
    each = [predict(fit(plan, features, labelled, rng), unlabelled) for plan in TEACHERS]
    taught = np.mean(each, axis=0)
    # All that may be urgent are in each epoch, as those are few.
    chances = STUDENT_SHARE + 5 * taught[:, len(THEMES) :].max(axis=1)

    def both() -> Epoch:
        tokens, targets = labelled(STUDENT_SHARE)
        rows = np.flatnonzero(rng.random(len(chances)) < chances)
        return end_to_end([tokens, unlabelled.take(rows)]), np.vstack([targets, taught[rows]])

    student = fit(STUDENT, features, both, rng)
    return {code: fold(student, ids, THRESHOLDS) for code, ids in words.ids.items()}
