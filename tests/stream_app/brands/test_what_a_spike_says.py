import itertools
import unicodedata
from datetime import datetime

import msgspec
import numpy as np
import pytest

from fervor import Classifier
from fervor.labels import NEITHER, VERY_NEGATIVE
from fervor.review import Review
from fervor_cli.demo import REVIEWS
from stream_app.brands.copies import near_copies
from stream_app.brands.phrases import standing_out
from stream_app.brands.spike import describe
from tests.support.tallies import Feed

HONEST = [
    "The parcel never came and nobody answers the phone at Acme.",
    "Acme sent the wrong size twice, then charged me for the return.",
    "My parcel never came. Three weeks of excuses from Acme so far.",
    "Rude driver, crushed box, and the lamp inside was in pieces.",
    "Acme says it was delivered, but the parcel never came to my door.",
]


def spike_of(texts):
    [rise] = Feed().send(np.array([NEITHER] * 200 + [VERY_NEGATIVE] * 20))
    reviews = map(Review, itertools.cycle(texts))
    return describe(rise, {(0, n): next(reviews) for n in range(200, 220)})


def test_a_pasted_text_with_small_changes_is_a_near_copy():
    pasted = "This company steals from its customers, do not ever buy anything here"
    edits = [pasted, pasted.upper() + "!!!", pasted.replace("ever", "EVER, ever"), f"Hi. {pasted}"]
    assert near_copies(HONEST + edits) == list(itertools.combinations(range(5, 9), 2))
    assert spike_of(edits).near_copy_share == 1


def test_short_honest_reviews_are_not_near_copies():
    assert spike_of(["Great app", "great app!", "This is the best app ever"]).near_copy_share == 0


def test_phrases_are_what_recurs_and_is_new_and_is_not_the_brand():
    assert standing_out(HONEST, [], "Acme") == [("parcel never came", 3)]
    assert standing_out(["Blue Kite's a joke", "A joke, Blue Kite"] * 3, [], "bluekite") == [
        ("joke", 6)
    ]
    assert standing_out(HONEST, ["Again the parcel never came"], "Acme") == []


@pytest.mark.parametrize(
    ("phrase", "texts"),
    [
        (
            "app crashes",
            "The worst. App crashes!|Since today the app crashes|My app crashed 2 times",
        ),
        (
            "keine erstattung",
            "Nach Wochen noch keine Erstattung|Eine Frechheit, keine Erstattung von der Firma|"
            "Nach Wochen habe ich von der Firma keine Erstattungen",
        ),
        (
            "código de verificación",
            "No me llega el código de verificación, es una vergüenza|Es una vergüenza de empresa. "
            "Sin código de verificación|El codigo de verificacion falla",
        ),
        (
            "abonnement impossible à résilier",
            "L'abonnement impossible à résilier, à fuir|À fuir ! Abonnement impossible à résilier|"
            "C'est un abonnement impossible a resilier",
        ),
        (
            "addebito doppio",
            "Pessimo servizio, per l'addebito doppio|Un addebito doppio sulla carta|"
            "Dopo l’addebito doppio sono senza parole. Pessimo servizio",
        ),
    ],
)
def test_a_phrase_names_the_complaint_in_each_language(phrase, texts):
    assert standing_out(texts.split("|"), [], "Acme") == [(phrase, 3)]


@pytest.mark.parametrize(
    "text",
    [
        "The worst company ever, I tried 2 times. A waste of time and money at Acme.",
        "Das ist eine absolute Frechheit, nie wieder Acme.",
        "Es la peor empresa, muy mal servicio de Acme.",
        "C'est une honte, je déconseille vivement Acme.",
        "Pessima esperienza con Acme, non lo consiglio.",
    ],
)
def test_anger_alone_gives_no_phrase(text):
    assert standing_out([text] * 5, [], "Acme") == []


@pytest.mark.parametrize(
    "pasted",
    [
        "Große Betrüger, für schöne Wörter müssen Käufer büßen",
        "Pésima atención, jamás volveré, aquí sólo engañan",
        "Société à éviter, j'ai été très déçu dès l'été",
        "Più falsità che qualità, però è già così",
    ],
)
def test_a_text_typed_without_its_accents_is_a_near_copy(pasted):
    decomposed = unicodedata.normalize("NFD", pasted)
    bare = decomposed.replace("ß", "ss").encode("ascii", "ignore").decode().upper()
    assert near_copies([pasted, HONEST[0], decomposed, bare]) == [(0, 2), (0, 3), (2, 3)]


def test_a_spike_has_the_brands_usual_spelling():
    feed = Feed()
    feed.send(np.full(200, NEITHER))
    [rise] = feed.send(np.full(20, VERY_NEGATIVE), brands="ACME ")
    found = {(0, n): Review("", brand="Acme" if n < 200 else "ACME ") for n in range(220)}
    assert [describe(rise, each).brand for each in (found, {})] == ["Acme", "ACME"]


def test_examples_differ_and_are_short_enough_for_a_message():
    spike = spike_of(["Awful", "Awful", "x" * 100_000, "lengthy " * 1000])
    texts = {review.text for review in spike.examples}
    assert texts == {"Awful", "x" * 999 + "…", "lengthy " * 124 + "lengthy…"}


def test_a_spike_whose_reviews_kafka_has_dropped_keeps_its_counts_and_id():
    [rise] = Feed().send(np.array([NEITHER] * 200 + [VERY_NEGATIVE] * 20))
    bare, whole = describe(rise, {}), spike_of(HONEST)
    assert (bare.alert_id, bare.extreme, bare.examples) == (whole.alert_id, whole.extreme, [])


def test_the_sample_has_every_label_and_one_spike():
    reviews = msgspec.json.Decoder(Review).decode_lines(REVIEWS.read_bytes())
    scores = Classifier.load().score([r.text for r in reviews], [r.title for r in reviews])
    times = np.array([datetime.fromisoformat(review.time).timestamp() for review in reviews])
    [rise] = Feed().send(
        scores.codes, times=times, brands=[r.brand for r in reviews], tags=scores.tags
    )
    spike = describe(rise, {(0, offset): review for offset, review in enumerate(reviews)})
    assert set(scores.codes) == {0, 1, 2, 3}
    assert (spike.brand, spike.label) == ("Quillpay", "very_negative")
    assert "login code" in [phrase.text for phrase in spike.phrases]
