import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fervor.errors import FervorError
from fervor.files.layout import Layout
from fervor.files.reader import read_rated
from fervor.files.values import parse_time, stars


def column(name, cells):
    return f"text;{name}\n" + "".join(f"row {n};{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    "value",
    [
        *(4, 4.0, "4", " 4.0 ", "4,0", "4/5", "4 stars", "4.0 out of 5 stars", "4 stars: Great"),
        *("Rated 4 out of 5 stars", "4,0 von 5 Sternen", "★★★★☆", "8/10", "4.0e+00"),
    ],
)
def test_four_stars_however_written(value):
    assert stars(value) == 4


@pytest.mark.parametrize("value", [None, True, "", "n/a", 0, 6, -1, "2024-03-05", [4]])
def test_what_is_no_rating(value):
    assert stars(value) is None


def test_other_scales_fold_to_five_stars():
    assert [stars(n, 10) for n in range(1, 11)] == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]
    assert [stars(n, 3) for n in (1, 2, 3)] == [1, 3, 5]


@pytest.mark.parametrize(
    "value",
    [
        *("2024-03-15T10:30:00Z", "2024-03-15 10:30", "2024-03-15T05:30:00-05:00"),
        *(1710498600, 1710498600000, "1710498600.0", "15/03/2024 10:30", "3/15/24 10:30 AM"),
        *("15 Mar 2024 10:30", "Fri, 15 Mar 2024 11:30:00 GMT+0100", "2024/03/15 05:30 EST"),
        "Reviewed in India on 15 March 2024 at 10:30",
    ],
)
def test_one_instant_however_written(value):
    assert parse_time(value).timestamp() == 1710498600


@pytest.mark.parametrize(
    "value", ["01/02/2024", "3 months ago", "10:30", "", 5, None, "2024-13-45"]
)
def test_a_time_is_not_guessed(value):
    assert parse_time(value) is None


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.one_of(st.text("0123456789/-.:+ TZMarch★e", max_size=25), st.floats(), st.integers()))
def test_no_value_raises(value):
    assert stars(value) is None or 0 < stars(value) <= 5
    assert parse_time(value) is None or parse_time(value).isoformat()


@pytest.mark.parametrize(
    ("cells", "given", "ratings", "scale"),
    [
        (["1", "2"], None, [1, 2], 5),
        (["1", "2"], 10, [1, 2], 10),
        (["2/10", "4"], None, [2, 4], 10),
        (["1", "7", "10"], None, [1, 7, 10], 10),
        (["0", "", "5"], None, [5], 5),
        (["2/10", "4/5"], None, [1, 4], 5),
    ],
)
def test_the_scale_is_found(save, cells, given, ratings, scale):
    rated = read_rated(save(column("rating", cells)), Layout(scale=given))
    assert (rated.ratings.tolist(), rated.scale) == (ratings, scale)


def test_a_scale_field_is_heeded(save):
    assert read_rated(save('{"text": "Bad", "rating": 2, "scale": 10}', "a.jsonl")).scale == 10


@pytest.mark.parametrize("cells", [["1", "7"], ["20", "100"], ["0", "1"], ["-1", "1"], ["5", "10"]])
def test_an_unclear_scale_stops_only_what_needs_ratings(save, read, told, cells):
    with pytest.raises(FervorError, match="--scale"):
        read_rated(save(column("rating", cells)))
    assert [review.rating for review in read(column("rating", cells))] == [None, None]
    assert "--scale" in told[-1]


def test_ratings_are_needed_to_train(save):
    with pytest.raises(FervorError, match="--rating-column"):
        read_rated(save("text,food rating,room rating\nGood,1,5\n"))


@pytest.mark.parametrize(
    ("cells", "day_first", "first"),
    [
        (["01/02/2024", "25/12/2024"], None, "2024-02-01"),
        (["01/02/2024", "12/25/2024"], None, "2024-01-02"),
        (["01.02.2024"], True, "2024-02-01"),
        (["01/02/2024"], False, "2024-01-02"),
        (["2024/01/02", "25/12/2024"], None, "2024-01-02"),
        (["45356"], None, "2024-03-05"),
    ],
)
def test_the_whole_column_settles_day_and_month(read, cells, day_first, first):
    assert read(column("date", cells), day_first=day_first)[0].time.startswith(first)


def test_an_unclear_date_stops_only_what_needs_times(save, read):
    content = "text,rating,date\nGood,5,01/02/2024\n"
    with pytest.raises(FervorError, match=r"'01/02/2024'.*--day-first or --month-first"):
        read(content)
    assert read_rated(save(content)).texts == ["Good"]


def test_reviews_come_oldest_first_and_the_undated_last(texts):
    cells = ["2024-03-05T10:00Z", "", "2024-03-05T11:00+05:00", "2023-01-01", "soon"]
    assert texts(column("date", cells)) == ["row 3", "row 2", "row 0", "row 1", "row 4"]
