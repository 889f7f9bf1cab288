from dataclasses import replace

import numpy as np
import pytest

from fervor import Classifier, FervorError, storage
from fervor.bundle import Bundle
from tests.support import needs
from tests.support.models import random_bundle, random_texts
from training.languages import assemble, with_language

WORDS = {
    "en": "it was not very good bad the kettle hotel",
    "de": "es war nicht sehr schön schlecht der kocher hotel",
    "pt": "não foi muito bom ruim a chaleira hotel",
}
TEXTS = {name: random_texts(200, words=words) for name, words in WORDS.items()}
MODELS = {
    name: random_bundle(seed, words=words, tf_idf=name == "de")
    for seed, (name, words) in enumerate(WORDS.items())
}


def bundle_of(*languages):
    bundle = Bundle({})
    for language in languages:
        bundle = with_language(bundle, language, MODELS[language], TEXTS[language])
    return bundle


def test_each_text_of_a_mixture_is_scored_by_its_own_languages_model(tmp_path):
    storage.save(bundle_of(*WORDS), tmp_path)
    model = Classifier.load(tmp_path)
    scores = model.score([text for texts in zip(*TEXTS.values(), strict=True) for text in texts])
    assert model.languages == tuple(WORDS)
    assert scores.languages.tolist() == [*WORDS] * 200
    for at, language in enumerate(WORDS):
        alone = Classifier(MODELS[language]).score(TEXTS[language])
        np.testing.assert_array_equal(scores.very_negative[at::3], alone.very_negative)


def test_a_text_that_could_be_any_languages_goes_to_the_first():
    assert Classifier(bundle_of("de", "en")).score(["hotel"]).languages.tolist() == ["de"]


def test_a_language_is_told_without_its_accents():
    scores = Classifier(bundle_of(*WORDS)).score(["nao", "schon", "SCHÖN hotel"])
    assert scores.languages.tolist() == ["pt", "de", "de"]


def test_a_language_with_a_profile_and_no_model_is_unscored_until_it_gets_one():
    whole = bundle_of(*WORDS)
    without = replace(whole, models={name: whole.models[name] for name in ("en", "de")})
    texts = ["a hotel não foi bom", "der kocher war schlecht", "ez egy rossz hotel volt"]
    before = Classifier(without).score(texts)
    after = Classifier(with_language(without, "pt", MODELS["pt"], TEXTS["pt"])).score(texts)
    assert before.reasons.tolist() == ["other_language", None, "other_language"]
    assert before.languages.tolist() == [None, "de", None]
    assert after.languages.tolist() == ["pt", "de", None]
    assert after.very_negative[1] == before.very_negative[1]


def test_a_threshold_given_at_load_holds_for_every_language(tmp_path):
    storage.save(bundle_of("en", "de"), tmp_path)
    model = Classifier.load(tmp_path, very_negative_threshold=1)
    assert model.thresholds_for("de") == (1, MODELS["de"].thresholds[1])
    assert "very_negative" not in model.score(TEXTS["de"]).labels


@pytest.mark.parametrize(
    ("bundle", "language", "cause"),
    [(Bundle({}), "../pt", "no language code"), (Bundle.of(MODELS["en"]), "pt", "bundled model")],
)
def test_a_language_that_cannot_be_added_is_refused(bundle, language, cause):
    with pytest.raises(FervorError, match=cause):
        with_language(bundle, language, MODELS["pt"], TEXTS["pt"])


def test_word_lists_stand_in_for_the_languages_that_have_no_model():
    needs.package("wordfreq")
    model = Classifier(assemble({"en": (MODELS["en"], TEXTS["en"])}))
    scores = model.score(
        ["het is niet zo mooi, dat hotel", "hotel accha nahi hai", "it was not good"]
    )
    assert scores.reasons.tolist() == ["other_language", "other_language", None]
