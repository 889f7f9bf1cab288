import json
import tomllib
from pathlib import Path

import numpy as np
import pytest

from benchmarks import accuracy, behaviour
from fervor import Classifier, storage
from fervor.features import COUNTED
from tests.support import needs

HARD = tomllib.loads(Path(__file__).with_name("hard_texts.toml").read_text(encoding="utf-8"))
OTHER_LANGUAGES = [
    "Het pakket is nooit aangekomen en de klantenservice was onbeleefd.",
    "O produto chegou partido e a loja não devolveu o dinheiro.",
    "Paczka nie dotarła, a obsługa klienta to jakiś żart.",
    "Sipariş gelmedi ve kimse telefona cevap vermiyor.",
    "Barang tidak sampai dan uang saya tidak dikembalikan.",
    "Maten var kold og vi ventede over en time på at få den.",
    "Ang bagal ng app na ito at hindi ako maka login.",
    "Bahut bekar service hai, paisa wapas nahi mila.",
    "Giao hàng quá chậm, tôi sẽ không mua nữa.",
    "الخدمة سيئة جدا ولن أشتري مرة أخرى",
    "배송이 너무 느리고 제품이 망가졌어요",
    "这个 iPhone 壳质量太差了，very 失望",
    "สินค้าแย่มาก ไม่แนะนำเลย",
]
IN_EACH_LANGUAGE = {
    "de": [
        "Der Toaster ist eine Katastrophe, nach zwei Tagen kaputt.",
        "Ein wunderbarer Toaster, ich bin restlos begeistert!",
    ],
    "es": [
        "La tostadora es un desastre y nadie me devuelve el dinero.",
        "Una tostadora maravillosa, estoy encantada con ella.",
    ],
    "fr": [
        "Ce grille-pain est une horreur, en panne le premier soir.",
        "Un grille-pain magnifique, je suis absolument ravie !",
    ],
    "it": [
        "Questo tostapane fa schifo, si è rotto la prima sera.",
        "Un tostapane meraviglioso, sono davvero felicissima!",
    ],
}
SHORT_ENGLISH = ["meh", "ok", "gr8 app", "luv it", "10/10", "Yuck, mouldy", "thx Priya", "👍"]


@pytest.fixture(scope="module")
def model():
    return Classifier.load()


@pytest.mark.parametrize("kind", HARD)
def test_each_hard_kind_holds_but_for_one_text_at_most(model, kind):
    texts, right = HARD[kind]["texts"], HARD[kind]["right"]
    labels = model.score(texts).labels
    wrong = [text for text, label in zip(texts, labels, strict=True) if label not in right]
    assert len(wrong) <= 1, wrong


def test_languages_that_training_never_saw_are_unscored(model):
    assert set(model.score(OTHER_LANGUAGES).reasons) == {"other_language"}


def test_lone_letters_raise_no_alert_but_an_elided_negation_counts(model):
    assert not model.score(["N/A", "n/a", "N / A", "n.a.", "N", "J. N.", "m/f"]).extreme.any()
    assert model.score(["N'achetez jamais ça."]).labels[0] == "very_negative"


def test_short_english_is_scored(model):
    assert set(model.score(SHORT_ENGLISH).reasons) == {None}


def test_a_name_does_not_move_a_score(model):
    names = ["John", "Mohammed", "Lakisha Washington", "IKEA", "Samsung", "Mexican", "Xqzorb"]
    scores = model.score([f"The soup from {name} was rather cold." for name in names])
    assert len(set(scores.very_negative)) == len(set(scores.very_positive)) == 1


@pytest.mark.parametrize("language", IN_EACH_LANGUAGE)
def test_each_language_has_both_ends_with_evidence_and_lexicons(model, language):
    scores = model.score(IN_EACH_LANGUAGE[language], explain=True)
    assert list(scores.languages) == [language] * 2
    assert list(scores.labels) == ["very_negative", "very_positive"]
    assert all(explanation.evidence for explanation in scores.explanations([0, 1]))
    classes = storage.load()[0].models[language].extractor.word_classes
    sizes = dict(zip(COUNTED, classes.sum(axis=0), strict=True))
    assert min(sizes["very_negative"], sizes["very_positive"]) > 30
    assert min(sizes["negation"], sizes["intensifier"]) > 5


def test_nine_in_ten_texts_of_the_hard_kinds_hold(model):
    kinds = behaviour.hard_kinds(model)
    assert np.mean(np.concatenate(list(kinds.values()))) >= 0.9, kinds


def test_it_is_within_60_megabytes_and_no_file_is_over_50():
    sizes = [path.stat().st_size for path in storage.BUNDLED.iterdir()]
    assert sum(sizes) <= 60_000_000
    assert max(sizes) <= 50_000_000


@pytest.mark.parametrize(("name", "least"), [("texts", 31), ("reports", 41)])
def test_the_shared_hard_cases_hold(model, name, least):
    def holds(case):
        scores = model.score([case["text"], case.get("same_as", case["text"])])
        urgent, wanted = set(scores.urgent[0]), case.get("urgent")
        return (
            scores.labels[0] in case.get("expect", scores.labels)
            and not max(np.ptp(scores.very_negative), np.ptp(scores.very_positive)) > 0.02
            and (wanted is None or (urgent >= set(wanted) if wanted else not urgent))
        )

    lines = needs.shared(f"cases/{name}.jsonl").read_bytes().splitlines()
    assert sum(holds(json.loads(line)) for line in lines) >= least


@pytest.mark.parametrize(("folder", "behind"), [("test", 0), ("other-languages-test", 0.035)])
def test_it_ranks_unseen_corpora_about_as_well_as_bert(model, folder, behind):
    needs.shared("data/peers/nlptown")
    corpora = list(accuracy.compared_rows(folder).values())
    answers = [accuracy.probabilities(model, rows.texts) for rows in corpora]
    bert = accuracy.precisions(corpora, [rows.bert for rows in corpora]).mean(axis=0)
    assert (accuracy.precisions(corpora, answers).mean(axis=0) > bert - behind).all()


def test_real_reviews_get_their_language_or_are_unscored(model):
    needs.shared("data/unread-languages")
    assert behaviour.identified(model) >= 0.99
    assert behaviour.unscored_share(model, "unread-languages", least_words=5) >= 0.97
    assert behaviour.unscored_share(model, "test") <= 0.005
    assert behaviour.short_complaints_praised(model) < 0.03


def test_evidence_matters_and_names_do_not_in_real_reviews(model):
    needs.shared("data/peers/nlptown")
    texts = [text for rows in accuracy.compared_rows().values() for text in rows.texts[::5]]
    by_evidence, by_chance = behaviour.falls_without_phrases(model, texts)
    assert by_evidence > 3 * by_chance > 0
    assert max(behaviour.changed(model, texts, kind) for kind in behaviour.SWAPS) < 0.012
