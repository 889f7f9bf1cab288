import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fervor.errors import FervorError
from fervor.files.reader import read_reviews

BAD, GOOD, FINE = "It broke in a day", "I love it so much", "It is fine for now"
A, B, C = ({"text": text} for text in (BAD, GOOD, FINE))
twice = json.dumps


@pytest.fixture
def found(read):
    def found(value, *fields, lines=False):
        content = "\n".join(map(json.dumps, value)) if lines else json.dumps(value, indent=1)
        reviews = read(content, "export.json")
        return [tuple(getattr(r, f) for f in fields) if fields else r.text for r in reviews]

    return found


@pytest.mark.parametrize(
    "value",
    [
        {"message": "Success", "data": [A, B, C]},
        {"message": "OK", "timestamp": 1710498600, "feedback": [A, B, C]},
        {"text": "OK", "result": {"items": [A, B, C]}},
        {"message": None, "reviews": [A, B, C], "errors": [{"message": "Page 2 is slow"}]},
        {"response": {"reviews": [A, B, C], "questions": [{"text": "Does it fit?"}]}},
        {"ios": {"reviews": [A, B]}, "android": {"reviews": [C]}},
        {"ios": [A, B], "android": [{"content": FINE}]},
        {"pages": [{"reviews": [A]}, {"reviews": []}, {"reviews": [B, C]}]},
        [[A, B], [C]],
        {"data": {"reviews": {"edges": [{"node": review} for review in (A, B, C)]}}},
        {"hits": {"total": 3, "hits": [{"_source": review} for review in (A, B, C)]}},
        {"features": [{"geometry": {"coordinates": [0, 0]}, "properties": r} for r in (A, B, C)]},
        {"cursor": "x", "summary": {"n": 3}, "reviews": {"1": A, "2": B, "3": C}},
        {"r1": A, "r2": B, "r3": C, "next": "abc"},
        {"reviews": {"ana": A, "bob": B}, "more": [C]},
        {"comment": "Exported today", "entries": [A, B, C]},
        [A, {"product": "Acme", "reviews": [B, C]}],
        {"wyniki": [{"opinia": text} for text in (BAD, GOOD, FINE)]},
        [{"name": "Acme", "reviews": [{"opinia": text} for text in (BAD, GOOD, FINE)]}],
        [[1, BAD], [2, GOOD], [3, FINE]],
        [BAD, GOOD, FINE],
        [{"notes": text, "data": []} for text in (BAD, GOOD, FINE)],
        [{"text": [text], "comments": ["Me too"]} for text in (BAD, GOOD, FINE)],
        {"ana": A, "bob": B, "cy": C},
        [{"text": [BAD]}, {"text": [GOOD]}, {"text": FINE}],
        {"comments": [BAD, GOOD, FINE]},
        [twice(A), twice(twice(B)), C],
        twice([A, B, C]),
        {"statusCode": 200, "body": twice({"reviews": [A, B, C]})},
        [{"offset": 1, "payload": twice(review)} for review in (A, B, C)],
        {"columns": ["n", "text"], "index": [0, 1, 2], "data": [[1, BAD], [2, GOOD], [3, FINE]]},
        {"n": [1, 2, 3], "text": [BAD, GOOD, FINE]},
        {"data": [{"Отзыв": text} for text in (BAD, GOOD, FINE)]},
        [A | {"comments": [{"text": "Me too"}]}, B | {"previous_reviews": [C]}, C],
        [A | {"rating": 1, "items": [{"comment": "Gift wrap"}]}, B, C],
        [{"text": r, "originalText": r} for r in (A, B, C)],
        [{"comments": [{"userComment": r}, {"developerComment": C}]} for r in (A, B, C)],
    ],
    ids=lambda value: json.dumps(value)[:40],
)
def test_every_review_is_found_and_nothing_else(found, value):
    assert found(value) == [BAD, GOOD, FINE]


PRODUCTS = [
    {"product": "Empty", "reviews": []},
    {"product": "Acme", "id": 1, "title": "Kettle", "rating": 4.2, "reviews": [A, B]},
    {"product": "Null", "reviews": None},
    {"product": "Bare", "description": "A thing that no one has bought"},
    {"product": "Bolt", "id": 2, "content": "A fine toaster", "reviews": [C]},
]
BRANDED = [(BAD, "Acme"), (GOOD, "Acme"), (FINE, "Bolt")]


@pytest.mark.parametrize(
    "value",
    [
        PRODUCTS,
        {"message": "Success", "data": PRODUCTS},
        {"results": [{"name": "Acme", "reviews": [A, B]}, {"name": "Bolt", "reviews": [C]}]},
        {"p1": {"brand": "Acme", "reviews": [A, B]}, "p2": {"brand": "Bolt", "reviews": [C]}},
        {"Acme": [A, B], "Bolt": [C]},
        {"brand": "Acme", "reviews": [A, B | {"brand": None}, C | {"brand": "Bolt"}]},
        [{"brand": {"name": "Acme"}, "reviews": [A, B]}, {"brand": {"name": "Bolt"}, "all": [C]}],
        [
            {"brand": "Acme", "products": [{"name": "Kettle", "reviews": [A, B]}]},
            {"brand": "Bolt", "products": [{"name": "Toaster", "reviews": [C]}]},
        ],
    ],
)
def test_a_review_has_its_parents_brand(found, value):
    assert found(value, "text", "brand") == BRANDED


def test_a_review_has_nothing_else_of_its_parents(found):
    assert found(PRODUCTS, "id", "title", "rating", lines=True) == [(None, None, None)] * 3


def test_parquet_nests_as_json_does(tmp_path):
    pq.write_table(pa.Table.from_pylist(PRODUCTS), tmp_path / "products.parquet")
    assert [(r.text, r.brand) for r in read_reviews(tmp_path)] == BRANDED


def test_a_key_is_the_id(found):
    assert found({"r1": A, "r2": B}, "id") == [("r1",), ("r2",)]


def test_lists_of_two_shapes_keep_their_ratings(found):
    value = {"ios": [A | {"rating": 1}], "android": [{"content": GOOD, "score": 5}]}
    assert found(value, "rating") == [(1,), (5,)]


def test_a_scrapers_lists_are_values(found):
    value = [{"title": [], "content": ["Bad.", "Never again."], "rating": ["2"]}]
    assert found(value, "text", "title", "rating") == [("Bad.\nNever again.", None, 2)]


def test_a_reply_encoded_twice_is_not_scored(found):
    assert found([twice(A | {"reply": GOOD})] * 2, lines=True) == [BAD, BAD]


def test_an_error_stays_short(found):
    with pytest.raises(FervorError, match="more") as error:
        found({f"key{n}": {"a": n} for n in range(5000)})
    assert len(str(error.value)) < 600
