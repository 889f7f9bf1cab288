"""Scores as CSV, for spreadsheets: the user's own columns, then ours."""

import codecs

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fervor.files.batches import ReviewBatch
from fervor.files.body import FORMULA
from fervor.files.table import Table, strings
from fervor.scored import Scored

NEGATIVE_NUMBER = r"^-\d+([.,]\d+)*([eE][+-]?\d+)?$"


class Csv:
    def __init__(self, names: list[str], explain: bool, brand: bool) -> None:
        self.names = names
        self.ours = [
            *("label", "p_very_negative", "p_very_positive", "reason"),
            *["evidence"] * explain,
            *("language", "themes", "urgent"),
            *["brand"] * brand,
        ]

    def header(self) -> bytes:
        """Without the byte-order mark, Excel does not read UTF-8."""
        names, taken = list(self.names), {name.strip().lower() for name in self.names}
        for name in self.ours:
            while name in taken:
                name = f"fervor_{name}"
            names.append(name)
        return codecs.BOM_UTF8 + _lines([_no_formula(strings([name])) for name in names])

    def render(self, scored: Scored, batch: ReviewBatch) -> bytes:
        results = scored.scores.to_arrow()

        def ours(name: str) -> pa.Array:
            if name == "evidence":
                phrases = [" | ".join(p.text for p in found) for found in scored.evidence or ()]
                return _no_formula(strings(phrases))
            if name == "brand":
                return _no_formula(_column(batch.reviews, name))
            column = results[name].combine_chunks()
            if pa.types.is_list(column.type):
                return pc.binary_join(column, " ")
            return pc.round(column, 6) if pa.types.is_floating(column.type) else column

        theirs = [_no_formula(_column(batch.table, name)) for name in self.names]
        return _lines([*theirs, *map(ours, self.ours)])


def _column(table: Table, name: str) -> pa.Array:
    return table[name] if name in table.column_names else pa.nulls(len(table), pa.string())


def _no_formula(column: pa.Array) -> pa.Array:
    """A spreadsheet shows a cell that starts with an apostrophe as text."""
    risky = pc.match_substring_regex(column, f"^{FORMULA}")
    if not risky.true_count:
        return column
    risky = pc.and_not(risky, pc.match_substring_regex(column, NEGATIVE_NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column)


def _lines(columns: list[pa.Array]) -> bytes:
    output = pa.BufferOutputStream()
    table = pa.record_batch(columns, [""] * len(columns))
    csv.write_csv(table, output, csv.WriteOptions(include_header=False))
    return output.getvalue().to_pybytes()
