import random

import pytest

from fervor import Classifier
from fervor.errors import FervorError
from tests.support import rated
from training.checks import check_model, check_ratings
from training.corpus import Corpus, join
from training.intake import for_training

TEXTS, STARS = rated.invented(400)
# Words that the bundled model cannot read.
CIPHER = [text.lower().translate({97 + n: 0x430 + n for n in range(26)}) for text in TEXTS]


@pytest.mark.parametrize("texts", [TEXTS, CIPHER])
def test_ratings_that_follow_their_texts_pass(texts):
    assert len(for_training(Corpus.of(texts, STARS))) == 400


@pytest.mark.parametrize("texts", [TEXTS, CIPHER])
@pytest.mark.parametrize("seed", range(3))
def test_shuffled_ratings_are_refused(texts, seed):
    with pytest.raises(FervorError, match="sorted without the others"):
        for_training(Corpus.of(texts, random.Random(seed).sample(STARS, len(STARS))))


def test_one_file_of_reversed_ratings_is_named():
    grades = Corpus.of(TEXTS[:100], [6 - stars for stars in STARS[:100]], name="grades.csv")
    with pytest.raises(FervorError, match=r"grades\.csv run against.*1 is the best"):
        check_ratings(join([rated.corpus(1000, seed=1), grades]))


def test_files_of_one_rating_each_are_judged_together():
    swapped = [Corpus.of(TEXTS[0::5], [5] * 80), Corpus.of(TEXTS[4::5], [1] * 80)]
    with pytest.raises(FervorError, match="these files run against"):
        check_ratings(join(swapped))


def test_a_model_that_flags_nearly_all_is_refused():
    corpus = Corpus.of(TEXTS, STARS)
    check_model(Classifier.load(), corpus)
    with pytest.raises(FervorError, match="very_negative, and 20% are rated so"):
        check_model(Classifier.load(very_negative_threshold=0, very_positive_threshold=1), corpus)
