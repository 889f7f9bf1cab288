"""The 2018 paper: each lexicon, under the same classifier, on five test sets."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from training.corpus import join
from training.evaluation.metrics import decisions
from training.lexicon import Counts, Lexicons, build_lexicons, classify, count_terms, flags, votes
from training.papers import datasets
from training.papers.published_lexicons import almatarneh, partition, sentiwords, so_cal
from training.papers.results import FLOOR, Results, floor
from training.progress import step
from training.tagging import load_pipeline, tag_texts, tag_words
from training.vocabulary import build_vocabulary

WORDS, QUICK_WORDS = 30_000, 8000
QUICK_REVIEWS = 2000  # of each corpus

Named = dict[tuple[str, str], Lexicons]  # the names of a pair's two rows


def run(data: Path, *, pipeline: str | None, quick: bool, seed: int) -> tuple[Results, Results]:
    """The very negative end, and the very positive."""
    nlp = load_pipeline(pipeline)  # the published lexicons mean nothing without tags
    lexicons = _published(data)
    with step("Reading the corpora"):
        parts = {}
        for name in sorted({datasets.MOVIES, *(f.name for f in data.glob("train/*.jsonl.gz"))}):
            part = datasets.reviews(data, f"train/{name}")
            parts[name] = part.sample(QUICK_REVIEWS, seed) if quick else part
        tests = {**datasets.blitzer(data), "movies": parts[datasets.MOVIES]}
        corpus = join(list(parts.values())).distinct()
        vocabulary = build_vocabulary(corpus.texts, size=QUICK_WORDS if quick else WORDS)
        tokens = vocabulary.encode(corpus.texts)
    terms = tag_words(vocabulary.words, tokens, pipeline=pipeline, seed=seed)
    counts = _large_enough(count_terms(terms, tokens, corpus))

    results: tuple[Results, Results] = (defaultdict(dict), defaultdict(dict))
    for dataset, test in tests.items():
        others = [part for part in counts if part.name not in test.names]
        for borderline in (1, 2):
            lexicons[_rows("our ", borderline)] = build_lexicons(others, borderline)
        if quick or dataset == "movies":  # spaCy would take twenty minutes over IMDB
            test_terms, test_tokens = terms, vocabulary.encode(test.texts)
        else:
            test_terms, test_tokens = tag_texts(nlp, test.texts)
        for end in (0, 1):
            results[end][FLOOR][dataset] = floor(test.ends[:, end])
        for rows, pair in lexicons.items():
            flagged = classify(votes(flags(test_terms, pair), test_tokens))
            for end, row in enumerate(rows):
                results[end][row][dataset] = decisions(test.ends[:, end], flagged[:, end])
    return results


def _large_enough(corpora: Iterable[Counts]) -> list[Counts]:
    """Less the third whose rarest rating has the fewest words: the mean weighs all alike."""
    ranked = sorted(corpora, key=lambda counts: counts.totals[counts.totals > 0].min())
    return ranked[len(ranked) // 3 :]


def _published(data: Path) -> Named:
    named: Named = {
        (f"{name} NP{number}", f"{name} PP{number}"): partition(ranks, number)
        for name, ranks in (("SO-CAL", so_cal(data)), ("SentiWords", sentiwords(data)))
        for number in (1, 2, 3, 4)
    }
    return named | {_rows("", borderline): almatarneh(data, borderline) for borderline in (1, 2)}


def _rows(whose: str, borderline: int) -> tuple[str, str]:
    return f"{whose}VERY-NEG B={borderline}", f"{whose}VERY-POS B={borderline}"
