import csv
import io
import json
import os
import subprocess
from datetime import datetime

import pyarrow.parquet as pq
import pytest

from fervor import Classifier, storage
from fervor.files import stream
from tests.support.command import FERVOR, fervor, read_terminal
from tests.support.models import with_keyword_themes
from tests.support.stream import ANGRY, GLAD, MILD


@pytest.fixture
def save(tmp_path):
    def save(*rows, name="reviews.csv"):
        with (tmp_path / name).open("w", newline="") as file:
            if name.endswith(".csv"):
                csv.writer(file).writerows(rows)
            else:
                file.writelines(json.dumps(row) + "\n" for row in rows)
        return tmp_path / name

    return save


def jsonl(*arguments, **options):
    output = fervor("score", *arguments, "--format", "jsonl", **options).stdout_bytes
    return [json.loads(line) for line in output.splitlines()]


def spreadsheet(*arguments, **options):
    output = fervor("score", *arguments, "--format", "csv", **options).stdout_bytes
    assert output.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(output.decode("utf-8-sig"), newline="")))


def test_rows_come_in_order_with_the_librarys_scores(save, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK", 500)
    texts = [f" {text}\n{n} " for n in range(100) for text in (ANGRY, GLAD, MILD)]
    titles = ["Awful" if n % 7 == 0 else "" for n in range(len(texts))]
    rows = jsonl(save(["title", "text"], *zip(titles, texts, strict=True)))
    scores = Classifier.load().score(texts, titles)
    assert [row["text"] for row in rows] == texts
    assert [row["label"] for row in rows] == list(scores.labels)
    assert [row["p_very_negative"] for row in rows] == list(scores.very_negative)
    assert [row["p_very_positive"] for row in rows] == list(scores.very_positive)


def test_a_row_without_text_is_unscored(save):
    assert jsonl(save(["id", "text"], ["7", ""])) == [
        {"id": "7", "text": "", "label": "unscored", "reason": "empty"}
        | {"p_very_negative": None, "p_very_positive": None}
        | {"language": None, "themes": [], "urgent": []}
    ]


def test_data_and_messages_are_kept_apart():
    result = fervor("score", "-", input=f"{ANGRY}\n\n{GLAD}\n")
    labels = [line.split()[0] for line in result.stdout.splitlines()]
    assert labels == ["label", "very_negative", "unscored", "very_positive"]
    assert "Taking text from" in result.stderr
    assert "3 review(s): 1 very_negative, 1 very_positive, 0 neither, 1 unscored" in result.stderr


def test_typed_texts_and_their_evidence():
    angry, empty = jsonl("--text", ANGRY, "--text", "", "--explain")
    assert angry["evidence"]
    assert all(ANGRY[p["start"] : p["end"]] == p["text"] for p in angry["evidence"])
    assert (empty["label"], empty["evidence"]) == ("unscored", [])
    assert spreadsheet("--text", GLAD)[0]["label"] == "very_positive"


def test_thresholds_can_be_set():
    for threshold, label in ((0, "very_positive"), (1, "neither")):
        assert jsonl("--text", GLAD, "--very-positive-threshold", threshold)[0]["label"] == label


def test_csv_keeps_the_users_columns_even_one_named_like_ours(save):
    (row,) = spreadsheet(save(["zip", "label", "text"], ["007", "mine", f'"{ANGRY}"\né']))
    assert list(row.values())[:4] == ["007", "mine", f'"{ANGRY}"\né', "very_negative"]
    assert list(row)[3:7] == ["fervor_label", "p_very_negative", "p_very_positive", "reason"]
    assert list(row)[7:] == ["language", "themes", "urgent"]


def test_csv_starts_no_formula(save):
    cells = ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", " =1"]
    rows = spreadsheet(save(["text", "=name", "longitude"], *([c, c, "-97.79"] for c in cells)))
    assert [row["text"] for row in rows] == [row["'=name"] for row in rows]
    assert [row["text"] for row in rows] == [f"'{cell}" for cell in cells]
    assert {row["longitude"] for row in rows} == {"-97.79"}


def test_csv_has_json_fields_that_start_late(save, monkeypatch):
    monkeypatch.setattr(stream, "BLOCK", 100)
    path = save(*[{"text": GLAD}] * 9, {"text": GLAD, "note": "late"}, name="reviews.jsonl")
    assert [row["note"] for row in spreadsheet(path)] == [""] * 9 + ["late"]
    assert "lacks ['note']" in fervor("score", "-", "--format=csv", input=path.read_text()).stderr


def test_score_needs_neither_ratings_nor_dates(save):
    assert len(jsonl(save(["text", "rating", "date"], [GLAD, "7", "01/02/2024"]))) == 1


def test_a_row_has_the_files_time_rating_and_url(save):
    url = "https://example.com/1"
    path = save(["text", "date", "stars", "link"], [GLAD, "7. März 2025", "8/10", url], [MILD])
    full, bare = jsonl(path, "--brand", "Acme")
    assert (full["time"], full["rating"], full["url"]) == ("2025-03-07T00:00:00+00:00", 4, url)
    assert (bare["brand"], set(full) - set(bare)) == ("Acme", {"time", "rating", "url"})


def test_every_format_has_themes_and_urgent_kinds(tmp_path):
    words = {"safety": "fire", "delivery": "parcel"}
    storage.save(with_keyword_themes(storage.load()[0].first, words), tmp_path)
    arguments = "--text", "The parcel caught fire in my hall.", "--model", tmp_path
    (row,), (cells,) = jsonl(*arguments), spreadsheet(*arguments)
    assert (row["themes"], row["urgent"]) == (["delivery"], ["safety"])
    assert (cells["themes"], cells["urgent"]) == ("delivery", "safety")
    assert "safety! delivery" in fervor("score", *arguments).stdout


@pytest.mark.parametrize("explain", [[], ["--explain"]])
def test_parquet_has_the_rows_of_jsonl(save, tmp_path, monkeypatch, explain):
    monkeypatch.setattr(stream, "BLOCK", 100)
    monkeypatch.setattr("fervor_cli.score.as_parquet.ROW_GROUP", 1000)
    late = {"text": ANGRY, "title": "Bad", "rating": 1, "time": "2024-03-05T10:00:00+00:00"}
    path = save(*[{"text": GLAD}, {"text": MILD}] * 9, {"text": ""}, late, name="reviews.jsonl")
    fervor("score", path, "--out", out := tmp_path / "new" / "scored.parquet", *explain)
    assert pq.ParquetFile(out).num_row_groups > 1
    rows = json.loads(json.dumps(pq.read_table(out).to_pylist(), default=datetime.isoformat))

    def filled(row):
        return {name: value for name, value in row.items() if value is not None}

    assert list(map(filled, rows)) == list(map(filled, jsonl(path, *explain)))


def test_a_folders_files_share_one_header(save, tmp_path):
    save(["text", "zip"], [GLAD, "007"], name="a.csv")
    save({"text": ANGRY, "note": "b"}, name="b.jsonl")
    rows = spreadsheet(tmp_path, "--brand", "Acme")
    assert [(row["zip"], row["note"], row["label"], row["brand"]) for row in rows] == [
        ("007", "", "very_positive", "Acme"),
        ("", "b", "very_negative", "Acme"),
    ]


def test_out_never_costs_a_file(save, tmp_path):
    path, broken = save(["text"], [GLAD]), save(["a", "b"], ["x", "y"], name="broken.csv")
    (out := tmp_path / "out.jsonl").write_text("earlier")
    assert fervor("score", path, broken, "--out", out).exit_code == 1
    assert "also one of the files" in fervor("score", tmp_path, "--out", path).stderr
    assert (out.read_text(), len(list(tmp_path.iterdir()))) == ("earlier", 3)


def test_our_own_csv_scores_the_same_again(save, tmp_path):
    path = save(["pros", "cons"], ["- Nothing", ANGRY])
    fervor("score", path, "--out", out := tmp_path / "out.csv", "--text-column", "pros")
    both = ["--text-column", "pros", "--text-column", "cons"]
    assert jsonl(out, *both) == jsonl(path, *both)
    assert jsonl(out, *both)[0]["text"] == f"- Nothing. {ANGRY}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a FILE"),
        (["absent.csv"], "does not exist"),
        (
            ["-", "--text-column", "body"],
            "no column 'body'. The columns are: id, text. Give --text-c",
        ),
        (["-", "--encoding", "klingon"], "no encoding"),
        (["--text", "Hi", "--model", "absent"], "absent"),
    ],
)
def test_a_mistake_gets_a_message(arguments, message):
    result = fervor("score", *arguments, input="id,text\n1,Good\n")
    assert (result.exit_code > 0, result.stdout) == (True, "")
    assert message in result.stderr


