"""Moderators' verdicts: texts, each with the label that it should have."""

from collections.abc import Iterable
from pathlib import Path

from fervor.errors import FervorError
from fervor.files.batches import about
from fervor.files.formats import tables
from fervor.files.layout import Layout
from fervor.files.table import Table, to_list
from fervor.labels import LABELS, UNSCORED
from fervor.review import full_text
from training.corpus import Corpus
from training.progress import say

Verdicts = dict[str, int]  # a text as the model reads it, and an index into LABELS
_LABELS = LABELS[:UNSCORED]


def read_verdicts(paths: Iterable[Path]) -> Verdicts:
    """Of several on one text, the last holds."""
    verdicts: Verdicts = {}
    for path in paths:
        with about(path, say) as tell:
            rows = [row for table in tables(path, Layout(), tell) for row in _rows(table)]
            if not rows:
                raise FervorError("It holds no verdicts.")
            for number, (title, text, label) in enumerate(rows, 1):
                text = full_text(title, text or "")
                label = label and "_".join(label.lower().split())  # as a person types it
                if not text or label not in _LABELS:
                    fault = f"the label {label[:60]!r}" if text and label else "a field missing"
                    raise FervorError(
                        f"Verdict {number} has {fault}. Each needs a `text`, and a `label` that "
                        f"is one of {', '.join(_LABELS)}."
                    )
                verdicts[text] = _LABELS.index(label)
    return verdicts


def _rows(table: Table) -> Iterable[tuple]:
    names = {name.strip().lower(): name for name in table.column_names}
    if missing := [f"`{name}`" for name in ("text", "label") if name not in names]:
        raise FervorError(f"Verdicts need {' and '.join(missing)}. These have: {', '.join(names)}.")
    columns = (
        to_list(table[names[name]]) if name in names else [None] * len(table)
        for name in ("title", "text", "label")
    )
    return zip(*columns, strict=True)


def as_corpus(verdicts: Verdicts) -> Corpus:
    """Rated 1, 5 and 3."""
    return Corpus.of(list(verdicts), [(1, 5, 3)[label] for label in verdicts.values()])
