"""Parquet, a batch at a time. Reviews that lie in lists are found as in JSON."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa

from fervor.errors import FervorError
from fervor.files.nesting import reviews_inside
from fervor.files.records import records
from fervor.files.stream import BLOCK
from fervor.files.table import ROWS, Table, as_strings


class ParquetBatch:
    """A table that converts only the columns that are asked for."""

    def __init__(self, batch: pa.RecordBatch) -> None:
        self._table = pa.table(batch)
        while any(pa.types.is_struct(field.type) for field in self._table.schema):
            self._table = self._table.flatten()
        self.column_names = self._table.column_names

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, name: str) -> pa.Array:
        return as_strings(self.typed(name))

    def typed(self, name: str) -> pa.Array:
        return self._table[self.column_names.index(name)].chunk(0)


def read_parquet(file: BinaryIO) -> Iterator[Table]:
    from pyarrow.parquet import ParquetFile  # slow to import

    try:
        # Read ahead, Arrow would keep every row group that it has read.
        parquet = ParquetFile(file, pre_buffer=False, buffer_size=BLOCK)
        for batch in parquet.iter_batches(_rows_at_once(parquet.metadata), use_threads=False):
            if nested := any(pa.types.is_nested(field.type) for field in batch.schema):
                batch = batch.cast(pa.schema(map(_without_nanoseconds, batch.schema)))
            if nested and any(map(reviews_inside, batch[:20].to_pylist())):
                yield from records(batch.to_pylist())
            else:
                yield ParquetBatch(batch)
    except pa.ArrowException as error:
        raise FervorError(f"The Parquet data is damaged ({error}). Fetch it again.") from None


def _rows_at_once(metadata: Any) -> int:
    """Fewer long rows, so that a batch stays in the processor's cache."""
    size = sum(metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups))
    return min(ROWS, max(ROWS // 16, 2 * BLOCK * metadata.num_rows // (size + 1)))


def _without_nanoseconds(field: pa.Field) -> pa.Field:
    """With such times as strings: Arrow needs pandas to give them to Python."""
    kind = field.type
    if pa.types.is_struct(kind):
        kind = pa.struct(map(_without_nanoseconds, kind))
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind):
        kind = pa.large_list(_without_nanoseconds(kind.value_field))
    return field.with_type(pa.string() if getattr(kind, "unit", "") == "ns" else kind)
