import html
import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fervor.features import scan
from fervor.kernel.scan import ELONGATED, STOP, UPPERCASE

thorough = settings(max_examples=300)


def scanned(text):
    data = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
    _, keys, accents, *rest = scan(data)
    return data, *(column.tolist() for column in [keys ^ accents, *rest])


def keys(text):
    return scanned(text)[1]


def pieces(text):
    data, _, _, starts, ends = scanned(text)
    return [data[start:end].decode() for start, end in zip(starts, ends, strict=True)]


def having(shape, text):
    return [p for p, s in zip(pieces(text), scanned(text)[2], strict=True) if s & shape]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("NEVER Again", "never again"),
        ("wouldn’t won`t isn&#39;t can&rsquo;t", "wouldn't won't isn't can't"),
        ("one<br />two<BR>three<a href='x.html'>four</a>", "one two three four"),
        ("salt &amp; pepper&nbsp;&#x21;", "salt & pepper!"),
        ("a\u00a0b\u2003c\r\nd\te\u200bf\0g", "a b c d e f g"),
        ("cafe\u0301 CAFÉ caf&eacute;", "café café café"),
        ("sooooo goooood!!!!!", "soo good!!"),
        ("l'hôtel n’est dell'albergo", "l hôtel n est dell albergo"),
        ("Didnâ€™t dÃ©Ã§u schÃ¶n Â¡aÃ±o ðŸ˜¡", "Didn't déçu schön ¡año 😡"),
        ("☐ Bad, so bad\n☑ Good ☐ Poor ☑ Cheap\n[ ] Dull<br>[x] Fun", "☑ Good ☑ Cheap [x] Fun"),
        ("👍🏽❤️", "👍 ❤"),
        ("\ufeffbro\ud83dken", "broken"),
        ("ｗｉｄｅ 𝐛𝐨𝐥𝐝 УЖАС", "wide bold ужас"),
    ],
)
def test_ways_of_writing_one_thing_read_alike(written, plain):
    assert keys(written) == keys(plain)


def test_different_words_stay_different():
    words = "we'll well god good 100 1000 abcdefgh abcdefghi abcdefghabcdefgh ! !! ? да ад"
    words += " schon schön ano año à á â aé áe Ã"
    assert len(set(keys(words))) == len(words.split())


@pytest.mark.parametrize(
    "text", ["i <3 it", "broke in <a week and cost > 50", "<awful>", "R&D; fish &chips", "<b never"]
)
def test_what_only_looks_like_markup_is_kept(text):
    assert "".join(pieces(text)) == text.replace(" ", "")


def test_a_tag_left_open_does_not_swallow_the_review():
    assert pieces("<div a=b " + "bad " * 200 + ">").count("bad") == 200


def test_shouting_elongation_and_sentence_ends_are_marked():
    text = "I said NO, it's baaad!! 3.5 is Low. Why?"
    assert having(UPPERCASE, text) == ["NO"]
    assert having(ELONGATED, text) == ["baaad", "!!"]
    assert having(STOP, text) == ["!!", ".", "?"]


@thorough
@given(st.text("abzAZ09' .,!@[{", max_size=60))
def test_ascii_is_cut_as_the_obvious_expression_cuts_it(text):
    expression = r"[a-z0-9](?:[a-z0-9]|'(?=[bz]))*|(?<![a-z])'|'(?!a)|([^a-z0-9 '])\1*"
    assert pieces(text) == [match[0] for match in re.finditer(expression, text, re.I)]


@thorough
@given(
    st.lists(
        st.tuples(st.text("abzAB", min_size=1, max_size=20), st.sampled_from([" ", "  ", ", "])),
        min_size=15,  # so that words lie across the ends of the 64 bytes that are read at once
    )
)
def test_the_quick_and_the_general_reading_of_words_agree(words):
    quick = "".join(word + gap for word, gap in words)
    general = "".join(f"{word}\u00ad{gap}" for word, gap in words)  # silent, but no ASCII
    assert scanned(quick)[1:3] == scanned(general)[1:3]


@thorough
@given(st.text(st.sampled_from("aeN àéÉîñöçßøł'.!>\""), max_size=30))
def test_decomposing_or_escaping_a_text_changes_nothing(text):
    assert keys(unicodedata.normalize("NFD", text)) == keys(text) == keys(html.escape(text))


@thorough
@given(st.binary(max_size=80) | st.text("<&#;x/abr =>1\U0010ffff", max_size=40).map(str.encode))
def test_any_bytes_give_spans_in_order_and_inside_the_text(data):
    _, _, _, starts, ends = scanned(data)
    assert (np.diff([0, *np.ravel([starts, ends], "F"), len(data)]) >= 0).all()
