"""From files of reviews to their report, in one pass."""

import sys
import tempfile
from pathlib import Path

import pyarrow as pa

from fervor.classifier import Classifier
from fervor.errors import FervorError
from fervor.files.batches import read_batches
from fervor.files.layout import Layout
from fervor.files.overlap import without_overlap
from fervor.files.table import to_list
from fervor.labels import THEMES
from fervor.report.files import Collector, days_of
from fervor.report.summary import Report, summarise
from fervor.scored import score_reviews
from fervor.scores import Scores
from fervor_cli.score.from_file import in_threads, with_progress_bar
from fervor_cli.terminal import tell


def report_on(
    model: Classifier, paths: list[Path], layout: Layout, days: range | None, every_brand: bool
) -> Report:
    """With `days`, of the reviews that are dated in those."""
    notes: list[str] = []

    def note(message: str) -> None:
        """What the command's user is told, the page's reader should know too."""
        notes.append(message)
        tell(message)

    def score(reviews: pa.RecordBatch) -> tuple[pa.RecordBatch, Scores]:
        if days is not None:
            dated = days_of(reviews)
            reviews = reviews.filter((dated >= days.start) & (dated < days.stop))
        titles = to_list(reviews["title"]) if "title" in reviews.column_names else None
        return reviews, score_reviews(model, reviews["text"], titles, explain=False).scores

    batches = read_batches(paths, layout, tell, needs_times=True)
    if sys.stderr.isatty():
        batches = with_progress_bar(batches, paths)
    parts = without_overlap(batches, note) if paths[1:] else (b.reviews for b in batches)
    with tempfile.TemporaryFile() as spool:
        collector = Collector(model, spool)
        for reviews, scores in in_threads(score, parts):
            collector.add(reviews, scores)
        if not collector.counts.brands and days is not None:
            raise FervorError("No review is dated in the days that --since and --until leave.")
        if collector.unscored:
            note(
                f"Left out {collector.unscored:,} review(s) that the model cannot score: "
                "empty, too long, or in a language that it does not read."
            )
        if paths[1:] and "" in collector.counts.brands:
            note("Reviews with no brand count as one brand, whichever file they are from.")
        if not set(THEMES) <= set(model.outputs):
            note("This model gives no themes and finds no urgent reviews.")
        notes.append(f"The model is {model.version}.")
        return summarise(collector.counts, collector, notes, every_brand)
