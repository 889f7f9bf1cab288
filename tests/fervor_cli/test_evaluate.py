import json

import numpy as np
import pytest
from sklearn import metrics

from fervor import Classifier
from tests.support import rated
from tests.support.command import fervor
from tests.support.page import Page

TEXTS, STARS = rated.invented(300)


def evaluate(tmp_path, texts, stars, *arguments):
    path = rated.write_csv(tmp_path / "reviews.csv", texts, stars)
    result = fervor("evaluate", path, *arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_json_has_the_figures_of_the_librarys_labels(tmp_path):
    texts, stars = [*TEXTS, ""], np.array([*STARS, 1])
    figures = json.loads(evaluate(tmp_path, texts, stars, "--json"))
    scores = Classifier.load().score(texts)
    assert (figures["reviews"], figures["unscored"]) == (301, 1)
    for end, star in (("very_negative", 1), ("very_positive", 5)):
        truth, flagged, p = stars == star, scores.labels == end, getattr(scores, end)
        expected = {
            "precision": metrics.precision_score(truth, flagged),
            "recall": metrics.recall_score(truth, flagged),
            "f1": metrics.f1_score(truth, flagged),
            "average_precision": metrics.average_precision_score(truth, np.nan_to_num(p)),
        }
        assert {name: figures[end][name] for name in expected} == pytest.approx(expected)


def test_the_tables_answer_which_threshold_gives_a_precision(tmp_path):
    shown = " ".join(evaluate(tmp_path, TEXTS, STARS, "--precision", "0.5").split())
    assert shown.count("For 50% precision, set the threshold to 0.") == 2
    assert "calibration error" in shown


def test_the_report_stands_alone_and_quotes_mistakes_as_text(tmp_path):
    mistake = "Wonderful, perfect, I love it! <script>alert(1)</script><img src=x.png>"
    report = tmp_path / "new" / "report.html"
    evaluate(tmp_path, [*TEXTS, mistake], [*STARS, 1], "--report", report)

    page = Page(report)
    assert mistake in page.text
    assert page.tags.count("svg") == 2
    assert not {"script", "img", "link"} & set(page.tags)
    assert all(link.startswith("#") for link in page.links)


@pytest.mark.slow
def test_against_says_which_model_is_better(tmp_path):
    options = "--against", "default", "--very-negative-threshold", "0.999"
    shown = " ".join(evaluate(tmp_path, TEXTS, STARS, *options).split())
    assert "F1 is worse and average precision is within chance" in shown
    against = json.loads(evaluate(tmp_path, TEXTS, STARS, *options, "--json"))["against"]
    assert against["very_negative"]["recall"]["interval"][1] < 0
