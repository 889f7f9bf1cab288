"""Scores as Parquet, for a warehouse: the columns of the JSON Lines, with their types."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetWriter

from fervor.arrow import RESULT_SCHEMA
from fervor.files.batches import ReviewBatch
from fervor.files.times import TIME
from fervor.scored import Scored

ROW_GROUP = 8 << 20  # bytes in memory
TEXT = pa.string()
PHRASE = pa.struct(
    {"text": TEXT, "start": pa.int64(), "end": pa.int64(), "weight": pa.float64(), "field": TEXT}
)
# A field may start late in a file, so each has its column from the start.
FIELDS = {
    "id": TEXT,
    "title": TEXT,
    "brand": TEXT,
    "time": TIME,
    "rating": pa.float64(),
    "url": TEXT,
}
SCHEMA = pa.schema([("text", TEXT), *RESULT_SCHEMA, *FIELDS.items()])
EXPLAINED = SCHEMA.append(pa.field("evidence", pa.list_(PHRASE)))
FEW_VALUES = ["label", "reason", "language", "brand", "rating"]


def render(scored: Scored, batch: ReviewBatch) -> pa.Table:
    schema = EXPLAINED if scored.explained else SCHEMA
    found = {
        name: table[name]
        for table in (scored.scores.to_arrow(), batch.reviews)
        for name in table.column_names
    }
    if scored.explained:  # as in every format, only the two ends have it
        evidence = found["evidence"].cast(schema.field("evidence").type)
        found["evidence"] = pc.if_else(
            scored.scores.extreme, evidence, pa.scalar([], evidence.type)
        )
    columns = [found.get(f.name) or pa.nulls(len(batch.reviews), f.type) for f in schema]
    return pa.table(columns, schema=schema)


@contextmanager
def row_groups(file: BinaryIO, explain: bool) -> Iterator[Callable[[pa.Table], None]]:
    """What takes the rows, and writes them a row group at a time."""
    schema, waiting = EXPLAINED if explain else SCHEMA, []

    def write(rows: pa.Table) -> None:
        waiting.append(rows)
        if sum(table.nbytes for table in waiting) > ROW_GROUP:
            parquet.write_table(pa.concat_tables(waiting))
            waiting.clear()

    described = [*FEW_VALUES, "time", "p_very_negative", "p_very_positive"]
    with ParquetWriter(
        file, schema, use_dictionary=FEW_VALUES, write_statistics=described
    ) as parquet:
        yield write
        if waiting:
            parquet.write_table(pa.concat_tables(waiting))
