"""The 2019 paper: three classifiers on 19 sets of features, at both ends, on five data sets."""

import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.tree import DecisionTreeClassifier

from fervor.bundle import Extractor
from training.corpus import Corpus
from training.evaluation.metrics import decisions
from training.features import extract
from training.ngrams import ngram_counts, tf_idf
from training.papers import datasets
from training.papers.naive_bayes import SparseGaussianNB
from training.papers.published_lexicons import almatarneh
from training.papers.results import FLOOR, Results, floor
from training.progress import say, track
from training.recipes import paper
from training.scaling import Scaling, side_by_side
from training.tagging import load_pipeline

TEST_SHARE = 0.25
QUICK_REVIEWS = 400

NGRAMS = ("1g TF-IDF", "1g counts", "1g2g TF-IDF", "1g2g counts")
ADDED = ("Doc2Vec", "lexicon", "Doc2Vec + lexicon")
FEATURE_SETS = (*NGRAMS, *ADDED, *map(" + ".join, product(NGRAMS, ADDED)))
CLASSIFIERS = {
    "SVM": paper.svm,
    "NB": lambda seed: SparseGaussianNB(),
    "DT": lambda seed: DecisionTreeClassifier(random_state=seed),
}

Blocks = dict[str, np.ndarray | sparse.csr_matrix]


def run(data: Path, *, pipeline: str | None, quick: bool, seed: int) -> tuple[Results, Results]:
    """The very negative end, and the very positive."""
    load_pipeline(pipeline)  # the published lexicons mean nothing without tags
    lexicons = almatarneh(data, borderline=1)
    rows = [FLOOR, *map(": ".join, product(CLASSIFIERS, FEATURE_SETS))]
    results: tuple[Results, Results] = ({row: {} for row in rows}, {row: {} for row in rows})
    for name, corpus in {**datasets.blitzer(data), "hotels": datasets.hotels(data, seed)}.items():
        if quick:
            corpus = corpus.sample(QUICK_REVIEWS, seed)
        train, test = corpus.split(TEST_SHARE, seed)
        say(f"{name}: {len(train):,} reviews to train on, {len(test):,} to test")
        extractor = paper.build_extractor(
            train, seed=seed, spacy_pipeline=pipeline, lexicons=lexicons
        )
        for end in (0, 1):
            results[end][FLOOR][name] = floor(test.ends[:, end])
        fits = predictions(extractor, train, test, seed)
        for end, row, flagged in track(fits, "Fitting", 2 * len(CLASSIFIERS) * len(FEATURE_SETS)):
            results[end][row][name] = decisions(test.ends[:, end], flagged)
    return results


def predictions(
    extractor: Extractor, train: Corpus, test: Corpus, seed: int
) -> Iterator[tuple[int, str, np.ndarray]]:
    """For each end, classifier and set of features: which test reviews it flags."""
    texts, known = train.texts + test.texts, len(train)
    rows = extract(extractor, texts)
    scaling = Scaling(rows.take(np.arange(known)))
    blocks = _ngram_blocks(extractor, texts) | {"Doc2Vec": scaling.dense(rows, "doc2vec")}
    for end in (0, 1):
        blocks["lexicon"] = scaling.dense(rows, "lexicon")[:, paper.lexicon_columns(end)]
        for feature_set in FEATURE_SETS:
            features = side_by_side([blocks[part] for part in feature_set.split(" + ")])
            seen, unseen = features[:known], features[known:]
            for name, classifier in CLASSIFIERS.items():
                # On raw counts the SVM stops at scikit-learn's limit of iterations, and says so.
                with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                    fitted = classifier(seed).fit(seen, train.ends[:, end])
                yield end, f"{name}: {feature_set}", fitted.predict(unseen)


def _ngram_blocks(extractor: Extractor, texts: list[str]) -> Blocks:
    """The paper drops stop words from the counts. Here that drops the pairs that hold one too."""
    vocabulary, pairs, idf = extractor.vocabulary, extractor.ngrams.pairs, extractor.ngrams.idf
    assert idf is not None
    counts = ngram_counts(vocabulary.encode(texts), len(vocabulary), pairs)
    stop_words = np.array([word in ENGLISH_STOP_WORDS for word in vocabulary.words])
    stopped = np.concatenate([stop_words, stop_words[pairs].any(axis=1)])
    single = np.arange(len(idf)) < len(vocabulary)
    blocks: Blocks = {}
    for name, kept in (("1g", (idf > 0) & single), ("1g2g", idf > 0)):
        blocks[f"{name} TF-IDF"] = tf_idf(counts[:, kept], idf[kept])
        blocks[f"{name} counts"] = counts[:, kept & ~stopped]
    return blocks
