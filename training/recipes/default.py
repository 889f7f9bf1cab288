"""The default recipe: n-grams, Doc2Vec, lexicons and, if asked for, the network."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fervor.bundle import Extractor, LastLayer, Model, Network, Ngrams
from fervor.features import blank_layer
from fervor.vocabulary import Vocabulary
from training.corpus import Corpus, join
from training.doc2vec import word_vectors
from training.evaluation.metrics import END_NAMES, average_precision, best_threshold
from training.features import FeatureRows, extract
from training.lexicon import MIN_LEXICON_COUNT, word_flags
from training.ngrams import common_pairs, ngram_rows
from training.opinions import with_opinions
from training.progress import step
from training.recipes import holding_out
from training.recipes.blend import Directions, blend, dense_directions, ngram_directions
from training.tagging import Term, tag_words
from training.vocabulary import build_vocabulary
from training.word_classes import word_classes

MOST_PAIRS = 250_000
MOST_FOR_DENSE = 100_000  # reviews; a hundred weights need no more


class Draft(NamedTuple):
    """A model but for its last layer."""

    extractor: Extractor
    directions: Directions

    def with_network(self, network: Network, directions: np.ndarray) -> "Draft":
        extractor = replace(self.extractor, network=network)
        return Draft(extractor, self.directions | {"network": directions})


def train(corpus: Corpus, *, seed: int, spacy_pipeline: str | None, network: bool) -> Model:
    if network:  # first, so that a missing extra is reported before any work
        from training.network.distilling import train_network

    corpus, held_out = holding_out.split(corpus, seed)
    with step("Finding the words"):
        vocabulary = build_vocabulary(corpus.texts)
    model = tagged_draft(vocabulary, corpus, seed, spacy_pipeline)
    if network:
        model = model.with_network(*train_network(vocabulary, corpus, np.random.default_rng(seed)))
    return with_opinions(finish([model], [held_out], seed)[0], corpus)


def tagged_draft(
    vocabulary: Vocabulary, corpus: Corpus, seed: int, spacy_pipeline: str | None = None
) -> Draft:
    """With the lexicons' adjectives and adverbs found by spaCy."""
    tokens = vocabulary.encode(corpus.texts)
    terms = tag_words(vocabulary.words, tokens, pipeline=spacy_pipeline, seed=seed)
    return draft(vocabulary, terms, corpus, seed=seed)


def draft(
    vocabulary: Vocabulary,
    terms: Sequence[Term | None],
    corpus: Corpus,
    *,
    seed: int,
    made_up: Sequence[Corpus] = (),
    most_pairs: int = MOST_PAIRS,
) -> Draft:
    """Of these groups of features, only the n-grams learn from the `made_up` reviews too."""
    rng, both = np.random.default_rng(seed), join([corpus, *made_up])
    all_tokens = vocabulary.encode(both.with_some_titles(rng))
    tokens = all_tokens.take(np.arange(len(corpus))) if made_up else all_tokens
    with step("Fitting the n-grams"):
        ngrams = Ngrams(common_pairs(tokens, most=most_pairs, min_count=2))
        directions = {
            "ngrams": ngram_directions(ngram_rows(all_tokens, len(vocabulary), ngrams), both, seed)
        }
    classes = word_classes(
        vocabulary, word_flags(terms, tokens, corpus, min_count=MIN_LEXICON_COUNT)
    )
    doc2vec = word_vectors(tokens, len(vocabulary), seed=seed)
    extractor = Extractor(vocabulary, classes, ngrams, doc2vec)
    with step("Fitting Doc2Vec and the lexicon features"):
        rows, sample = _readable(extractor, corpus.sample(MOST_FOR_DENSE, seed), rng)
        for group in ("doc2vec", "lexicon"):
            directions[group] = dense_directions(getattr(rows, group), sample)
    return Draft(extractor, directions)


def finish(drafts: Sequence[Draft], held_out: Sequence[Corpus], seed: int) -> list[Model]:
    """Fits the last layers, and the thresholds, to reviews that the drafts have not seen."""
    rng, groups = np.random.default_rng(seed), set(drafts[0].directions)
    read = [_readable(each.extractor, own, rng) for each, own in zip(drafts, held_out, strict=True)]
    rows, stream = [rows for rows, _ in read], join([corpus for _, corpus in read])

    def layers(chosen: Iterable[str]) -> list[LastLayer]:
        directions = [{name: each.directions[name] for name in sorted(chosen)} for each in drafts]
        return [
            replace(blank_layer(each.extractor), **weights)
            for each, weights in zip(drafts, blend(directions, rows, stream), strict=True)
        ]

    def ends(chosen: Iterable[str]) -> list[tuple[np.ndarray, np.ndarray]]:
        logits = np.vstack(list(map(FeatureRows.logits, rows, layers(chosen))))
        return list(zip(stream.ends.T, expit(logits).T, strict=True))

    with step("Fitting and calibrating the last layer"):
        thresholds = []
        for name, (truth, probabilities) in zip(END_NAMES, ends(groups), strict=True):
            thresholds.append(round(best_threshold(truth, probabilities), 3))
            holding_out.report(name, truth, probabilities, probabilities >= thresholds[-1])
        # What each group of features adds, kept in the manifest.
        trials = {"all": groups}
        for group in sorted(groups):
            trials |= {f"{group} alone": {group}, f"without {group}": groups - {group}}
        figures = {
            name: [round(average_precision(*end), 4) for end in ends(chosen)]
            for name, chosen in trials.items()
        }
    about = {"held_out": len(stream), "held_out_average_precision": figures}
    return [
        Model(each.extractor, layer, (thresholds[0], thresholds[1]), about)
        for each, layer in zip(drafts, layers(groups), strict=True)
    ]


def _readable(
    extractor: Extractor, corpus: Corpus, rng: np.random.Generator
) -> tuple[FeatureRows, Corpus]:
    rows = extract(extractor, corpus.with_some_titles(rng))
    return rows.take(rows.readable), corpus.take(rows.readable)
