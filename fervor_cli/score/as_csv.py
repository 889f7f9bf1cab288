"""Scores as CSV, for spreadsheets: the user's own columns, then ours."""

import codecs

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fervor.files.reader import Batch
from fervor.files.table import strings
from fervor.labels import LABELS
from fervor.scored import Scored

OURS = ("label", "p_very_negative", "p_very_positive", "reason")
FORMULA = r"^(\s*[=+@＝＋－＠-]|[\t\r])"
NEGATIVE_NUMBER = r"^-\d+([.,]\d+)*([eE][+-]?\d+)?$"


def header(names: list[str], explain: bool) -> bytes:
    """Without the byte-order mark, Excel does not read UTF-8."""
    ours = [*OURS, "evidence"] if explain else list(OURS)
    taken = {name.strip().lower() for name in names}
    for place, name in enumerate(ours):
        while name in taken:
            name = ours[place] = f"fervor_{name}"
    return codecs.BOM_UTF8 + _lines([_no_formula(strings([name])) for name in names + ours])


def render(names: list[str], scored: Scored, batch: Batch | None) -> bytes:
    scores = scored.scores
    theirs = map(batch.column, names) if batch else [strings(list(scored.texts))]
    columns = [
        *map(_no_formula, theirs),
        pa.array(LABELS).take(scores.codes),
        *(
            pa.array(p.round(6), from_pandas=True)
            for p in (scores.very_negative, scores.very_positive)
        ),
        strings(scores.reasons.tolist()),
    ]
    if scored.evidence is not None:
        phrases = [" | ".join(phrase.text for phrase in evidence) for evidence in scored.evidence]
        columns.append(_no_formula(strings(phrases)))
    return _lines(columns)


def _no_formula(column: pa.Array) -> pa.Array:
    """A spreadsheet shows a cell that starts with an apostrophe as text."""
    risky = pc.match_substring_regex(column, FORMULA)
    if not risky.true_count:
        return column
    risky = pc.and_not(risky, pc.match_substring_regex(column, NEGATIVE_NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column)


def _lines(columns: list[pa.Array]) -> bytes:
    output = pa.BufferOutputStream()
    table = pa.record_batch(columns, [""] * len(columns))
    csv.write_csv(table, output, csv.WriteOptions(include_header=False))
    return output.getvalue().to_pybytes()
