import numpy as np
import pytest

from training.bundled import links
from training.bundled.dictionaries import glossary, paraphrase, phrase_book


@pytest.mark.parametrize(
    ("language", "word"),
    [("de", "enttäuscht"), ("es", "decepcionadas"), ("fr", "déçue"), ("it", "deluso")],
)
def test_both_dictionaries_know_inflections(language, word):
    assert word in phrase_book(language)["disappointed"]
    assert glossary(language, ["xyz", word])["disappointed"] == [word]


def test_the_longest_stem_counts():
    found = glossary("de", ["unfreundliche", "freundliche", "chinaschrott"])
    assert (found["rude"], found["friendly"]) == (["unfreundliche"], ["freundliche"])
    assert found["junk"] == ["chinaschrott"]


def test_the_longest_phrase_goes_first_and_other_words_are_kept():
    book = {"not": ["nicht"], "not at all": ["gar nicht"]}
    assert paraphrase(["Not at all loud, Zed!"], book, {"loud": ["laut"]}, 0) == [
        "gar nicht laut , zed !"
    ]


def test_links_follow_likeness_unless_more_is_known():
    english = [f"e{at}" for at in range(40)]
    words, readings = [f"w{at}" for at in range(39)] + ["e0"], np.eye(40)
    guessed = links.nearest(readings, readings)
    found = links.corrected(guessed, words, english, [{"e7": ["w1"]}], shared=["e0"]).toarray()
    assert found[[0, 1, 2, 39]].argmax(axis=1).tolist() == [0, 7, 2, 0]
    np.testing.assert_allclose(found.sum(axis=1), 1, rtol=1e-5)
