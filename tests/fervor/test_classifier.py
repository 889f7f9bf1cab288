import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fervor import Classifier, FervorError
from fervor.review import MAX_CHARACTERS
from fervor.utf8 import pack
from tests.support.models import random_bundle, random_texts

RANT = "Dreadful service. They lost my order and kept my money, never again!"
TEXTS = [RANT, "", "Mon colis n'est jamais arrivé chez moi", *random_texts(2500)]


@pytest.fixture(scope="module")
def model():
    return Classifier.load()


def bits(scores):
    return np.array([scores.very_negative, scores.very_positive]).T.tobytes()


def test_a_score_does_not_depend_on_its_batch_or_thread(model):
    with ThreadPoolExecutor(4) as pool:
        alone = b"".join(pool.map(lambda text: bits(model.score([text])), TEXTS))
    assert bits(model.score(TEXTS)) == bits(model.score(TEXTS, explain=True)) == alone


def test_a_score_does_not_depend_on_its_process(model):
    program = """import pickle, sys
model, texts = pickle.load(sys.stdin.buffer)
print(model.score(texts).very_negative.tolist())"""
    sent = pickle.dumps((model, TEXTS[:50]))
    other = subprocess.run([sys.executable, "-c", program], input=sent, capture_output=True)
    assert other.stdout.decode().strip() == str(model.score(TEXTS[:50]).very_negative.tolist())


def test_a_model_unpickles_from_read_only_memory():
    model, buffers = Classifier(random_bundle()), []
    sent = pickle.dumps(model, protocol=5, buffer_callback=buffers.append)
    copy = pickle.loads(sent, buffers=[bytes(buffer.raw()) for buffer in buffers])
    assert bits(copy.score(TEXTS[:50])) == bits(model.score(TEXTS[:50]))


@pytest.mark.parametrize("kind", [tuple, iter, np.array, lambda texts: np.array(texts, object)])
def test_any_sequence_of_texts_will_do(model, kind):
    assert bits(model.score(kind(TEXTS[:9]))) == bits(model.score(TEXTS[:9]))


def test_no_texts_give_no_scores(model):
    scores = model.score([], explain=True)
    assert (len(scores), len(scores.labels), scores.explanations([])) == (0, 0, [])


def test_utf8_buffers_score_as_their_texts_do(model):
    data, offsets = pack(TEXTS[:20])
    assert bits(model.score_utf8(np.frombuffer(data, np.uint8), offsets)) == bits(
        model.score(TEXTS[:20])
    )
    with pytest.raises(ValueError, match="inside the data"):
        model.score_utf8(np.frombuffer(data, np.uint8), offsets + 1)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \n<br>", "empty"),
        ("zxqv", "no_known_words"),
        ("???", "no_known_words"),
        ("Paketet kom aldrig fram och ingen svarar i telefon", "other_language"),
        ("bad " * (MAX_CHARACTERS // 4) + "!", "too_long"),
        ("😡" * (MAX_CHARACTERS + 1), "too_long"),
    ],
    ids=lambda value: value[:14],
)
def test_what_cannot_be_read_is_unscored_with_its_reason(model, text, reason):
    scores = model.score([text, RANT])
    assert scores.labels.tolist() == ["unscored", "very_negative"]
    assert scores.reasons.tolist() == [reason, None]
    assert np.isnan([scores.very_negative[0], scores.very_positive[0]]).all()
    assert model.explain(text).evidence == []


def test_the_limit_counts_characters_and_not_bytes(model):
    assert model.score(["😡" * MAX_CHARACTERS]).reasons.tolist() == [None]


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan")])
def test_a_missing_text_is_empty_and_a_missing_title_is_none(model, missing):
    assert model.score([missing]).reasons.tolist() == ["empty"]
    scores = model.score([missing, RANT, missing], [missing, missing, RANT], explain=True)
    assert bits(scores) == bits(model.score(["", RANT, RANT]))
    assert [phrases[0].field for phrases in scores.evidence([1, 2])] == ["text", "title"]


def test_a_model_without_themes_or_a_language_gives_none():
    scores = Classifier(random_bundle()).score(["it broke", ""])
    assert scores.themes.tolist() == scores.urgent.tolist() == [(), ()]
    assert scores.languages.tolist() == scores.urgent_sentences([0, 1]) == [None, None]
    assert np.isnan(scores.probability("safety")).all()


def test_outputs_are_asked_for_by_name(model):
    scores = model.score([RANT, "It is a kettle, and not bad.", "", "Wonderful, I love it!"])
    assert scores.extreme.tolist() == [True, False, False, True]
    np.testing.assert_array_equal(scores.probability("very_positive"), scores.very_positive)
    with pytest.raises(ValueError, match="very_positive, service"):
        scores.probability("joy")


def test_a_title_counts_with_its_text(model):
    text = "I ordered it on a weekday."
    scores = model.score([text, text, ""], [None, "Worst scam ever", "Worst scam ever"])
    assert scores.very_negative[0] < 0.5 < min(scores.very_negative[1:])


def test_thresholds_can_be_set_at_load(model):
    strict = Classifier.load(very_negative_threshold=1)
    assert strict.thresholds == (1, model.thresholds[1])
    assert strict.score([RANT]).labels.tolist() == ["neither"]
    with pytest.raises(FervorError, match="from 0 to 1"):
        Classifier.load(very_positive_threshold=90)


@pytest.mark.parametrize(
    ("texts", "fix"),
    [(RANT, r"score\(\[text\]\)"), ([RANT, 7], "is a int"), ({"text": RANT}, "one column")],
)
def test_a_wrong_argument_is_named(model, texts, fix):
    with pytest.raises(TypeError, match=fix):
        model.score(texts)


def test_the_twelve_features_are_counts_and_shares_of_the_words(model):
    features = model.explain("It is REALLY not good, sooo slow and never works!!!").features
    assert (features.negation_count, features.negation_proportion) == (2, 0.2)
    assert (features.uppercase_count, features.elongation_count) == (1, 2)
    assert features.intensifier_count >= 1
    assert features.very_negative_count >= 1


def test_evidence_keeps_a_negation_with_what_it_negates(model):
    phrases = [phrase.text for phrase in model.explain("The lamp is not worth it.").evidence]
    assert "not worth" in phrases[0]


PARTS = ["awful", "love it", "é", "😡", "\ud83d", "<br>", "&amp;", ". ", " ", " ", "not", "x"]
texts = st.lists(st.sampled_from(PARTS), max_size=25).map("".join)


@settings(max_examples=300)
@given(text=texts, title=st.none() | texts)
def test_each_phrase_is_its_span_of_the_original(model, text, title):
    evidence = model.explain(text, title).evidence
    for phrase in evidence:
        field = title if phrase.field == "title" else text
        assert 0 <= phrase.start < phrase.end <= len(field)
        assert field[phrase.start : phrase.end] == phrase.text == phrase.text.strip()
    assert [p.weight for p in evidence] == sorted((p.weight for p in evidence), reverse=True)
