import numpy as np
import pytest

from tests.support import needs
from training.themes.labels import CODES, targets

pytestmark = pytest.mark.slow


@pytest.fixture
def transformer():
    needs.package("jax")
    from training.themes import transformer

    return transformer


def test_the_trained_layers_give_what_the_served_ones_do_whatever_the_padding(transformer):
    encoder = transformer.Encoder(transformer.ENGLISH)
    texts = ["The parcel came late, and its box was crushed."]
    [(_, served)], [pieces] = encoder.states(texts), encoder.pieces(texts)
    padded = np.array([pieces + [0] * 5])
    mask = np.where(padded > 0, 0, -1e4)
    trained = transformer.states(encoder.weights, encoder.embedded(padded), mask, 6, 12)
    assert np.corrcoef(served.ravel(), trained[:, : len(pieces)].ravel())[0, 1] > 0.98


def test_a_text_is_cut_at_the_given_length_and_no_sooner(transformer):
    assert len(transformer.Encoder(transformer.ENGLISH, 150).pieces(["late " * 200])[0]) == 150


def test_fine_tuning_carries_a_label_to_words_that_it_never_saw(transformer, monkeypatch):
    monkeypatch.setattr(transformer, "_PIECES_AT_ONCE", 48)
    monkeypatch.setattr(transformer, "LENGTHS", (12,))
    labels = {"too expensive": "p", "really cheap": "p", "rude waiter": "s", "kind staff": "s"}
    known = np.array([targets(codes) for codes in labels.values()] * 50)
    tuned = transformer.fine_tune([*labels] * 50, known, np.random.default_rng(0))
    found = transformer.predict(tuned, ["overpriced", "friendly employees"])
    assert [CODES[tag] for tag in found.argmax(axis=1)] == ["p", "s"]
