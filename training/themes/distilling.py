"""The served theme heads: one student of several wider heads and a transformer.

The teachers' mean errs less than any one of them. Unlabelled reviews pass that on to the student.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from fervor.bundle import ThemeHead
from fervor.features import THEME_CHANNELS, THEME_HIDDEN
from fervor.labels import THEMES, URGENT_KINDS
from fervor.vocabulary import Tokens, end_to_end
from training.progress import step
from training.themes.head import Epoch, Plan, fit, fold, predict
from training.themes.training_set import TrainingSet
from training.themes.unlabelled import worth_asking
from training.themes.words import Language, Words

TEACHERS = [Plan(channels=128, hidden=64, epochs=3, word_dropout=0.1)] * 4
STUDENT = Plan(THEME_CHANNELS, THEME_HIDDEN, epochs=10, word_dropout=0.05)
STUDENT_SHARE = 0.35  # of the real reviews, in an epoch; with all, it learns the labels by heart
ASKED = 400_000  # English passages that the transformer reads
TRANSFORMERS_WEIGHT = 0.65
# Chosen on corpora left out of the training set: for a theme by F1, and for the urgent kinds to
# find about four in five, since a missed one costs more than a false one.
_OF_THEMES = [0.4, 0.42, 0.35, 0.32, 0.45, 0.46, 0.38, 0.35, 0.38]
THRESHOLDS = np.array(_OF_THEMES + [0.28] * len(URGENT_KINDS), np.float32)


def train_heads(
    languages: Mapping[str, Language],
    reviews: TrainingSet,
    transformer: Callable[[Sequence[str]], np.ndarray],
    rng: np.random.Generator,
) -> dict[str, ThemeHead]:
    """A head for each language. `transformer` gives English texts' [text, tag] probabilities."""
    with step("Placing the words"):
        words = Words(languages)
        features = words.features(reviews.unlabelled, rng)

    def labelled(share: float = 1) -> Epoch:
        epoch = reviews.epoch(languages, share, rng)
        tokens = words.encode({code: own.texts for code, own in epoch.items()})
        return tokens, np.vstack([own.targets for own in epoch.values()])

    teachers = [fit(plan, features, labelled, rng) for plan in TEACHERS]

    def mean(tokens: Tokens) -> np.ndarray:
        return np.mean([predict(teacher, tokens) for teacher in teachers], axis=0)

    with step("Asking the transformer"):
        passages = words.encode({"en": reviews.passages})
        rows = worth_asking(passages, predict(teachers[0], passages), ASKED, rng)
        asked, said = passages.take(rows), transformer([reviews.passages[row] for row in rows])
        blended = TRANSFORMERS_WEIGHT * said + (1 - TRANSFORMERS_WEIGHT) * mean(asked)

    unlabelled = words.encode(reviews.unlabelled)
    taught = mean(unlabelled)
    # All that may be urgent are in each epoch, as those are few.
    chances = STUDENT_SHARE + 5 * taught[:, len(THEMES) :].max(axis=1)

    def every_kind() -> Epoch:
        tokens, targets = labelled(STUDENT_SHARE)
        rows = np.flatnonzero(rng.random(len(chances)) < chances)
        tokens = end_to_end([tokens, unlabelled.take(rows), asked])
        return tokens, np.vstack([targets, taught[rows], blended])

    student = fit(STUDENT, features, every_kind, rng)
    return {code: fold(student, ids, THRESHOLDS) for code, ids in words.ids.items()}
