"""An evaluation in words and rows, for the terminal and the report alike."""

from training.evaluation.intervals import Interval
from training.evaluation.quality import FEWEST_ALERTS, Evaluation, Quality

NOT_MEASURED = "Not measured: that needs reviews with this rating, and the file has none."

Rows = list[list[str]]  # the first is the header


def headline(evaluation: Evaluation) -> str:
    return (
        f"Model {evaluation.model} on {evaluation.reviews:,} rated reviews, "
        f"{evaluation.unscored:,} of them unscored."
    )


def at_own_threshold(quality: Quality) -> str:
    return (
        f"{quality.reviews:,} reviews have this rating. The model's threshold, "
        f"{quality.threshold:.3f}, gives {quality.alerts_per_1000:.0f} alerts in 1,000 reviews."
    )


def measures(quality: Quality) -> Rows:
    names = {"f1": "F1"}
    return [["measure", "value", "95% interval"]] + [
        [names.get(key, key.replace("_", " ")), f"{getattr(quality, key):.3f}", _span(interval)]
        for key, interval in quality.intervals.items()
    ]


def thresholds(quality: Quality) -> Rows:
    return [["threshold", "precision", "recall", "F1", "alerts in 1,000"]] + [
        [
            f"{cut.threshold:.1f}",
            f"{cut.precision:.3f}" if cut.alerts else "-",
            f"{cut.recall:.3f}",
            f"{cut.f1:.3f}",
            f"{cut.alerts_per_1000:.0f}",
        ]
        for cut in quality.thresholds
    ]


def for_wanted_precision(quality: Quality, wanted: float) -> str:
    goal = f"{wanted * 100:g}% precision"
    if not (cut := quality.for_wanted_precision):
        return f"No threshold gives {goal} on {FEWEST_ALERTS} or more of these reviews."
    return (
        f"For {goal}, set the threshold to {cut.threshold:.3f}: that is "
        f"{cut.alerts_per_1000:.0f} alerts in 1,000 reviews, with recall {cut.recall:.3f} and "
        f"precision {cut.precision:.3f} ({_span(cut.precision_interval)})."
    )


def _span(interval: Interval) -> str:
    return "{:.3f} to {:.3f}".format(*interval)
