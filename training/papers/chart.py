"""The supervised experiment as a picture: mean F1 by feature set and classifier."""

from matplotlib.figure import Figure

from training.evaluation.metrics import END_NAMES
from training.papers.results import FLOOR, Results, mean_f1, published
from training.papers.supervised_experiment import CLASSIFIERS, FEATURE_SETS


def draw(ends: tuple[Results, Results]) -> Figure:
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    left, right = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, title, results in zip((left, right), END_NAMES, ends, strict=True):
        for number, classifier in enumerate(CLASSIFIERS):
            axes.plot(_f1(results, classifier), FEATURE_SETS, f"C{number}o", label=classifier)
        axes.axvline(mean_f1(results[FLOOR]), color="grey", linestyle=":", label=FLOOR)
        axes.set(title=title, xlabel="F1, mean of the five data sets")
        axes.grid(axis="y", alpha=0.3)
    for number, classifier in enumerate(CLASSIFIERS):
        theirs, label = _f1(published(2019), classifier), f"{classifier} in the paper"
        left.plot(theirs, FEATURE_SETS, f"C{number}o", fillstyle="none", ms=9, label=label)
    left.invert_yaxis()
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=7)
    return figure


def _f1(results: Results, classifier: str) -> list[float]:
    return [mean_f1(results[f"{classifier}: {feature_set}"]) for feature_set in FEATURE_SETS]
