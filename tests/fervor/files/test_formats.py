import gzip
import io
import json
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from fervor.errors import FervorError
from fervor.files import stream
from fervor.files.reader import read_rated, read_reviews
from fervor.review import Review
from tests.support import needs

RECORDS = [{"id": 1, "text": "Awful 😡", "rating": 1}, {"id": 2, "text": None, "rating": 4.5}]
REVIEWS = [Review("Awful 😡", id="1", rating=1), Review("", id="2", rating=4.5)]
ROWS = [list(RECORDS[0]), *(list(record.values()) for record in RECORDS)]


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def parquet(records):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), file)
    return file.getvalue()


def entry(record):
    labelled = {"id": record["id"], "content": record["text"], "im:rating": record["rating"]}
    return {"author": {"name": {"label": "Someone"}}} | {
        k: {"label": v} for k, v in labelled.items()
    }


FORMS = {
    "json lines": lines(RECORDS),
    "json lines, gzip": gzip.compress(lines(RECORDS).encode()),
    "json lines, utf-16": lines(RECORDS).replace("\n", "\r\n\r\n").encode("utf-16"),
    "json lines, nested": lines({"payload": record} for record in RECORDS),
    "json lines, with NaN": lines(RECORDS).replace("null", "NaN"),
    "array": json.dumps(RECORDS, indent=2),
    "array, in a code fence": f"```json\n{json.dumps(RECORDS, indent=2)}\n```",
    "objects in a row": "".join(json.dumps(record, indent=2) for record in RECORDS),
    "api answer": json.dumps(
        {"title": "Kettle", "tags": [{"a": 1}] * 3, "x": {"reviews": RECORDS}}
    ),
    "api pages": lines({"page": 1, "items": [record]} for record in RECORDS),
    "keyed by id": json.dumps({f"r{record['id']}": record for record in RECORDS}),
    "pandas columns": json.dumps({k: dict(enumerate(r[k] for r in RECORDS)) for k in RECORDS[0]}),
    "app store": json.dumps({"feed": {"entry": [{"im:name": {}}, *map(entry, RECORDS)]}}),
    "parquet": parquet(RECORDS),
    "parquet, nested": parquet([{"review": record, "tags": ["a"]} for record in RECORDS]),
    "xlsx": workbook(Sheet1=ROWS),
    "xlsx, a title": workbook(Sheet1=[["Reviews"], [], *([None, *row] for row in ROWS)]),
    "xlsx, a row of units": workbook(Sheet1=[ROWS[0], [None, None, "1-5"], *ROWS[1:]]),
    "xlsx, a later sheet": workbook(About=[["Made by us"]] * 9, Empty=[], Data=ROWS),
    "xlsx, a sheet a month": workbook(May=ROWS[:2], June=[ROWS[0], [], ROWS[2]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_format_is_known_by_its_content(read, form):
    assert read(FORMS[form], "export") == REVIEWS


def test_native_dates_are_times(read):
    when = datetime(2024, 3, 5, 10, 30)
    for content in (
        workbook(Sheet1=[["text", "date"], ["Good", when]]),
        parquet([{"text": "Good", "date": when.replace(tzinfo=UTC)}]),
    ):
        assert read(content)[0].time == "2024-03-05T10:30:00+00:00"


@pytest.mark.parametrize("never", [datetime.min, datetime.max])
def test_a_parquet_time_that_stands_for_never_is_absent(read, never):
    rows = [{"text": "Good", "date": when} for when in (datetime(2024, 3, 5), never)]
    assert [review.time for review in read(parquet(rows))] == ["2024-03-05T00:00:00+00:00", None]


@pytest.mark.parametrize("shape", ["flat", "beside a list", "in a list"])
def test_parquet_may_have_times_in_nanoseconds(read, shape):
    times = pa.array([1_709_634_600_000_001_999], pa.timestamp("ns", "Europe/Berlin"))
    columns = {"text": ["Good"], "date": times}
    if shape == "beside a list":
        columns["tags"] = [["a"]]
    elif shape == "in a list":
        rows = pa.record_batch(columns).to_struct_array()
        columns = {"reviews": pa.ListArray.from_arrays([0, 1], rows)}
    pq.write_table(pa.table(columns), file := io.BytesIO())
    assert read(file.getvalue()) == [Review("Good", time="2024-03-05T10:30:00.000001+00:00")]


def test_another_sheet_is_told_of_and_can_be_chosen(texts, told):
    content = workbook(Ours=ROWS, Theirs=[["Comment"], ["Fine"]])
    assert texts(content) == ["Awful 😡", ""]
    assert any("'Theirs'" in message for message in told)
    assert texts(content, sheet="Theirs") == ["Fine"]


def test_a_field_that_starts_late_is_taken(read, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK", 100)
    found = read(lines([{"text": "Early"}] * 50 + [{"text": "Late", "title": "Hello"}]), "a.jsonl")
    assert found == [Review("Early")] * 50 + [Review("Late", title="Hello")]


def test_lists_inside_a_review_are_not_reviews(texts):
    records = [{"rating": 5, "replies": [{"text": "Thanks"}] * 2}, {"text": "Good", "data": [{}]}]
    assert texts(lines(records), "a.jsonl") == ["", "Good"]


def test_half_an_emoji_is_no_obstacle(texts):
    assert texts('{"text": "Cut \\ud83d"}\n', "a.jsonl") == ["Cut \ufffd"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("[]", "no reviews"),
        (lines(RECORDS * 20) + '{"text": "Cut\n' + lines(RECORDS), "line 41 is not valid JSON"),
        ('{"a":' * 5000 + "1" + "}" * 5000, "nested more than 32"),
        (gzip.compress(lines(RECORDS).encode())[:-9], "gzip data is damaged"),
        (parquet(RECORDS)[:-9], "Parquet data is damaged"),
        (workbook(Sheet1=ROWS)[:-99], "no workbook"),
        ("<!DOCTYPE html><p>Please log in", "web page"),
        (bytes(range(256)) * 9, "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) and 0 < len(value) < 30 else "",
)
def test_a_bad_file_gets_its_name_and_the_cause(read, monkeypatch, content, cause):
    monkeypatch.setattr(stream, "BLOCK", 500)
    with pytest.raises(FervorError, match=f"^export: .*{cause}"):
        read(content, "export")


@pytest.mark.parametrize(
    ("name", "count", "columns"),
    [
        ("amazon_out_of_5_stars.xlsx", 50, "text from 'review_text', rating from 'rating'."),
        ("appstore_rss.json", 50, "text from 'content', title from 'title', rating from 'im:rat"),
        ("google_maps_mcdonalds.csv", 200, "'review', rating from 'rating', brand from 'store_na"),
        ("googleplay_grab_semicolon.csv", 200, "'content', rating from 'score', time from 'at'"),
        ("play_console_utf16.csv", 16, "'Review Text', title from 'Review Title', rating from 'St"),
        ("trustpilot_star_words.csv", 55, "'text', title from 'title', rating from 'rate'."),
    ],
)
def test_real_exports_need_no_options(told, name, count, columns):
    path = needs.shared("data/exports") / name
    assert len(read_reviews(path, tell=told.append)) == count
    assert columns in " ".join(told)
    rated = read_rated(path)
    assert (len(rated.ratings), rated.scale) == (count, 5)


def test_the_real_export_without_a_header_gets_its_options():
    with pytest.raises(FervorError, match="text_column='4', title_column='3', rating"):
        read_reviews(needs.shared("data/exports/trustpilot_es_no_header.csv"))


def test_sheets_may_differ_in_their_columns(read):
    content = workbook(
        May=ROWS[:2],
        June=[["Note", "Review", "Stars"], ["x", "Good", 5]],
        Totals=[["Month", "Reviews"], ["May", 1]],
    )
    assert [(r.text, r.rating) for r in read(content)] == [("Awful 😡", 1), ("Good", 5)]


def test_a_whole_number_is_written_out(read):
    records = [{"id": 1234567890123.0, "text": "Bad"}, {"id": float("nan"), "text": "Good"}]
    as_csv = "id,text\n1234567890123.0,Bad\n,Good\n"
    for content in (parquet(records), lines(records), as_csv):
        assert [review.id for review in read(content, "export")] == ["1234567890123", None]
    assert read(workbook(Sheet1=[["id", "text"], [1.5e19, "Bad"]]))[0].id == "15" + "0" * 18
