import csv

import pytest

from tests.support import needs, rated
from tests.support.command import fervor

# Table 1 of Almatarneh and Gamallo (2018): the adjective "bad", as Freq and Total by category.
GOODREADS_TOTALS = [3419923, 3912625, 6011388, 10187257, 16202230]
TABLE_1 = {
    "IMDB": (
        [122232, 40491, 37787, 33070, 39205, 43101, 46696, 42228, 29588, 51778],
        [
            *(25395214, 11755132, 13995838, 14963866, 20390515),
            *(27420036, 40192077, 48723444, 40277743, 73948447),
        ],
    ),
    "Goodreads": ([2100, 1956, 2780, 2298, 2119], GOODREADS_TOTALS),
    "OpenTable": ([1127, 2595, 2859, 2544, 1905], [699695, 2507147, 4207700, 7789649, 8266564]),
    "Amazon/Tripadvisor": ([1241, 791, 870, 1301, 2025], GOODREADS_TOTALS),
}
HEADER = "Word,Tag,Category,Freq,Total,Corpus\n"


def build(tmp_path, *arguments):
    return fervor("lexicon", *arguments, "--out", tmp_path / "out")


def from_counts(tmp_path, text, *arguments):
    (tmp_path / "counts.csv").write_text(text)
    return build(tmp_path, tmp_path / "counts.csv", "--counts", *arguments)


def written(tmp_path, name):
    return list(csv.reader((tmp_path / "out" / name).read_text().splitlines()))


@pytest.mark.parametrize("borderline", [1, 2])
def test_the_papers_table_1_gives_the_weights_of_its_equations(tmp_path, borderline):
    rows, negative, positive = [HEADER, "hotel,n,1,90,699695,OpenTable\n"], 0, 0
    for corpus, columns in TABLE_1.items():
        pairs = list(zip(*columns, strict=True))
        rows += [f"bad,a,{c},{n},{total},{corpus}\n" for c, (n, total) in enumerate(pairs, 1)]
        rf, b, rest = [n / total for n, total in pairs], borderline, len(pairs) - borderline
        negative += (sum(rf[b:]) / rest - sum(rf[:b]) / b) / 4
        positive += (sum(rf[rest:]) / b - sum(rf[:rest]) / rest) / 4

    assert from_counts(tmp_path, "".join(rows), "--borderline", borderline).exit_code == 0
    for name, kind, weight in (("very-neg.csv", "MN", negative), ("very-pos.csv", "NMP", positive)):
        header, row = written(tmp_path, name)
        assert (header, row[:3]) == (["W", "Tag", "Class", "D(x)"], ["bad", "A", kind])
        assert float(row[3]) == pytest.approx(weight, abs=1e-11)


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_lexicon_and_no_formula(tmp_path):
    rows = "bad;A;1;1,000;1E+04;Shop\r\nBad;a;5.0;10;10 000;SHOP\r\n=1+1;a;1;9;10000;shop\r\n"
    assert from_counts(tmp_path, HEADER.lower().replace(",", ";") + rows).exit_code == 0
    assert written(tmp_path, "very-neg.csv")[1:] == [["bad", "A", "MN", "-0.099000000000"]]


@pytest.mark.parametrize("word", ["word", "review"])
def test_a_row_whose_words_could_name_columns_is_no_header(tmp_path, word):
    rows = f"bad,a,1,100,1000,shop\nbad,a,5,1,1000,shop\n{word},n,1,5,1000,shop\n"
    assert from_counts(tmp_path, HEADER + rows).exit_code == 0
    assert written(tmp_path, "very-neg.csv")[1:] == [["bad", "A", "MN", "-0.099000000000"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Word,Tag,Freq\nbad,a,1\n", "has no column Category, Total, Corpus"),
        (HEADER + "bad,a,1,many,100,shop\n", "whole numbers"),
        (HEADER + "bad,a,0,5,100,shop\n", "Category is 0"),
        (HEADER + "bad,a,1,5,100,shop\nfine,a,1,5,200,shop\n", "Total is 200, but 100"),
        (HEADER + "bad,a,5,5,100,shop\n", "more than one class"),
        (HEADER, "no row with the Tag A or R"),
        (HEADER + "bad,JJ,1,5,100,shop\nbad,JJ,5,1,100,shop\n", "no row with the Tag A or R"),
    ],
)
def test_a_table_that_gives_no_lexicon_is_refused_with_the_cause(tmp_path, text, message):
    result = from_counts(tmp_path, text)
    assert result.exit_code == 1
    assert message in result.output
    assert not (tmp_path / "out").exists()


def test_reviews_give_ranked_adjectives_and_adverbs(tmp_path):
    path = rated.write_csv(tmp_path / "reviews.csv", *rated.invented(300))
    assert build(tmp_path, path, "--spacy-pipeline", needs.spacy_pipeline()).exit_code == 0
    negative, positive = (written(tmp_path, name)[1:] for name in ("very-neg.csv", "very-pos.csv"))
    assert ["horrible", "A", "MN"] in [row[:3] for row in negative[:6]]
    assert ["truly", "R", "MP"] in [row[:3] for row in positive[:6]]
    assert "kettle" not in [row[0] for row in negative]
    assert negative == sorted(negative, key=lambda row: float(row[3]))