def test_an_endless_input_streams_and_head_ends_it_quietly():
    pipeline = ["sh", "-c", 'yes "$0" | "$@" score - | head -n 2', GLAD, *FERVOR]
    result = subprocess.run(pipeline, capture_output=True, text=True, timeout=300)
    assert result.stdout.splitlines()[1].startswith("very_positive")
    said = [line for line in result.stderr.splitlines() if not line.startswith("yes")]
    assert said == ["Standard input: Taking text from 'text'."]


@pytest.mark.parametrize(("form", "no_color"), [("table", ""), ("table", "1"), ("csv", "")])
def test_a_terminal_gets_only_our_own_escape_sequences(save, form, no_color):
    path = save(["text", "\x1b[5mid"], [f"\x1b]0;hi\x07\x9b2J\x1b[5m{ANGRY}", "1"])
    command, env = [*FERVOR, "score", path, "--format", form], os.environ | {"NO_COLOR": no_color}
    shown = read_terminal(lambda tty: subprocess.Popen(command, stdout=tty, stderr=tty, env=env))
    coloured = "\x1b[31mvery_negative\x1b[0m"
    assert (coloured in shown) == (form == "table" and not no_color)
    assert "very_negative" in shown
    assert not set(shown.replace(coloured, "")) & set("\x1b\x07\x9b")


def test_a_terminal_shows_progress_while_the_rows_go_elsewhere(save):
    command = [*FERVOR, "score", save(["text"], [GLAD]), "--format", "csv"]
    env = os.environ | {"TERM": "xterm"}
    shown = read_terminal(
        lambda tty: subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=tty, env=env)
    )
    assert "━" in shown


def test_a_name_that_promises_another_format_is_refused(tmp_path):
    result = fervor("score", "--text", ANGRY, "--out", tmp_path / "scored.xlsx")
    assert result.exit_code == 2
    assert "Cannot write .xlsx" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_csv_keeps_the_brand_of_a_partition(save, tmp_path):
    (tmp_path / "brand=Acme").mkdir()
    save(["text"], [ANGRY], name="brand=Acme/part.csv")
    save(["text"], [GLAD], name="loose.csv")
    assert [row["brand"] for row in spreadsheet(tmp_path)] == ["Acme", ""]
