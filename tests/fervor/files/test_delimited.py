import csv
import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fervor.errors import FervorError
from fervor.files import stream
from fervor.review import Review

ROWS = [
    ["id", "rating", "text"],
    ["1", "1", "Never again, the café didn’t care; not worth £2"],
    ["2", "5", 'Best "kettle" ever\nreally'],
    ["3", "3", ""],
]
REVIEWS = [Review(text, id=id, rating=float(rating)) for id, rating, text in ROWS[1:]]


def written(rows=ROWS, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


FORMS = {
    "commas": written(),
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "bars": written(delimiter="|"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "unix line ends": written(lineterminator="\n"),
    "old mac line ends": written(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no last line end": written().rstrip(),
    "a title": "Customer reviews\n\n" + written(),
    "export details": "Report,Reviews\nMade,2024-03-05\n,,\n" + written(),
    "excel's sep line": "sep=;\n" + written(delimiter=";"),
    "empty rows": written([*ROWS[:2], [], ["", "", ""], ["  "], *ROWS[2:], [], []]),
    "a row of units": written([ROWS[0], ["", "stars", ""], *ROWS[1:]]),
    "a row of units in brackets": written([ROWS[0], ["-", "(1-5)", ""], *ROWS[1:]]),
    "a code fence": f"```csv\r\n{written()}```\r\n",
    "trailing separators": written([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "a short row": written([*ROWS[:3], ROWS[3][:2]]),
    "spaces after commas": written(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "a loud header": written([[" ID", "RATING ", "Review Text"], *ROWS[1:]]),
    "gzip": gzip.compress(written().encode()),
    **{
        encoding: written().encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
}


@pytest.mark.parametrize("name", ["reviews.csv", "export"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_reviews(read, form, name):
    assert read(FORMS[form], name) == REVIEWS


@settings(
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    st.lists(st.text('ab ,;"\r\n\té😊', max_size=12), max_size=12),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-16"]),
    st.integers(50, 90),
)
def test_what_python_writes_is_read_wherever_the_blocks_end(
    texts, monkeypatch, cells, separator, encoding, block
):
    monkeypatch.setattr(stream, "BLOCK", block)
    rows = [["id", "text", "n"], *([row, cell, 1] for row, cell in enumerate(cells))]
    content = written(rows, delimiter=separator).encode(encoding)
    assert texts(content, text_column="text", encoding=encoding) == cells


def test_a_stray_quote_swallows_no_rows(texts):
    lines = ['"Best" ever', '"Never closed', 'A 5" screen', "Plain", 'He said "no" twice']
    content = "id\ttext\n" + "".join(
        f"{n}\t{line}\n" for n, line in enumerate(lines[:2] + lines[3:])
    )
    assert texts(content, "reviews.tsv") == lines[:2] + lines[3:]
    assert texts(f"id,text\n1,{lines[2]}\n2,Plain\n") == lines[2:4]


def test_a_row_with_too_many_cells_is_named(read):
    with pytest.raises(FervorError, match=r"'2,Bad, really,1' has 4 cells.*double quotes"):
        read("id,text,rating\n1,Good,5\n2,Bad, really,1\n")


def test_a_row_that_never_ends_is_refused(read, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK", 1000)
    monkeypatch.setattr(stream, "LONGEST_RECORD", 5000)
    with pytest.raises(FervorError, match="never closed"):
        read('id,text\n1,"Open\n' + "2,fine\n" * 2000)


def test_an_encoding_that_shows_late_is_found(texts, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK", 1000)
    content = "id,text\n" + "1,plain\n" * 500 + "2,The café didn’t care\n"
    assert texts(content.encode("cp1252"))[-1] == "The café didn’t care"


def test_a_stray_byte_costs_one_character(texts):
    found = texts(("id,text\n" + "1,didn’t\n" * 1000).encode() + b"2,bad \xff byte\n")
    assert found == ["didn’t"] * 1000 + ["bad \ufffd byte"]


def test_a_lone_column_keeps_its_commas_and_its_empty_rows(texts):
    assert texts('Review\nGood, really\n\n"Bad, ""very"""\n""\n\n') == [
        "Good, really",
        "",
        'Bad, "very"',
        "",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Terrible service, bad review", "Great, love it"],
        ["It cost $1,000 and broke"],
        ['"Best" ever', "", "Comment", "[EMAIL] never answered"],
    ],
)
def test_prose_is_read_line_by_line(texts, lines):
    assert texts("\r\n".join(lines) + "\r\n", "reviews.txt") == lines


def test_the_unnamed_index_of_pandas_is_a_column(texts):
    assert texts("\n" * 99 + ",text\n0,Good\n1,Bad\n") == ["Good", "Bad"]


def test_a_separator_can_be_given(texts):
    assert texts("a;b\nc;d\n", "reviews.txt", separator="none") == ["a;b", "c;d"]


def test_no_header_is_refused_with_options_that_work(read):
    content = (
        "2024-03-05,1,Not at all good,It broke on the very first day of use\n"
        "2024-03-06,5,Really very good,It has worked well for over a year\n"
    )
    options = (
        "no_header=True, text_column='4', title_column='3', rating_column='2', time_column='1'"
    )
    with pytest.raises(FervorError, match=options):
        read(content)
    found = read(content, no_header=True, text_column="4", rating_column="2")
    assert [(review.text[:8], review.rating) for review in found] == [
        ("It broke", 1),
        ("It has w", 5),
    ]


def test_what_is_skipped_or_guessed_is_told(read, told):
    read("My export\nid,text\n1,The café didn’t care\n,\n".encode("cp1252"))
    assert [message.removeprefix("reviews.csv: ") for message in told] == [
        "Read as Windows-1252. If letters come out wrong, give encoding='NAME'.",
        "Skipped 1 row(s) above the header.",
        "Taking text from 'text', id from 'id'.",
        "Skipped 1 empty row(s).",
    ]


@pytest.mark.parametrize("form", ["{n},5,{text}", "{text},{n},5", "{n}\t{text}\t5"])
@pytest.mark.parametrize(
    "lines", [['"Best TV', "It broke", 'Good at 55"', "Fine"], ['"Best TV', 'He said no"']]
)
def test_two_stray_quotes_merge_no_rows(texts, told, form, lines):
    rows = [form.format(n=n, text=text) for n, text in enumerate(lines)]
    assert texts("\n".join([form.format(n="id", text="text").replace("5", "x"), *rows])) == lines
    assert "never closed" in told[0]


@pytest.mark.parametrize("text", ["good,cheap\nfast,nice\nthanks", "I paid $1,000\nand it broke"])
def test_lines_with_commas_in_a_cell_stay_one_review(texts, text):
    assert texts(written([["text", "rating"], [text, 1]])) == [text]
