"""An experiment's figures and its paper's, side by side."""

import csv
from collections.abc import Iterable, Iterator
from importlib import resources

import numpy as np

from training.evaluation.metrics import Decisions, decisions

FLOOR = "flag everything"

Results = dict[str, dict[str, Decisions]]  # by row, then by data set


def published(year: int) -> Results:
    """The tables of Almatarneh and Gamallo (2018, Tables 5 to 10; 2019, Tables 4 to 8)."""
    text = (resources.files(__package__) / f"published_{year}.csv").read_text()
    return {
        name: {dataset: Decisions(*map(float, cell.split())) for dataset, cell in row.items()}
        for row in csv.DictReader(text.splitlines())
        for name in [row.pop("row")]
    }


def floor(truth: np.ndarray) -> Decisions:
    return decisions(truth, np.ones_like(truth))


def mean_f1(row: dict[str, Decisions]) -> float:
    return float(np.mean([cell.f1 for cell in row.values()]))


def lines(title: str, ours: Results, paper: Results) -> Iterator[str]:
    """Precision, recall and F1 on each data set, with the paper's on the next line."""
    datasets = list(ours[FLOOR])
    width = max(map(len, ours))

    def line(name: str, cells: Iterable[str], last: str) -> str:
        return "  ".join([name.ljust(width), *(cell.ljust(15) for cell in cells), last])

    yield line(title, datasets, "mean")
    yield line("", ["P    R    F1"] * len(datasets), "F1")
    for name in ours:
        for label, row in ((name, ours[name]), ("  in the paper", paper.get(name))):
            if row:
                cells = ("{:.2f} {:.2f} {:.2f}".format(*row[dataset]) for dataset in datasets)
                yield line(label, cells, f"{mean_f1(row):.3f}")
