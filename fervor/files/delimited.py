"""CSV and TSV. Arrow reads the blocks that are regular, and a forgiving pattern the rest."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fervor.errors import FervorError
from fervor.files.header import LOOK, filled, find_header, named_header
from fervor.files.layout import Layout, Tell
from fervor.files.stream import parse_blocks
from fervor.files.table import Table, from_rows, to_list

SEPARATORS = (",", ";", "\t", "|")
ONE_COLUMN = "\x1f"  # in no review, so that a comma in a lone column needs no quotes
INSIDE_QUOTES = r'[^"]*+(?:""[^"]*+)*+'
LINE_END = r"\r?\n|\r(?!\Z)"


def split_rows(data: bytes, separator: str, last: bool) -> Iterator[tuple[list[str], int]]:
    """Each whole row, and where it ends.

    Quotes count only around a whole cell. Python's and Arrow's parsers take any quote that
    starts a cell as opening it, and so swallow the rows below a review such as `"Best" ever`.
    """
    mark = re.escape(separator[0])
    may_close_later = "" if last else rf'(?! *"{INSIDE_QUOTES}"? *\r?\Z)'
    cell = rf'(?: *"({INSIDE_QUOTES})" *|{may_close_later}([^{mark}\r\n]*+))'
    pattern = re.compile(rf"{cell}(?:({mark}{' *' * (len(separator) - 1)})|{LINE_END})".encode())
    row, end = [], 0
    while match := pattern.match(data, end):
        quoted, bare, more = match.groups()
        row.append(
            (bare if quoted is None else quoted.replace(b'""', b'"')).decode(errors="replace")
        )
        end = match.end()
        if not more:
            yield row, end
            row = []


def _first_rows(head: bytes, separator: str) -> list[tuple[list[str], int]]:
    rows = split_rows(head.rstrip(b"\r\n") + b"\n", separator, True)
    return list(islice(dropwhile(lambda found: found[0] == [""], rows), LOOK))


def find_separator(head: bytes, layout: Layout, is_table: bool) -> str | None:
    """None for plain lines of text, unless the file's name says that it `is_table`."""
    if layout.separator:
        return {"tab": "\t", "none": None}.get(layout.separator, layout.separator)
    lone_header = named_header([row for row, _ in _first_rows(head, ONE_COLUMN)], layout)[1]
    merits = {}
    for mark in SEPARATORS:
        rows = [row for row, _ in _first_rows(head, mark) if filled(row)] or [[]]
        width, count = Counter(map(len, rows)).most_common(1)[0]
        regular = width > 1 and count > max(1, len(rows) * (0.5 if is_table else 0.9))
        (roles, cells), index = named_header(rows, layout)
        if index is not None and cells > 1:
            spaced = _spaced(rows[index : index + 1])
            if roles > 1 or regular or not spaced:
                merits[f"{mark} " if spaced else mark] = roles, count, width
        elif regular and (not _spaced(rows) or (is_table and lone_header is None)):
            merits[mark] = 0, count, width
    if merits:
        return max(merits, key=merits.__getitem__)
    return ONE_COLUMN if is_table or lone_header == 0 else None


def _spaced(rows: list[list[str]]) -> bool:
    """Whether a space mostly follows the separator, as in prose."""
    return 2 * sum(cell[:1] == " " for row in rows for cell in row[1:]) > sum(
        len(row) - 1 for row in rows
    )


def read_delimited(
    head: bytes, blocks: Iterator[bytes], separator: str, layout: Layout, tell: Tell
) -> Iterator[Table]:
    first = _first_rows(head, separator)
    header = find_header([row for row, _ in first] or [[""]], layout, tell)
    body = head[first[header.start - 1][1] :] if header.start else head
    yield from parse_blocks(chain([body], blocks), Parser(separator, header.names, tell).parse)


