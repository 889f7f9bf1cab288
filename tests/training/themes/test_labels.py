import tomllib
from pathlib import Path

import numpy as np
import pytest

from fervor.labels import LANGUAGES, TAGS, THEMES
from training.themes.examples import examples, vocabulary
from training.themes.labels import targets
from training.themes.written import HARD, reviews_by_sentence, written_reviews
from training.vocabulary import build_vocabulary


def test_codes_name_tags_and_a_question_mark_is_a_toss_up():
    given = dict(zip(TAGS, targets("sw?F"), strict=True))
    assert {tag: p for tag, p in given.items() if p} == {"service": 1, "waiting": 0.5, "fraud": 1}
    assert not targets("-").any()


@pytest.mark.parametrize("language", LANGUAGES)
def test_examples_are_filled_in_and_show_every_urgent_kind(language):
    texts, known = examples(language, 3000, np.random.default_rng(0))
    assert not set("{|}<>") & set("".join(texts))
    urgent = known[:, len(THEMES) :]
    assert urgent.any(axis=0).all() and not np.isnan(urgent).any()
    assert 0.3 < urgent.any(axis=1).mean() < 0.7  # the rest are look-alikes


def test_a_vocabulary_keeps_the_rare_words_of_the_examples():
    kept = build_vocabulary(["a fine kettle"] * 3, keep=vocabulary("en"))
    assert {"ombudsman", "groped", "chargeback"} <= set(kept.words)


@pytest.mark.parametrize("language", LANGUAGES)
def test_written_reviews_have_every_star_and_every_tag(language):
    corpus, known = written_reviews(language)
    assert known.shape == (len(corpus), len(TAGS))
    assert set(corpus.stars) == {1, 2, 3, 4, 5}
    assert (known == 1).any(axis=0).all()


def test_a_written_review_has_the_tags_of_all_its_sentences():
    reviews = reviews_by_sentence()
    assert all(len(review.texts) > 1 and all(review.texts) for review in reviews)
    whole = reviews[0].as_one()
    assert whole.texts[0].endswith(reviews[0].texts[-1])
    assert whole.targets.tolist() == [targets("wsqb").tolist()]


def test_no_hard_text_that_is_tested_is_also_learned():
    root = Path(__file__).parents[3]
    files = [root / "tests/fervor/hard_texts.toml", root / "benchmarks/hard_kinds.toml"]
    kinds = [kind for file in files for kind in tomllib.loads(file.read_text("utf-8")).values()]
    tested = {text for kind in kinds for text in kind["texts"]}
    assert tested and not tested & set(written_reviews(HARD)[0].texts)
