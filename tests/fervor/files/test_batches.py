import sys

import pytest

from fervor.errors import FervorError
from fervor.files import stream
from fervor.files.batches import read_batches
from fervor.files.layout import Layout
from fervor.files.reader import read_reviews, stable_ids


def field(name, path, tell=print):
    batches = read_batches(path, Layout(), tell)
    return [value for batch in batches for value in batch.reviews[name].to_pylist()]


def test_a_folder_is_read_without_its_markers(tmp_path, save, told):
    (tmp_path / "brand=Acme%20Ltd").mkdir()
    save("text\nGood\n", "brand=Acme%20Ltd/part-0.csv")
    save('{"review": "Bad", "shop": "Bolt"}', "more.jsonl")
    save("text\nFine\n", "plain.csv")
    for name in ("_SUCCESS", ".part-0.csv.crc", "~$open.xlsx", "README.md", "chart.png"):
        save("No review", name)
    save("", "part-1.csv")
    found = read_reviews(tmp_path, Layout(brand="Cog"), told.append)
    assert [(r.text, r.brand) for r in found] == [
        ("Good", "Acme Ltd"),
        ("Bad", "Bolt"),
        ("Fine", "Cog"),
    ]
    assert "chart.png" in told[0]
    assert any(message.startswith("part-1.csv: Skipped") for message in told)


def test_a_folder_of_markers_is_an_error(tmp_path, save):
    save("", "_SUCCESS")
    with pytest.raises(FervorError, match="no files of reviews"):
        read_reviews(tmp_path)


def test_overlapping_exports_give_each_review_once_and_one_id(save):
    rows = ["Bad,2024-03-01", "Awful,2024-03-02", "Awful,2024-03-02", "Good,2024-03-03", "Fine,"]
    may = save("\n".join(["text,date", *rows[:3], rows[4]]), "a.csv")
    june = save("\n".join(["text,date", *rows[1:]]), "b.csv")
    first, second = (stable_ids(read_reviews(path)) for path in (may, june))
    assert first[1:3] == second[:2]
    assert (len(set(first)), first[-1]) == (4, None)
    texts = [review.text for review in read_reviews([may, june, may])]
    assert texts == ["Bad", "Awful", "Awful", "Good", "Fine", "Fine"]


def test_a_later_export_may_have_more_equal_reviews_of_a_day(save, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK", 50)
    paths = [save("text,date\n" + "Great,2024-03-01\n" * n, f"{n}.csv") for n in (5, 9, 7)]
    assert len(read_reviews(paths)) == 9


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("blank", [0, 100])
def test_the_last_rows_can_settle_the_first(save, monkeypatch, piped, blank):
    monkeypatch.setattr(stream, "BLOCK", 200)
    rows = "Bad,2,01/02/2024\n" * 100 + "Good,8,25/02/2024\nBest,10,26/02/2024\n"
    path = save("text,rating,date\n" + "Fine,,\n" * blank + rows)
    with path.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        batches = list(read_batches("-" if piped else path, Layout()))
    found = [row for batch in batches for row in batch.reviews.to_pylist()][blank:]
    assert [row["rating"] for row in found] == [1] * 100 + [4, 5]
    assert {row["time"].month for row in found} == {2}


@pytest.mark.parametrize(("stars", "scale"), [("15", None), ("34", 5)])
def test_a_pipe_whose_scale_is_clear_is_not_read_ahead(save, monkeypatch, stars, scale):
    monkeypatch.setattr(stream, "BLOCK", 200)
    path = save("text,rating\n" + "".join(f"Said,{star}\n" for star in stars) * 10_000)
    with path.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        batches = read_batches("-", Layout(scale=scale))
        assert next(batches).reviews["rating"][0].as_py() == int(stars[0])
        assert stdin.buffer.tell() < path.stat().st_size / 2


def test_a_sorted_file_of_ten_points_is_not_taken_for_five(save, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK", 200)
    rows = "".join(f"Said,{points:02}\n" * 10 for points in range(1, 11))
    assert field("rating", save("text,rating\n" + rows)) == sorted([1, 2, 3, 4, 5] * 20)


def test_a_date_in_doubt_is_absent_and_told_of(save, told):
    path = save("text,date\nBad,01/02/2024\nGood,2024-03-05\n")
    assert [time and time.day for time in field("time", path, told.append)] == [None, 5]
    assert "day_first=True" in " ".join(told)
