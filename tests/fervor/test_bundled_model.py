import json
import tomllib
from pathlib import Path

import numpy as np
import pytest

from benchmarks import accuracy, behaviour
from fervor import Classifier, storage
from tests.support import needs

HARD = tomllib.loads(Path(__file__).with_name("hard_texts.toml").read_text(encoding="utf-8"))
WEAK = {"sarcasm": pytest.mark.xfail(reason="misses sarcasm that has no angry word", strict=True)}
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
SHORT_ENGLISH = ["meh", "ok", "gr8 app", "luv it", "10/10", "Yuck, mouldy", "thx Priya", "👍"]


@pytest.fixture(scope="module")
def model():
    return Classifier.load()


@pytest.mark.parametrize("kind", [pytest.param(kind, marks=WEAK.get(kind, ())) for kind in HARD])
def test_each_hard_kind_holds_but_for_one_text_at_most(model, kind):
    texts, right = HARD[kind]["texts"], HARD[kind]["right"]
    labels = model.score(texts).labels
    wrong = [text for text, label in zip(texts, labels, strict=True) if label not in right]
    assert len(wrong) <= 1, wrong


def test_languages_that_training_never_saw_are_unscored(model):
    assert set(model.score(OTHER_LANGUAGES).reasons) == {"other_language"}


def test_short_english_is_scored(model):
    assert set(model.score(SHORT_ENGLISH).reasons) == {None}


def test_a_name_does_not_move_a_score(model):
    names = ["John", "Mohammed", "Lakisha Washington", "IKEA", "Samsung", "Mexican", "Xqzorb"]
    scores = model.score([f"The soup from {name} was rather cold." for name in names])
    assert len(set(scores.very_negative)) == len(set(scores.very_positive)) == 1


def test_it_is_within_30_megabytes():
    assert sum(path.stat().st_size for path in storage.BUNDLED.iterdir()) <= 30_000_000


def test_31_of_the_shared_hard_cases_hold(model):
    def holds(case):
        scores = model.score([case["text"], case.get("same_as", "")])
        if "expect" in case:
            return scores.labels[0] in case["expect"]
        return max(np.ptp(scores.very_negative), np.ptp(scores.very_positive)) <= 0.02

    lines = needs.shared("cases/texts.jsonl").read_bytes().splitlines()
    assert sum(holds(json.loads(line)) for line in lines) >= 31


def test_it_ranks_unseen_corpora_better_than_bert(model):
    needs.shared("data/peers/nlptown")
    corpora = list(accuracy.compared_rows().values())
    answers = [accuracy.probabilities(model, rows.texts) for rows in corpora]
    bert = accuracy.precisions(corpora, [rows.bert for rows in corpora])
    assert (accuracy.precisions(corpora, answers).mean(axis=0) > bert.mean(axis=0)).all()


def test_real_reviews_are_unscored_only_in_other_languages(model):
    needs.shared("data/other-languages")
    foreign, english = behaviour.unscored_shares(model)
    assert foreign >= 0.97
    assert english <= 0.005


def test_evidence_matters_and_names_do_not_in_real_reviews(model):
    needs.shared("data/peers/nlptown")
    texts = [text for rows in accuracy.compared_rows().values() for text in rows.texts[::5]]
    by_evidence, by_chance = behaviour.falls_without_phrases(model, texts)
    assert by_evidence > 3 * by_chance > 0
    assert max(behaviour.changed(model, texts, kind) for kind in behaviour.SWAPS) < 0.01
