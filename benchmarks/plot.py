"""Draws accuracy against speed, to docs/accuracy-and-speed.png."""

from pathlib import Path

import fasttext
from matplotlib.figure import Figure

from benchmarks.accuracy import compared_rows, fasttext_probabilities, precisions, probabilities
from benchmarks.library import best_times
from benchmarks.peer import Line, fasttext_model, for_fasttext
from fervor import Classifier
from training.evaluation.metrics import END_NAMES

BERT_SPEEDS = (10, 60)  # reviews a second on a core; given with its scores, not measured here


def run(quick: bool) -> list[Line]:
    model, peer = Classifier.load(), fasttext.load_model(str(fasttext_model()))
    corpora = list(compared_rows().values())
    texts = [text for rows in corpora for text in rows.texts]
    jobs = [lambda: model.score(texts), lambda: peer.predict(list(map(for_fasttext, texts)))]
    ours, theirs = len(texts) / best_times(jobs, 3)[:, 0]
    points = {
        "Fervor": ([ours], [probabilities(model, rows.texts) for rows in corpora], "#c2410c"),
        "fastText": ([theirs], fasttext_probabilities(corpora), "#475569"),
        "nlptown BERT\n(reported speed)": (BERT_SPEEDS, [rows.bert for rows in corpora], "#475569"),
    }
    figure = Figure((9, 3.6), layout="constrained")
    for end, axes in enumerate(figure.subplots(1, 2)):
        for name, (speeds, answers, colour) in points.items():
            height = precisions(corpora, answers)[:, end].mean()
            axes.plot(speeds, [height] * len(speeds), "o-", color=colour)
            axes.annotate(name, (speeds[0], height), (-8, 8), textcoords="offset points")
        axes.set(xscale="log", xlim=(3, 2e6), xlabel="Reviews a CPU second", title=END_NAMES[end])
        axes.set_ylabel("Mean average precision")
        axes.margins(y=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(Path(__file__).parents[1] / "docs" / "accuracy-and-speed.png", dpi=100)
    return [Line("The test reviews, beside fastText", "reviews/CPU s", ours, theirs)]
