"""A saved bundle, read by the kernel, decides as the experiments' own code does."""

import numpy as np
import pytest

from fervor import Classifier, storage
from fervor.features import COUNTED
from tests.support import rated
from training import lexicon
from training.corpus import Corpus
from training.papers import supervised_experiment
from training.recipes import holding_out, paper
from training.recipes import lexicon as lexicon_recipe

TRAIN, TEST = rated.corpus(500), rated.corpus(500, seed=1)


def served(bundle, folder, texts):
    """bool [texts, 2]: whether each end's probability passes its threshold."""
    storage.save(bundle, folder)
    model = Classifier.load(folder)
    scores = model.score(texts)
    return np.column_stack([scores.very_negative, scores.very_positive]) >= model.thresholds


def test_the_paper_recipe_decides_as_the_experiments_svm(tmp_path):
    bundle = paper.train(TRAIN, seed=0, spacy_pipeline=None)
    fits = supervised_experiment.predictions(
        bundle.extractor, holding_out.split(TRAIN, seed=0)[0], TEST, seed=0
    )
    expected = [
        flagged for _, row, flagged in fits if row == "SVM: 1g2g TF-IDF + Doc2Vec + lexicon"
    ]
    flagged = served(bundle, tmp_path, TEST.texts)
    assert (flagged == np.transpose(expected)).all()
    assert (flagged == TEST.ends).mean() > 0.85


@pytest.fixture(scope="module")
def lexicon_bundle():
    return lexicon_recipe.train(TRAIN, seed=0, spacy_pipeline=None)


def test_the_lexicon_recipe_decides_as_the_experiments_classifier(lexicon_bundle, tmp_path):
    near_ties = [f"{'horrible ' * 5000}{'wonderful ' * n}" for n in (4999, 5000, 5001)]
    texts = [*TEST.texts, "horrible and wonderful", *near_ties]
    extractor = lexicon_bundle.extractor
    names = ("very_negative", "not_very_negative", "very_positive", "not_very_positive")
    flags = extractor.word_classes[:, [COUNTED.index(name) for name in names]]
    votes = lexicon.votes(flags, extractor.vocabulary.encode(texts))
    assert (votes[-2] == 5000).all()
    assert (served(lexicon_bundle, tmp_path, texts) == lexicon.classify(votes)).all()


def test_a_text_with_no_word_of_the_lexicon_raises_no_alert():
    texts = ["a horrible kettle", "a wonderful kettle"] * 50
    corpus = Corpus.of([f"{text} {row}" for row, text in enumerate(texts)], [1, 5] * 50)
    model = Classifier(lexicon_recipe.train(corpus, seed=0, spacy_pipeline=None))
    labels = model.score(["a kettle", "horrible", "wonderful"]).labels
    assert labels.tolist() == ["neither", "very_negative", "very_positive"]
