"""The recipe of the bundled model: n-grams, Doc2Vec, lexicons and, if asked for, the network."""

import numpy as np
from scipy.special import expit

from fervor.bundle import Extractor, Model, Ngrams
from fervor.features import blank_layer
from training.corpus import Corpus
from training.doc2vec import word_vectors
from training.evaluation.metrics import END_NAMES, average_precision, best_threshold
from training.features import FeatureRows, extract
from training.lexicon import MIN_LEXICON_COUNT, word_flags
from training.ngrams import common_pairs, ngram_rows
from training.progress import step
from training.recipes import holding_out
from training.recipes.blend import Directions, blend, dense_directions, ngram_directions
from training.tagging import tag_words
from training.vocabulary import build_vocabulary
from training.word_classes import word_classes

MOST_PAIRS = 250_000
MOST_FOR_DENSE = 100_000  # reviews; a hundred weights need no more


def train(corpus: Corpus, *, seed: int, spacy_pipeline: str | None, network: bool) -> Model:
    if network:  # first, so that a missing extra is reported before any work
        from training.network.distilling import train_network

    rng = np.random.default_rng(seed)
    corpus, held_out = holding_out.split(corpus, seed)
    with step("Finding the words and pairs"):
        vocabulary = build_vocabulary(corpus.texts)
        tokens = vocabulary.encode(corpus.with_some_titles(rng))
        ngrams = Ngrams(common_pairs(tokens, most=MOST_PAIRS, min_count=2))
    terms = tag_words(vocabulary.words, tokens, pipeline=spacy_pipeline, seed=seed)
    in_lexicons = word_flags(terms, tokens, corpus, min_count=MIN_LEXICON_COUNT)
    doc2vec = word_vectors(tokens, len(vocabulary), seed=seed)
    directions: Directions = {}
    with step("Fitting the n-grams"):
        directions["ngrams"] = ngram_directions(
            ngram_rows(tokens, len(vocabulary), ngrams), corpus, seed
        )
    folded = None
    if network:
        folded, directions["network"] = train_network(vocabulary, corpus, rng)
    extractor = Extractor(
        vocabulary, word_classes(vocabulary, in_lexicons), ngrams, doc2vec, folded
    )

    with step("Fitting Doc2Vec and the lexicon features"):
        rows, sample = _readable(extractor, corpus.sample(MOST_FOR_DENSE, seed), rng)
        for group in ("doc2vec", "lexicon"):
            directions[group] = dense_directions(getattr(rows, group), sample)
    with step("Fitting and calibrating the last layer"):
        return _finish(extractor, directions, *_readable(extractor, held_out, rng))


def _readable(
    extractor: Extractor, corpus: Corpus, rng: np.random.Generator
) -> tuple[FeatureRows, Corpus]:
    rows = extract(extractor, corpus.with_some_titles(rng))
    return rows.take(rows.readable), corpus.take(rows.readable)


def _finish(
    extractor: Extractor, directions: Directions, rows: FeatureRows, held_out: Corpus
) -> Model:
    def precisions(groups: set[str]) -> list[float]:
        chosen = {group: directions[group] for group in sorted(groups)}
        logits = rows.logits(blend(blank_layer(extractor), chosen, rows, held_out))
        return [
            round(average_precision(*end), 4) for end in zip(held_out.ends.T, logits.T, strict=True)
        ]

    layer = blend(blank_layer(extractor), directions, rows, held_out)
    ends = list(zip(held_out.ends.T, expit(rows.logits(layer)).T, strict=True))
    negative, positive = (round(best_threshold(*end), 3) for end in ends)
    for name, (truth, probabilities), threshold in zip(
        END_NAMES, ends, (negative, positive), strict=True
    ):
        holding_out.report(name, truth, probabilities, probabilities >= threshold)
    # What each group of features adds, kept in the manifest.
    figures = {"all": precisions(set(directions))}
    for group in directions:
        figures[f"{group} alone"] = precisions({group})
        figures[f"without {group}"] = precisions(set(directions) - {group})
    about = {"held_out": len(held_out), "held_out_average_precision": figures}
    return Model(extractor, layer, (negative, positive), about)
