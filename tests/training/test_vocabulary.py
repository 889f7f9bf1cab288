import numpy as np
import pytest

from training.vocabulary import build_vocabulary

TEXTS = ["I think the terrible staff at Zorblat said I was wrong. Terrible!", "it is bad"] * 40


@pytest.fixture(scope="module")
def vocabulary():
    return build_vocabulary([*TEXTS, "once"])


def read(vocabulary, text):
    return [vocabulary.words[word] for word in vocabulary.encode([text]).ids]


def test_names_and_rare_words_are_one_unknown_word(vocabulary):
    assert read(vocabulary, "I think Zorblat zorblat once is bad") == [
        "i",
        "think",
        "",
        "is",
        "bad",
    ]


def test_slips_and_drawn_out_words_read_as_the_word(vocabulary):
    assert set(read(vocabulary, "terible terrable terrilbe teeeerrible")) == {"terrible"}
    assert read(vocabulary, "baaaad baaaddd") == ["bad", "bad"]


def test_a_language_that_capitalises_its_nouns_keeps_them():
    vocabulary = build_vocabulary(["das Essen war eine Katastrophe und der Wein auch"] * 9)
    assert "katastrophe" in vocabulary.words


def test_spellings_that_lower_case_or_unescape_oddly_still_load():
    texts = ["İyi ΟΔΟΣ ǅ ẞ &#150; &#x80; &amp;amp; &lt;b&gt; ﬁn &#1; &#xD800;a \u0345 ⒜ Ⅷ"] * 3
    assert np.count_nonzero(build_vocabulary(texts).encode(texts).ids) > 20


def test_some_texts_can_be_taken_from_many(vocabulary):
    texts = ["it is", "", "bad staff", "wrong"]
    taken = vocabulary.encode(texts).take(np.array([3, 1, 0]))
    expected = vocabulary.encode([texts[3], texts[1], texts[0]])
    assert (taken.ids.tolist(), taken.offsets.tolist()) == (expected.ids.tolist(), [0, 1, 1, 3])


def test_accents_that_change_a_word_are_kept_and_others_may_be_left_out():
    vocabulary = build_vocabulary(
        ["schon sehr schön, très déçu, für ein año"] * 40 + ["tres ano"] * 9
    )
    assert read(vocabulary, "schön schon año ano") == ["schön", "schon", "año", "ano"]
    assert (
        read(vocabulary, "tres trés decu deçu fur fuer")
        == ["très"] * 2 + ["déçu"] * 2 + ["für"] * 2
    )


def test_words_that_are_asked_for_are_kept():
    vocabulary = build_vocabulary(TEXTS, size=3, keep=["Zorblat ombudsman terible"])
    assert read(vocabulary, "zorblat Ombudsman terible") == ["zorblat", "ombudsman", "terible"]
