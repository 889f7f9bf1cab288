"""The kernel's theme head against a few slow, obvious lines."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from fervor import Classifier, storage
from fervor.bundle import ThemeHead
from fervor.labels import TAGS, THEMES, URGENT_KINDS
from tests.support.models import random_bundle, random_texts, with_keyword_themes


def sentences(words):
    start = 0
    while start < len(words):
        stops = (
            end for end in range(start + 4, start + 20) if words[end - 1 : end] in (["."], ["!!!"])
        )
        end = next(stops, start + 20)
        end = end if end < len(words) - 1 else len(words)
        yield slice(start, end)
        start = end


def oracle(head, ids, words):
    rows, count = head.rows[ids].astype(float), len(ids)
    peaks = np.array([rows[part].max(axis=0, initial=0) for part in sentences(words)])
    each = np.maximum(peaks @ head.sentence[:-1] + head.sentence[-1], 0) @ head.outputs[:32]
    pooled = np.append(peaks.max(axis=0), rows.sum(axis=0) / max(np.sqrt(count), count / 16))
    whole = np.maximum(pooled @ head.text[:-1] + head.text[-1], 0) @ head.outputs[32:64]
    return expit(each.max(axis=0) + whole + head.outputs[64])


def test_the_kernel_gives_what_the_obvious_lines_give(tmp_path):
    rng, model = np.random.default_rng(0), random_bundle()
    vocabulary = model.extractor.vocabulary
    head = ThemeHead(
        rows=rng.integers(-127, 128, (len(vocabulary), 64), np.int8),
        sentence=rng.normal(0, 0.002, (65, 32)),
        text=rng.normal(0, 0.0005, (129, 32)),
        outputs=rng.normal(0, 0.2, (65, len(TAGS))),
        thresholds=rng.uniform(0.4, 0.7, len(TAGS)),
    )
    storage.save(replace(model, themes=head), tmp_path)
    texts = random_texts(200) + random_texts(5, longest=3000)
    scores = Classifier.load(tmp_path).score(texts)

    served = np.transpose([scores.probability(tag) for tag in TAGS])
    expected = [oracle(head, vocabulary.encode([text]).ids, text.split()) for text in texts]
    assert np.std(expected, axis=0).min() > 0.03
    np.testing.assert_allclose(served, expected, atol=0.005)  # the weights are rounded
    for row, given in enumerate(served >= head.thresholds):
        assert scores.themes[row] + scores.urgent[row] == tuple(np.array(TAGS)[given])
        assert set(scores.themes[row]) <= set(THEMES) and set(scores.urgent[row]) <= set(
            URGENT_KINDS
        )


@pytest.fixture(scope="module")
def model():
    always_praising = replace(random_bundle(), thresholds=(1, 0))
    return Classifier(
        with_keyword_themes(always_praising, {"quality": "kettle", "safety": "broke"})
    )


def test_an_urgent_report_is_never_very_positive(model):
    scores = model.score(["lovely kettle", "the lovely kettle broke", ""])
    assert scores.labels.tolist() == ["very_positive", "neither", "unscored"]
    assert scores.to_arrow().select(["themes", "urgent"]).to_pydict() == {
        "themes": [["quality"], ["quality"], []],
        "urgent": [[], ["safety"], []],
    }


LONG = "it was " * 12 + "broke" + " so so" * 9 + "."


@pytest.mark.parametrize(
    ("title", "text", "field", "sentence"),
    [
        (
            None,
            "It was 😡 bad. So the kettle broke. It was not good.",
            "text",
            "So the kettle broke.",
        ),
        (None, f"It was very good. {LONG} It was not good.", "text", LONG),
        ("The lovely kettle broke", "It was not good.", "title", "The lovely kettle broke"),
        ("Bad", "The kettle broke. It was not good.", "text", "The kettle broke."),
    ],
)
def test_the_urgent_sentence_is_given_whole(model, title, text, field, sentence):
    found, none = model.score([text, "good"], [title, None]).urgent_sentences([0, 1])
    assert (found.text, found.field, none) == (sentence, field, None)
    assert (title if field == "title" else text)[found.start : found.end] == sentence
