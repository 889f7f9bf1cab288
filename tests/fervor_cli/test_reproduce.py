"""Both experiments from end to end, on a small invented copy of the data folder."""

import gzip
import json
import re

import pytest

from tests.support import needs, rated
from tests.support.command import fervor
from training.papers.datasets import BLITZER
from training.papers.published_lexicons import partition, sentiwords, so_cal
from training.tagging import Term

HEADER = "W,Tag,Class,D(x)\n"
VERY_NEG = HEADER + "horrible,A,MN,-0.3\nuseless,A,MN,-0.2\nfirst,A,NMN,0.1\nwonderful,A,NMN,0.2\n"
VERY_POS = HEADER + "wonderful,A,MP,0.3\nperfect,A,MP,0.2\nfirst,A,NMP,-0.1\nweak,A,NMP,-0.2\n"
LEXICONS = {
    "socal/adj_dictionary1.11.txt": "horrible\t-4\r\nweak\t-2\r\nokay\t1\r\nperfect\t5\r\n",
    "socal/adv_dictionary1.11.txt": "truly\t3\r\n",
    "sentiwords/SentiWords_1.1.txt": "# score\nweak#a\t-0.41\nlamp#n\t0.2\nso#r\t0\ngood#a\t0.7\n",
    **{f"almatarneh/VERY-NEG B={b}.csv": VERY_NEG for b in (1, 2)},
    **{f"almatarneh/VERY-POS B={b}.csv": VERY_POS for b in (1, 2)},
}


@pytest.fixture
def data(tmp_path):
    files = {f"lexicons/{name}": text.encode() for name, text in LEXICONS.items()}
    corpora = ["train/imdb", "train/tripadvisor_lara", *(f"test/blitzer_{n}" for n in BLITZER)]
    for seed, name in enumerate(corpora):
        reviews = zip(*rated.invented(100, seed), strict=True)
        lines = "".join(json.dumps({"text": t, "rating": r}) + "\n" for t, r in reviews)
        files[f"{name}.jsonl.gz"] = gzip.compress(lines.encode())
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    return tmp_path


def reproduce(*arguments):
    return fervor("reproduce", *arguments, "--spacy-pipeline", needs.spacy_pipeline())


def mean_f1(output, row):
    return [float(f1) for f1 in re.findall(rf"^{re.escape(row)}  .* (\S+)$", output, re.MULTILINE)]


def test_partitions_take_one_more_rank_each(data):
    def extreme(ranks, number):
        negative, positive = partition(ranks, number)
        return [t.lemma for t in ranks if negative.get(t, 0) < 0 or positive.get(t, 0) > 0]

    assert [extreme(so_cal(data), number) for number in (1, 2, 3, 4)] == [
        ["horrible", "perfect"],
        ["horrible", "perfect", "truly"],
        ["horrible", "weak", "perfect", "truly"],
        ["horrible", "weak", "okay", "perfect", "truly"],
    ]
    assert sentiwords(data) == {Term("weak", "A"): -3, Term("so", "R"): 0, Term("good", "A"): 4}
    assert Term("so", "R") not in partition(sentiwords(data), 4).very_negative


def test_the_lexicon_experiment_prints_our_rows_and_the_papers(data):
    output = reproduce("lexicon", "--data", data).stdout
    assert mean_f1(output, "flag everything") == [0.333, 0.333]
    assert mean_f1(output, "our VERY-NEG B=1")[0] > mean_f1(output, "VERY-NEG B=1")[0] > 0.333
    assert len(mean_f1(output, "  in the paper")) == 20
    assert "0.42 0.64 0.51" in output


@pytest.mark.slow
def test_the_supervised_experiment_has_every_row_at_both_ends_and_a_chart(data):
    output = reproduce("supervised", "--data", data, "--quick", "--chart", data / "f1.png").stdout
    assert len(re.findall("^(?:SVM|NB|DT): ", output, re.MULTILINE)) == 2 * 3 * 19
    assert len(mean_f1(output, "  in the paper")) == 3 * 19
    assert min(mean_f1(output, "SVM: 1g2g TF-IDF + Doc2Vec + lexicon")) > 0.6
    assert (data / "f1.png").read_bytes().startswith(b"\x89PNG")


def test_a_missing_file_is_named(tmp_path):
    result = reproduce("lexicon", "--data", tmp_path)
    assert (result.exit_code, "adj_dictionary1.11.txt is missing" in result.output) == (1, True)