class Parser:
    def __init__(self, separator: str, names: list[str], tell: Tell) -> None:
        self.separator, self.names, self.tell = separator, names, tell
        mark = re.escape(separator[0])
        # Stops before a row with a stray quote. Whole runs of unquoted cells are skipped at once.
        quoted = rf'(?<![^{mark}\r\n])"{INSIDE_QUOTES}"(?=[{mark}\r\n])'
        inches = rf'(?<=[^{mark}\r\n])"'
        rest = r'[^"\r\n]*+'
        to_a_quoted_row = rf'[^"]*+(?:(?:{quoted}|{inches}){rest})++(?:{LINE_END})'
        self.regular = re.compile(rf'(?:{to_a_quoted_row})*+(?:[^"]*(?:{LINE_END}))?'.encode())

    def parse(self, data: bytes, last: bool) -> tuple[Table, int]:
        end = match.end() if (match := self.regular.match(data)) else 0
        if end and len(self.separator) == 1 and (end == len(data) or not last):
            with suppress(pa.ArrowInvalid):  # rows of uneven length, or bytes that are not UTF-8
                table = self._by_arrow(pa.py_buffer(data)[:end])
                if not self._has_merged_rows(table):
                    return table, end
        found = list(split_rows(data, self.separator, last))
        rows = [row for row, _ in found if len(row) > 1 or filled(row) or len(self.names) == 1]
        if merged := next(filter(self._merged_rows, rows), None):
            start = self.separator.join(merged).splitlines()[0][:60]
            self.tell(f"The quote in the row that starts {start!r} is never closed. Read as text.")
            rows = [part for row in rows for part in self._merged_rows(row) or [row]]
        for row in rows:
            if filled(row[len(self.names) :]):
                raise FervorError(
                    f"The row that starts {self.separator.join(row)[:60]!r} has {len(row)} cells, "
                    f"and the header has {len(self.names)}. Put double quotes around a cell that "
                    f"holds {self.separator[0]!r}, and double the quotes inside it."
                )
        return from_rows(rows, self.names), found[-1][1] if found else 0

    def _has_merged_rows(self, table: pa.RecordBatch) -> bool:
        mark = re.escape(self.separator[0])
        for place, cells in enumerate(table.columns):
            if b"\n" not in bytes(cells.buffers()[2]):
                continue
            # The cells to its left would start a later line, and those to its right end the first.
            left = rf"\n(?:(?:[^ \n{mark}][^\n{mark}]*)?{mark}){{{min(place, 5)}}}(?:[^ ]|$)"
            shape = left if place else rf"^[^\n]*{mark}[^ ][^\n]*\n"
            if (suspects := pc.match_substring_regex(cells, shape)).true_count:
                rows = zip(*map(to_list, table.filter(suspects).columns), strict=True)
                if any(self._merged_rows(list(row)) for row in rows):
                    return True
        return False

    def _merged_rows(self, row: list[str]) -> list[list[str]] | None:
        """The rows that a stray quote and a later one, as in 55", made into one cell.

        Each line of it is then a whole row, with numbers in the same columns.
        """
        spanning = [place for place, cell in enumerate(row) if "\n" in cell]
        if len(spanning) != 1 or len(self.names) == 1:
            return None
        place, mark = spanning[0], self.separator[0]
        restored = mark.join([*row[:place], f'"{row[place]}"', *row[place + 1 :]])
        lines = filter(None, re.split("\r?\n", restored))
        rows = [re.split(rf"{re.escape(mark)}(?! )", line) for line in lines]
        if any(len(cells) != len(self.names) for cells in rows):
            return None
        shapes = {tuple(c[:1].isdigit() for c in r[:place] + r[place + 1 :]) for r in rows}
        signs = sum(map(all, zip(*shapes, strict=True))) * (len(rows) - 1)
        inches = len(shapes) == 1 and row[place][-1].isdigit()
        return rows if signs > 1 or inches else None

    def _by_arrow(self, data: pa.Buffer) -> pa.RecordBatch:
        table = csv.read_csv(
            data,
            csv.ReadOptions(column_names=self.names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=len(self.names) > 1,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(self.names, pa.string())),
        )
        return pa.record_batch([column.combine_chunks() for column in table.columns], self.names)
