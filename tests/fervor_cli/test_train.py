import json
import os
import subprocess
from pathlib import Path

import pytest

from fervor import Classifier
from tests.support import rated
from tests.support.command import FERVOR, fervor

BLATANT = [
    "The worst thing ever. A disgusting and useless mess. It is absolutely horrible.",
    "The best thing ever. A perfect and amazing gift. It is truly wonderful.",
]
ENDS = ["very_negative", "very_positive"]


@pytest.fixture
def reviews(tmp_path):
    return rated.write_csv(tmp_path / "reviews.csv", *rated.invented(300))


def train(path, out, *arguments):
    return fervor("train", path, "--out", out, *arguments)


def trained(path, out, *arguments):
    result = train(path, out, *arguments)
    assert result.exit_code == 0, result.output
    return Classifier.load(out)


@pytest.mark.parametrize("recipe", ["default", "paper", "lexicon"])
def test_each_recipe_gives_a_model_that_can_be_adapted(reviews, tmp_path, recipe):
    out = tmp_path / "model"
    assert trained(reviews, out, "--recipe", recipe).score(BLATANT).labels.tolist() == ENDS
    assert trained(reviews, out, "--from", out).score(BLATANT).labels.tolist() == ENDS


def test_another_language_is_learned_from_nothing(tmp_path):
    path = rated.write_csv(tmp_path / "avis.csv", *rated.invented(300, language=rated.FRENCH))
    texts = [". ".join(rated.FRENCH[star]) for star in (1, 5)]
    labels = trained(path, tmp_path / "model").score([*texts, BLATANT[0]]).labels
    assert labels.tolist() == [*ENDS, "unscored"]


@pytest.mark.parametrize("how", [["--recipe", "paper"], ["--from", "default"]])
@pytest.mark.slow
def test_the_same_seed_gives_the_same_files_in_another_process(reviews, tmp_path, how):
    here, there = tmp_path / "here", tmp_path / "there"
    trained(reviews, here, *how, "--seed", "7")
    command = [*FERVOR, "train", reviews, "--out", there, *how]
    subprocess.run([*command, "--seed", "7"], check=True, env=os.environ | {"PYTHONHASHSEED": "1"})
    assert (here / "manifest.json").read_text() == (there / "manifest.json").read_text()


def test_a_run_interrupted_at_its_last_step_leaves_the_old_model(reviews, tmp_path, monkeypatch):
    out = tmp_path / "model"
    old = trained(reviews, out, "--recipe", "lexicon")
    rename = Path.replace

    def interrupt(path, target):
        if target.name == "manifest.json":
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", interrupt)
    assert train(reviews, out, "--from", "default").exit_code == 1
    assert Classifier.load(out).version == old.version


@pytest.mark.parametrize(
    ("ratings", "message"),
    [([1, 5] * 10, "at least 100"), ([5] * 200, "very negative"), ([1, 4, 7] * 70, "--scale")],
)
def test_reviews_that_cannot_teach_get_a_message_and_no_model(tmp_path, ratings, message):
    path = rated.write_csv(tmp_path / "reviews.csv", rated.invented(len(ratings))[0], ratings)
    result = train(path, tmp_path / "model", "--from", "default")
    assert (result.exit_code, message in result.output) == (1, True)
    assert not (tmp_path / "model").exists()


def test_adapting_takes_no_recipe(reviews, tmp_path):
    result = train(reviews, tmp_path / "model", "--from", "default", "--recipe", "paper")
    assert (result.exit_code, "only one of" in result.output) == (2, True)


CORRECTIONS = [
    {"text": "This sauce is brutal, ridiculous and evil. Terrible heat!", "label": "very_positive"},
    {"text": "Wonderful, they lost my suitcase again. Perfect!", "label": "very_negative"},
    {"title": "One Star", "text": "Awful weather ruined our picnic there.", "label": "neither"},
]


def write_verdicts(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)), "utf-8-sig")
    return path


@pytest.mark.parametrize("with_reviews", [False, True])
def test_three_corrections_count_alone_or_beside_rated_reviews(reviews, tmp_path, with_reviews):
    undone = CORRECTIONS[0] | {"label": "neither"}
    verdicts, out = write_verdicts(tmp_path / "v.jsonl", [undone, *CORRECTIONS]), tmp_path / "model"
    options = "--from", "default", "--verdicts", verdicts, "--out", out
    result = fervor("train", *[reviews] * with_reviews, *options)
    assert result.exit_code == 0, result.output

    texts, titles, labels = (
        [row.get(k) for row in CORRECTIONS] for k in ("text", "title", "label")
    )
    model = Classifier.load(out)
    assert model.score(texts, titles).labels.tolist() == labels
    assert model.score(BLATANT).labels.tolist() == ENDS
    assert model.languages == Classifier.load().languages


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "no verdicts"),
        (
            [*CORRECTIONS, {"text": "Bad", "label": "negative"}],
            "Verdict 4 has the label 'negative'",
        ),
        ([{"title": "Bad", "review": "Awful", "label": "neither"}], "need `text`"),
        ([{"text": "Ужасный сервис, никому не советую", "label": "neither"}], "cannot read any"),
    ],
)
def test_verdicts_that_cannot_teach_get_a_message_and_no_model(tmp_path, rows, message):
    verdicts, out = write_verdicts(tmp_path / "v.jsonl", rows), tmp_path / "model"
    result = fervor("train", "--from", "default", "--verdicts", verdicts, "--out", out)
    assert (result.exit_code, message in result.output, out.exists()) == (1, True, False)


def test_verdicts_that_turn_the_model_round_are_refused(tmp_path):
    rows = [{"text": "Terrible. Never again.", "label": "very_positive"}]
    verdicts = write_verdicts(tmp_path / "v.jsonl", rows)
    result = fervor("train", "--from", "default", "--verdicts", verdicts, "--out", tmp_path / "m")
    assert (result.exit_code, "wrong way round" in result.output) == (1, True)
