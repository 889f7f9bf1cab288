import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fervor.errors import FervorError
from fervor.files.layout import Layout
from fervor.files.reader import read_rated
from fervor.files.values import stars


def column(name, cells):
    return f"text;{name}\n" + "".join(f"row {n};{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    "value",
    [
        *(4, 4.0, "4", " 4.0 ", "4,0", "4/5", "4 stars", "4.0 out of 5 stars", "4 stars: Great"),
        *("Rated 4 out of 5 stars", "4,0 von 5 Sternen", "★★★★☆", "8/10", "4.0e+00"),
        *("FOUR", "four stars", "FOUR_STARS", "star-rating Four", "Four out of five", "⭐⭐⭐⭐"),
        *("5つ星のうち4.0", "4.0 颗星，最多 5 颗星", "별 5개 중 4.0", "4,0 av 5 stjärnor", "星4つ"),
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


@settings(max_examples=300)
@given(st.one_of(st.text("0123456789/-.:+ TZMarch★e", max_size=25), st.floats(), st.integers()))
def test_no_value_raises(value):
    assert stars(value) is None or 0 < stars(value) <= 5


@pytest.mark.parametrize(
    ("cells", "given", "ratings", "scale"),
    [
        (["1", "2"], None, [1, 2], 5),
        (["1", "2"], 10, [1, 2], 10),
        (["2/10", "4"], None, [2, 4], 10),
        (["1", "7", "10"], None, [1, 7, 10], 10),
        (["0", "", "5"], None, [5], 5),
        (["2/10", "4/5"], None, [1, 4], 5),
        (["0", "1", "4"], None, [1, 2, 5], 5),
        (["0", "1", "3"], 4, [1, 2, 4], 5),
        (["0", "7", "10"], None, [1, 7, 10], 10),
        (["0/10", "10/10"], None, [1, 10], 10),
        (["1", "5"] * 60 + ["55"], None, [1, 5] * 60, 5),
    ],
)
def test_the_scale_is_found(save, cells, given, ratings, scale):
    rated = read_rated(save(column("rating", cells)), Layout(scale=given))
    assert (rated.ratings.tolist(), rated.scale) == (ratings, scale)


def test_a_scale_field_is_heeded(save):
    assert read_rated(save('{"text": "Bad", "rating": 2, "scale": 10}', "a.jsonl")).scale == 10


@pytest.mark.parametrize("cells", [["1", "7"], ["20", "100"], ["0", "1"], ["-1", "1"], ["5", "10"]])
def test_an_unclear_scale_stops_only_what_needs_ratings(save, read, told, cells):
    with pytest.raises(FervorError, match="scale="):
        read_rated(save(column("rating", cells)))
    assert [review.rating for review in read(column("rating", cells))] == [None, None]
    assert "scale=" in told[-1]


def test_ratings_are_needed_to_train(save):
    with pytest.raises(FervorError, match="rating_column"):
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
    with pytest.raises(FervorError, match=r"'01/02/2024'.*day_first=True or day_first=False"):
        read(content)
    assert read_rated(save(content)).texts == ["Good"]


def test_reviews_come_oldest_first_and_the_undated_last(texts):
    cells = ["2024-03-05T10:00Z", "", "2024-03-05T11:00+05:00", "2023-01-01", "soon"]
    assert texts(column("date", cells)) == ["row 3", "row 2", "row 0", "row 1", "row 4"]


def test_the_first_day_of_the_calendar_is_no_time(read):
    found = read(column("date", ["2024-03-05T10:00:00Z", "0001-01-01T00:00:00Z"]))
    assert [bool(review.time) for review in found] == [True, False]


def test_many_zeros_of_five_are_asked_about(save):
    path = save(column("rating", ["0"] * 20 + ["1", "5"]))
    with pytest.raises(FervorError, match=r"20 ratings are 0.*zero_is_lowest=True"):
        read_rated(path)
    assert read_rated(path, Layout(zero_is_lowest=True)).ratings.tolist() == [1] * 21 + [5]
    assert read_rated(path, Layout(zero_is_lowest=False)).ratings.tolist() == [1, 5]


@pytest.mark.parametrize(("name", "good"), [("rating", "5"), ("date", "2024-03-05")])
@pytest.mark.parametrize("readable", [0, 3])
def test_what_cannot_be_read_is_told(read, told, name, good, readable):
    read(column(name, [good] * readable + ["splendid"]))
    assert "'splendid'" in told[-1]
