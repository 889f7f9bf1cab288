import codecs
import gc
import json
import math
import sys

import msgspec
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fervor.errors import FervorError
from fervor.files.dates import parse_time
from fervor.review import Review
from stream_app.messages.decode import Decoder
from stream_app.messages.parse import MAX_DEPTH, REASONS, Rejection
from stream_app.settings import Settings

NOON = "2024-05-01T12:00:00+00:00"
CONFLUENT = b"\0\0\0\0\x2a"


def decode(value, **changes):
    """The review as it would stand in an alert, or the rejection."""
    value = value if isinstance(value, bytes) else json.dumps(value).encode()
    reviews, _, others = Decoder(Settings(**changes)).decode([value])
    return (
        others[0] if others else msgspec.json.decode(msgspec.json.encode(reviews[0]), type=Review)
    )


def nested(depth):
    return b'{"text": "Hi", "extra": %s}' % (b"[" * (depth - 1) + b"]" * (depth - 1))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (b"Just words", "Just words"),
        (b"[Update] It broke", "[Update] It broke"),
        (b"", ""),
        (codecs.BOM_UTF8 + b"Just words", "Just words"),
        (codecs.BOM_UTF8 + b' \n{"text": "Hi"}', "Hi"),
        (b"The caf\xe9 was cold", "The caf\ufffd was cold"),
        (b'{"text": "caf\xe9"}', "caf\ufffd"),
        (b'{"text": "cut \\ud83d"}', "cut \ufffd"),
        (b'{"text": "two\nlines"}', "two\nlines"),
        (b'{"text": null}', ""),
        (b'"Caf\\u00e9,\\nnever again"', "Café,\nnever again"),
        (b'"Best" ever', '"Best" ever'),
        (b'"cut \\ud83d"', "cut \ufffd"),
        (json.dumps(json.dumps({"text": "Okay.", "reply": "We love you!"})).encode(), "Okay."),
        (json.dumps(json.dumps(json.dumps({"text": "Hi"}))).encode(), "Hi"),
        (
            b"Terrible. It broke in a day. Never again...",
            "Terrible. It broke in a day. Never again...",
        ),
        (CONFLUENT + b'{"text": "Hi"}', "Hi"),
        pytest.param(nested(MAX_DEPTH), "Hi", id="deepest"),
    ],
)
def test_the_text_is_found(value, text):
    assert decode(value) == Review(text)


@pytest.mark.parametrize(
    ("field", "given", "read"),
    [
        ("id", 7, "7"),
        ("id", 7.0, "7"),
        ("id", 2**70, str(2**70)),
        ("brand", 42, "42"),
        ("brand", "b" * 1000, "b" * 256),
        ("rating", "4", 4),
        ("rating", "4,5 stars", 4.5),
        ("rating", "2/10", 1),
        ("time", 1714564800, NOON),
        ("time", 1714564800000, NOON),
        ("time", "1714564800000", NOON),
        ("time", "2024-05-01 12:00", NOON),
        ("time", "2024-05-01T14:00:00+02:00", "2024-05-01T14:00:00+02:00"),
    ],
)
def test_an_optional_field_is_read_as_it_comes(field, given, read):
    assert decode({"text": "Hi", field: given}) == Review("Hi", **{field: read})


@pytest.mark.parametrize(
    "rest",
    [
        b'"rating": NaN',
        b'"rating": true',
        b'"rating": 17',
        b'"rating": 1e999',
        b'"time": "yesterday"',
        b'"time": ""',
        b'"time": -1e300',
        b'"title": {"a": 1}, "brand": [], "id": false',
        pytest.param(b'"id": ' + b"9" * 5000, id="endless id"),
        pytest.param(b'"url": "%s"' % (b"u" * 5000), id="endless url"),
    ],
)
def test_an_unreadable_optional_field_is_left_out(rest):
    assert decode(b'{"text": "Hi", %s}' % rest) == Review("Hi")


def test_times_come_in_epoch_seconds_and_tombstones_by_their_row():
    values = [b'{"text": "", "time": "2024-05-01T14:00:00+02:00"}', None, b"Hi"]
    _, times, others = Decoder(Settings()).decode(values)
    assert times[0] == 1714564800
    assert math.isnan(times[1])
    assert others == {1: None}


@pytest.mark.parametrize("time", [NOON, "2024-05-01T12:00:00.25Z", "2024-05-01 14:00:00+0200"])
def test_a_time_is_read_alike_whatever_else_is_in_its_batch(time):
    value, odd = json.dumps({"text": "Hi", "time": time}).encode(), b'{"text": "", "time": 1}'
    alone, among = (Decoder(Settings()).decode(values) for values in ([value], [value, odd]))
    assert (alone[0][0].time, alone[1][0]) == (among[0][0].time, among[1][0])


@pytest.mark.parametrize("path", ["text", "payload.text", "after.text", "payload.after.text"])
@pytest.mark.parametrize(
    "value",
    [
        None,
        {"schema": None, "payload": None},
        {"payload": None},
        {"before": {"text": "Bad"}, "after": None, "op": "d"},
        {"schema": {}, "payload": {"before": {"text": "Bad"}, "after": None, "op": "d"}},
    ],
)
def test_a_delete_is_a_tombstone(value, path):
    assert decode(value, text_field=path) is None


def test_a_path_leads_into_json_that_was_encoded_twice():
    assert decode({"data": json.dumps({"body": "Hi"})}, text_field="data.body") == Review("Hi")


