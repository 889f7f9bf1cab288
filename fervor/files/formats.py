"""Tells a file's format from its first bytes, and reads it as tables."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from fervor.errors import FervorError
from fervor.files.body import only_reviews
from fervor.files.delimited import find_separator, read_delimited
from fervor.files.layout import Layout, Tell, tell_nobody
from fervor.files.parquet import read_parquet
from fervor.files.records import Records, read_json
from fervor.files.stream import end_of_lines, open_bytes, parse_blocks, utf8_blocks
from fervor.files.table import Table, strings
from fervor.files.workbook import read_workbook

WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
JSON = re.compile(rb'\s*(?:\{\s*["}]|\[\s*[{"\]])')
CODE_FENCE = re.compile(rb"\s*```\w* *\r?\n(.*\n)```\s*", re.DOTALL)  # as pasted from a chat
MARKUP = re.compile(rb"\s*(?:<\?xml|<!doctype|<html|%PDF-|\{\\rtf)", re.IGNORECASE)


def tables(path: str | Path, layout: Layout, tell: Tell = tell_nobody) -> Iterator[Table]:
    with open_bytes(path) as file:
        yield from read_tables(file, str(path), layout, tell)


def column_names(path: Path, layout: Layout) -> Iterator[str]:
    """With repeats. Only JSON and workbooks have names that are not in their first rows."""
    with open_bytes(path) as file:
        is_workbook = file.peek().startswith(WORKBOOK)
        for table in read_tables(file, str(path), layout, tell_nobody):
            yield from table.column_names
            if not is_workbook and not isinstance(table, Records):
                break


def read_tables(file: io.BufferedReader, name: str, layout: Layout, tell: Tell) -> Iterator[Table]:
    if file.peek().startswith(b"PAR1"):
        return read_parquet(_seekable(file))
    if file.peek().startswith(WORKBOOK):
        return only_reviews(read_workbook(_seekable(file), layout, tell), tell)
    blocks = utf8_blocks(file, layout, tell)
    head = next(blocks, b"")
    head = fenced[1] if (fenced := CODE_FENCE.fullmatch(head)) else head
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if not head.strip():
        return iter(())
    if MARKUP.match(head):
        raise FervorError("This is a web page, XML or a document. Export it as CSV, xlsx or JSON.")
    if JSON.match(head) or suffix in (".json", ".jsonl", ".ndjson"):
        return read_json(head, blocks)
    if separator := find_separator(head, layout, is_table=suffix in (".csv", ".tsv")):
        return only_reviews(read_delimited(head, blocks, separator, layout, tell), tell)
    return parse_blocks(chain([head], blocks), _parse_lines)


def _seekable(file: io.BufferedReader) -> BinaryIO:
    return file if file.seekable() else io.BytesIO(file.read())


def _parse_lines(data: bytes, _last: bool) -> tuple[Table, int]:
    end = end_of_lines(data)
    lines = [line.decode(errors="replace") for line in data[:end].splitlines()]
    return pa.record_batch([strings(lines)], ["text"]), end
