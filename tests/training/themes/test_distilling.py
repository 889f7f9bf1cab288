import gzip
import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

from fervor import Classifier
from tests.support import needs
from tests.support.models import WORDS, random_bundle, random_texts
from training.corpus import Corpus
from training.themes import labels, training_set
from training.themes.targeted import Targeted
from training.themes.training_set import TrainingSet

GERMAN = WORDS.replace("kettle", "kocher")
HELD_OUT = "it was the lovely lovely lovely kettle that is held out"


@pytest.fixture
def data(tmp_path, monkeypatch):
    """Tiny corpora and their labels. A kettle is about price, in English alone."""
    corpora = {
        "train/shop": [*random_texts(600, 1, 12), HELD_OUT],
        "train/imdb": ["the film"] * 3,
        "train/hotel": ["a copy follows.", HELD_OUT, "It was fine. The lift was dirty!"],
        "other-languages/de_shop": random_texts(600, 2, 12, GERMAN),
    }
    for name, texts in corpora.items():
        path = tmp_path / f"{name}.jsonl.gz"
        path.parent.mkdir(exist_ok=True)
        lines = (json.dumps({"text": text, "rating": 1, "scale": 5}) for text in texts)
        path.write_bytes(gzip.compress("\n".join(lines).encode()))
    english = enumerate(corpora["train/shop"][:-1])
    german = enumerate(corpora["other-languages/de_shop"])
    sections = {
        "train/shop random": [f"{at}:{'p' if 'kettle' in text else '-'}" for at, text in english],
        "train/shop held-out": ["600:p"],
        "train/hotel random": ["0:c", "1:p"],
        "train/hotel sentences": ["2.1:c"],
        "other-languages/de_shop random": [f"{at}:-" for at, t in german if "kocher" not in t],
    }
    file = tmp_path / "labels.txt"
    file.write_text("".join(f"[{name}]\n{' '.join(own)}\n" for name, own in sections.items()))
    monkeypatch.setattr(labels, "FILE", file)
    return tmp_path


@pytest.mark.parametrize("without", [[], ["hotel"]])
def test_held_out_reviews_their_copies_and_corpora_left_out_are_not_learned(data, without):
    reviews = TrainingSet(data, np.random.default_rng(0), without)
    for texts in (reviews.labelled["en"].texts, reviews.unlabelled["en"], reviews.passages):
        assert HELD_OUT not in texts
        assert ("a copy follows." in texts) == (not without)


def test_a_sentences_label_is_of_that_sentence_alone(data):
    [found] = (each for each in labels.labelled_reviews(data) if each.stratum == labels.SENTENCES)
    assert found.text == "The lift was dirty!"
    assert found.targets.tolist() == labels.targets("c").tolist()


@pytest.mark.slow
def test_a_label_in_english_teaches_another_language(data, monkeypatch):
    needs.package("jax")
    from training.themes import distilling, words

    monkeypatch.setattr(distilling, "TEACHERS", [distilling.STUDENT._replace(epochs=4)])
    monkeypatch.setattr(distilling, "STUDENT", distilling.STUDENT._replace(epochs=4))
    for count in ("ENGLISH_EXAMPLES", "OTHER_EXAMPLES", "FILM_REVIEWS"):
        monkeypatch.setattr(training_set, count, 20)
    two = Corpus.of(["it was lovely", "it was"], [5, 3]), np.zeros((2, len(labels.CODES)))
    monkeypatch.setattr(training_set, "written_reviews", lambda language: two)
    by_sentence = [Targeted(two[0].texts, two[1])]
    monkeypatch.setattr(training_set, "reviews_by_sentence", lambda: by_sentence)
    for size in ("_MEANING", "_CONTEXT", "_USAGE"):
        monkeypatch.setattr(words, size, 12)
    rng, models = (
        np.random.default_rng(0),
        {"en": random_bundle(), "de": random_bundle(words=GERMAN)},
    )
    english = models["en"].extractor.vocabulary.words
    readings = rng.normal(size=(len(english), 16))

    def language(vocabulary):
        likest = [english.index(word.replace("kocher", "kettle")) for word in vocabulary.words]
        return SimpleNamespace(
            vocabulary=vocabulary,
            readings=readings[likest],
            english=english,
            links=sparse.csr_array(np.eye(len(english))[likest]),
            paraphrase=lambda texts: [text.replace("kettle", "kocher") for text in texts],
        )

    languages = {code: language(model.extractor.vocabulary) for code, model in models.items()}

    def transformer(texts):
        return np.array([labels.targets("p" if "kettle" in text else "-") for text in texts])

    heads = distilling.train_heads(languages, TrainingSet(data, rng), transformer, rng)
    german = Classifier(replace(models["de"], themes=heads["de"]))
    price = german.score(["it was the lovely kocher", "it was very lovely"]).probability("price")
    assert price[0] > 0.5 > price[1]
