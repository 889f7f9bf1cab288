"""An evaluation as one page that needs no other file: figures, curves and the worst mistakes."""

import io
from collections.abc import Iterator
from html import escape

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from training.corpus import Corpus
from training.evaluation import metrics, wording
from training.evaluation.quality import Evaluation, Quality

MISTAKES = 10
LONGEST_QUOTE = 600
MOST_POINTS = 500

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Fervor evaluation</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 3rem; border-bottom: 2px solid }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #ddd; text-align: left }
td { vertical-align: top; unicode-bidi: isolate }
td:last-child { overflow-wrap: anywhere }
svg { width: 100%; height: auto }
.pair { display: flex; flex-wrap: wrap; gap: 1rem 4rem; align-items: start; margin-bottom: 1rem }
</style>
<h1>Fervor evaluation</h1>"""


def page(evaluation: Evaluation, corpus: Corpus, probabilities: np.ndarray) -> str:
    parts = [_HEAD, _paragraph(wording.headline(evaluation))]
    for end, (name, quality) in enumerate(evaluation.ends()):
        parts.append(f"<h2>{name}</h2>")
        if not quality:
            parts.append(_paragraph(wording.NOT_MEASURED))
            continue
        truth, own = corpus.ends[:, end], probabilities[:, end]
        passed, rising = own >= quality.threshold, np.argsort(own, kind="stable")
        if evaluation.against and (found := evaluation.differences(end)):
            parts.append(_paragraph(wording.which_is_better(found, evaluation.against.model)))
            parts.append(_table(wording.differences(found)))
        parts += [
            _paragraph(wording.at_own_threshold(quality)),
            _paragraph(wording.for_wanted_precision(quality, evaluation.wanted_precision)),
            '<div class="pair">',
            _table(wording.measures(quality)),
            _table(wording.thresholds(quality)),
            "</div>",
            _curves(truth, own, quality),
            "<h3>The surest false alarms</h3>",
            _table(list(_quotes(corpus, own, rising[(passed & ~truth)[rising]][::-1]))),
            "<h3>The worst misses</h3>",
            _table(list(_quotes(corpus, own, rising[(truth & ~passed)[rising]]))),
        ]
    return "\n".join([*parts, "</html>\n"])


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _table(rows: wording.Rows) -> str:
    if len(rows) == 1:
        return _paragraph("None.")
    lines = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(["th"] + ["td"] * len(rows), rows, strict=False)
    )
    return "<table>" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"


def _quotes(corpus: Corpus, probabilities: np.ndarray, rows: np.ndarray) -> Iterator[list[str]]:
    yield ["probability", "stars", "review"]
    _, first_copies = np.unique(corpus.keys[rows], return_index=True)
    for row in rows[np.sort(first_copies)[:MISTAKES]]:
        text = corpus.texts[row]
        quote = text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]} ..."
        probability = f"{probabilities[row]:.3f}" if probabilities[row] else "unscored"
        yield [probability, str(corpus.stars[row]), quote]


def _curves(truth: np.ndarray, probabilities: np.ndarray, quality: Quality) -> str:
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    trade, by_threshold, calibration = figure.subplots(1, 3)
    points = metrics.curve(truth, probabilities)
    some = np.unique(np.linspace(0, len(points.flagged) - 1, MOST_POINTS).astype(int))

    trade.plot(points.recall[some], points.precision[some])
    trade.plot(quality.recall, quality.precision, "ko", label="the model's threshold")
    trade.axhline(truth.mean(), color="grey", linestyle=":", label="flagging at random")
    trade.set(title="Precision against recall", xlabel="recall", ylabel="precision")

    lines = {"precision": points.precision, "recall": points.recall, "F1": points.f1}
    for label, values in lines.items():
        by_threshold.plot(points.thresholds[some], values[some], label=label)
    by_threshold.axvline(quality.threshold, color="grey", linestyle=":")
    by_threshold.set(title="By threshold", xlabel="threshold")

    bins = metrics.bins(probabilities)
    means = [(probabilities[bins == b].mean(), truth[bins == b].mean()) for b in np.unique(bins)]
    calibration.plot(*zip(*means, strict=True), "o-", label="ten bins")
    calibration.plot([0, 1], [0, 1], color="grey", linestyle=":", label="perfect")
    calibration.set(title="Calibration", xlabel="probability", ylabel="share with this rating")

    for axes in figure.axes:
        axes.set(xlim=(0, 1), ylim=(0, 1.02))
        axes.legend(frameon=False)
    drawing = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "fervor"}):
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(drawing, format="svg", metadata=no_metadata)
    return "<svg" + drawing.getvalue().partition("<svg")[2]
