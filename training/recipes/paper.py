"""The 2019 paper's best model as a bundle: TF-IDF, Doc2Vec and lexicon, under a linear SVM."""

import numpy as np
from sklearn.svm import LinearSVC

from fervor.bundle import Extractor, LastLayer, Model, Ngrams
from fervor.features import COUNTED, COUNTS, blank_layer
from training.corpus import Corpus
from training.doc2vec import word_vectors
from training.features import FeatureRows, extract
from training.intake import at_most
from training.lexicon import MIN_LEXICON_COUNT, Lexicons, flags, word_flags
from training.ngrams import common_pairs, ngram_counts, paper_idf
from training.progress import step
from training.recipes import calibration, holding_out
from training.scaling import Scaling, side_by_side
from training.tagging import tag_words
from training.vocabulary import build_vocabulary
from training.word_classes import word_classes

MIN_TEXTS = 4  # that an n-gram must be in, as in the paper
MOST_PAIRS = 300_000
MOST_REVIEWS = 200_000


def train(corpus: Corpus, *, seed: int, spacy_pipeline: str | None) -> Model:
    corpus, held_out = holding_out.split(at_most(corpus, MOST_REVIEWS, seed), seed)
    extractor = build_extractor(corpus, seed=seed, spacy_pipeline=spacy_pipeline)
    with step("Fitting the SVMs"):
        layer = margins(extractor, extract(extractor, corpus.texts), corpus.ends, seed)
    return calibration.calibrated(extractor, layer, held_out)


def build_extractor(
    corpus: Corpus, *, seed: int, spacy_pipeline: str | None, lexicons: Lexicons | None = None
) -> Extractor:
    """Everything comes from `corpus`, the lexicons too unless they are given."""
    with step("Finding the words and pairs"):
        vocabulary = build_vocabulary(corpus.texts)
        tokens = vocabulary.encode(corpus.texts)
        pairs = common_pairs(tokens, most=MOST_PAIRS, min_count=MIN_TEXTS)
        idf = paper_idf(ngram_counts(tokens, len(vocabulary), pairs), min_texts=MIN_TEXTS)
    terms = tag_words(vocabulary.words, tokens, pipeline=spacy_pipeline, seed=seed)
    if lexicons:
        in_lexicons = flags(terms, lexicons)
    else:
        in_lexicons = word_flags(terms, tokens, corpus, min_count=MIN_LEXICON_COUNT)
    return Extractor(
        vocabulary=vocabulary,
        word_classes=word_classes(vocabulary, in_lexicons),
        ngrams=Ngrams(pairs, idf),
        doc2vec=word_vectors(tokens, len(vocabulary), seed=seed),
    )


def svm(seed: int) -> LinearSVC:
    return LinearSVC(random_state=seed)


def lexicon_columns(end: int) -> list[int]:
    """The paper's 12 features. At the very positive end, VERY-POS stands in for VERY-NEG."""
    other = ("very_positive", "very_negative")[end]
    counts = [column for column, name in enumerate(COUNTED) if not name.endswith(other)]
    return counts + [COUNTS + column for column in counts]


def margins(extractor: Extractor, rows: FeatureRows, ends: np.ndarray, seed: int) -> LastLayer:
    scaling, layer = Scaling(rows), blank_layer(extractor)
    doc2vec, lexicon = scaling.dense(rows, "doc2vec"), scaling.dense(rows, "lexicon")
    for end in (0, 1):
        columns = lexicon_columns(end)
        features = side_by_side([rows.ngrams, doc2vec, lexicon[:, columns]])
        fitted = svm(seed).fit(features, ends[:, end])
        parts = np.split(fitted.coef_[0], [rows.ngrams.shape[1], -len(columns)])
        layer.ngrams[:, end], layer.doc2vec[:, end], layer.lexicon[columns, end] = parts
        layer.bias[end] = fitted.intercept_[0]
    return scaling.undo(layer)
