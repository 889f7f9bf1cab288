"""An evaluation in words and rows, for the terminal and the report alike."""

from training.evaluation.comparison import Difference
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
    return [["measure", "value", "95% interval"]] + [
        [_name(key), f"{getattr(quality, key):.3f}", _span(interval)]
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


def differences(found: dict[str, Difference]) -> Rows:
    return [["measure", "this model", "the other", "difference", "95% interval"]] + [
        [
            _name(key),
            f"{each.model:.3f}",
            f"{each.against:.3f}",
            f"{each.difference:+.3f}",
            "{:+.3f} to {:+.3f}".format(*each.interval),
        ]
        for key, each in found.items()
    ]


def which_is_better(found: dict[str, Difference], other: str) -> str:
    def verdict(key: str) -> str:
        low, high = found[key].interval
        return "better" if low > 0 else "worse" if high < 0 else "within chance"

    return (
        f"Against model {other} on the same reviews, F1 is {verdict('f1')} and average precision "
        f"is {verdict('average_precision')}."
    )


def _name(measure: str) -> str:
    return "F1" if measure == "f1" else measure.replace("_", " ")


def _span(interval: Interval) -> str:
    return "{:.3f} to {:.3f}".format(*interval)