@pytest.mark.parametrize(
    ("earlier", "sent", "read"),
    [
        ({"brand": "ACME", "time": "13/03/2025"}, "2025-12-01", "2025-04-03"),
        ({"brand": "Acme", "time": "03/13/2025"}, "2025-12-01", "2025-03-04"),
        ({"brand": "Bolt", "time": "13/03/2025"}, "2025-12-01", None),
        ({}, "2025-04-04", "2025-04-03"),
        ({}, "2025-03-20", "2025-03-04"),
        ({}, "2025-01-01", None),
    ],
)
def test_day_and_month_are_settled_or_the_time_is_left_out(earlier, sent, read):
    decoder = Decoder(Settings())
    decoder.decode([json.dumps({"text": "Hi", **earlier}).encode()])
    values = [None, b'{"text": "Hi", "brand": "Acme", "time": "03/04/2025 10:00"}']
    (review,), (time,), _ = decoder.decode(values, [0, parse_time(sent).timestamp() * 1000])
    assert (review.time, math.isnan(time)) == (read and f"{read}T10:00:00+00:00", read is None)


def test_a_rejection_leaves_no_cycle_to_keep_its_batch_in_memory():
    decoder = Decoder(Settings())
    gc.collect()
    decoder.decode([b"{", b"{}", CONFLUENT + b"{"])
    assert gc.collect() == 0


def test_fields_lie_where_the_settings_say():
    message = {"payload": {"body": "Hi", "scores": [9]}, "shop.name": "Acme", "text": "not this"}
    fields = {"text_field": "payload.body", "brand_field": "shop.name"}
    review = decode(message, **fields, rating_field="payload.scores.0", rating_scale=10)
    assert review == Review("Hi", brand="Acme", rating=5)


@pytest.mark.parametrize(
    ("value", "reason", "detail"),
    [
        (b'{"text": "Hi"', "broken_json", "column 14"),
        (b'{"text": "a"}{"text": "b"}', "broken_json", "Extra data"),
        (b"\xff\xd8\xff\xe0", "binary", "UTF-8"),
        (b",Terrible. Never again.", "binary", "UTF-8"),
        (b"TTerrible. It broke in a day. Never again..", "binary", "UTF-8"),
        (b"\x0cr-1234,Terrible. Never again.\n", "binary", "UTF-8"),
        (b",terrible. never again.\x80\xa0\xcb\xb6\xe6c", "binary", "UTF-8"),
        (b"\n*Terrible. It broke in a day. Never again..", "binary", "UTF-8"),
        (b'"[{\\"text\\": \\"Hi\\"}]"', "not_an_object", "one object a message"),
        ("Hello".encode("utf-16"), "binary", "UTF-8"),
        (b'[{"text": "Hi"}]', "not_an_object", "one object a message"),
        (b'{"text": {"en": "Hi"}}', "text_not_a_string", "'text' is an object"),
        (b'{"text": 5}', "text_not_a_string", "a number"),
        (b'{"id": 1, "payload": {"body": "Hi"}}', "no_text_field", "'id', 'payload.body'"),
        (CONFLUENT + b"\x04Hi", "avro_or_protobuf", "schema 42"),
        (CONFLUENT + b"{\x04Hi", "avro_or_protobuf", "Avro or Protobuf"),
        pytest.param(nested(MAX_DEPTH + 1), "too_deep", "500", id="one too deep"),
        pytest.param(nested(200_000), "too_deep", "500", id="far too deep"),
    ],
)
def test_what_is_no_review_is_rejected_with_its_cause(value, reason, detail):
    rejection = decode(value)
    assert rejection.reason == reason in REASONS
    assert detail in rejection.detail


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)
optional = st.dictionaries(st.sampled_from(Review.__struct_fields__[1:]), anything)


@given(st.text(), optional)
def test_no_optional_field_costs_the_review_and_both_ways_of_reading_agree(text, fields):
    value = json.dumps({"text": text, **fields}).encode()
    assert decode(value).text == text
    assert decode(value) == decode(codecs.BOM_UTF8 + value)


PATHS = ["a", "b", "a.b", "a.c", "a.b.c", "b.0", "text", "brand", 'quo"te']
keys = st.sampled_from([*PATHS, "c", "0"])
documents = st.dictionaries(
    keys,
    st.recursive(
        st.sampled_from(["Hi", "Acme", 7, None]),
        lambda inner: st.dictionaries(keys, inner, min_size=1) | st.lists(inner, max_size=1),
        max_leaves=4,
    ),
)


@settings(max_examples=300)
@given(documents, st.sampled_from(PATHS), st.sampled_from(PATHS))
@example({"a": {"b": "Hi", "c": "Acme"}}, "a.b", "a.c")
@example({"a": {"b": "Hi"}, "a.b": "Acme"}, "a.b", "brand")
@example({"a": {"b": "Hi"}, "a.b": None}, "a.b", "brand")
def test_both_ways_of_reading_agree_wherever_the_fields_lie(document, text, brand):
    value = json.dumps(document).encode()
    quick, careful = (
        decode(start + value, text_field=text, brand_field=brand)
        for start in (b"", codecs.BOM_UTF8)
    )
    assert vars(quick) == vars(careful) if isinstance(quick, Rejection) else quick == careful


@given(st.sampled_from([b"", b"{", b"[", b'{"text": "', CONFLUENT]), st.binary())
def test_any_bytes_are_a_review_or_a_rejection(start, rest):
    assert isinstance(decode(start + rest), Review | Rejection | None)


def test_a_registry_without_its_extra_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "stream_app.messages.registry", None)
    with pytest.raises(FervorError, match="--extra registry"):
        Decoder(Settings(schema_registry_url="http://127.0.0.1:1"))
