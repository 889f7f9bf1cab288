"""Tells a file's format from its first bytes, and reads it as tables."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from fervor.errors import FervorError
from fervor.files.delimited import find_separator, read_delimited
from fervor.files.layout import Layout, Tell, tell_nobody
from fervor.files.records import read_json
from fervor.files.stream import end_of_lines, open_bytes, parse_blocks, utf8_blocks
from fervor.files.table import ROWS, Table, strings, without_empty_rows
from fervor.files.workbook import read_workbook

WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
JSON = re.compile(rb'\s*(?:\{\s*["}]|\[\s*[{"\]])')
MARKUP = re.compile(rb"\s*(?:<\?xml|<!doctype|<html|%PDF-|\{\\rtf)", re.IGNORECASE)


def tables(path: str | Path, layout: Layout, tell: Tell = tell_nobody) -> Iterator[Table]:
    with open_bytes(path) as file:
        yield from read_tables(file, str(path), layout, tell)


def read_tables(file: io.BufferedReader, name: str, layout: Layout, tell: Tell) -> Iterator[Table]:
    if file.peek().startswith(b"PAR1"):
        return _read_parquet(_seekable(file))
    if file.peek().startswith(WORKBOOK):
        return without_empty_rows(read_workbook(_seekable(file), layout, tell), tell)
    blocks = utf8_blocks(file, layout.encoding, tell)
    head = next(blocks, b"")
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if not head.strip():
        raise FervorError("It is empty.")
    if MARKUP.match(head):
        raise FervorError("This is a web page, XML or a document. Export it as CSV, xlsx or JSON.")
    if JSON.match(head) or suffix in (".json", ".jsonl", ".ndjson"):
        return read_json(head, blocks)
    if separator := find_separator(head, layout, is_table=suffix in (".csv", ".tsv")):
        return without_empty_rows(read_delimited(head, blocks, separator, layout, tell), tell)
    return parse_blocks(chain([head], blocks), _parse_lines)


def _seekable(file: io.BufferedReader) -> BinaryIO:
    return file if file.seekable() else io.BytesIO(file.read())


def _parse_lines(data: bytes, _last: bool) -> tuple[Table, int]:
    end = end_of_lines(data)
    lines = [line.decode(errors="replace") for line in data[:end].splitlines()]
    return pa.record_batch([strings(lines)], ["text"]), end


def _read_parquet(file: BinaryIO) -> Iterator[Table]:
    from pyarrow.parquet import ParquetFile  # slow to import

    try:
        for batch in ParquetFile(file).iter_batches(ROWS):
            table = pa.table(batch)
            while any(pa.types.is_struct(field.type) for field in table.schema):
                table = table.flatten()
            columns = [_as_strings(column.combine_chunks()) for column in table.columns]
            yield pa.record_batch(columns, table.column_names)
    except pa.ArrowException as error:
        raise FervorError(f"The Parquet data is damaged ({error}). Fetch it again.") from None


def _as_strings(column: pa.Array) -> pa.Array:
    try:
        return column.cast(pa.string())
    except pa.ArrowException:  # lists, and bytes that are not text
        return strings(column.to_pylist())
