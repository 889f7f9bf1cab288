"""From a file's bytes to blocks of UTF-8, and from blocks to whole records."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypeVar

import chardet

from fervor.errors import FervorError
from fervor.files.layout import Layout, Tell

T = TypeVar("T")

BLOCK = 1 << 20
LONGEST_RECORD = 16 * BLOCK
# What spreadsheets save. On a short file, rarer encodings would win by chance.
ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp932 gb18030 cp949"


def open_bytes(path: str | Path) -> io.BufferedReader:
    """The file at `path`, or standard input for "-"."""
    if str(path) == "-":
        return io.BufferedReader(sys.stdin.buffer)  # type: ignore[arg-type]
    return Path(path).open("rb")


def utf8_blocks(file: io.BufferedReader, layout: Layout, tell: Tell) -> Iterator[bytes]:
    """Blocks that may end anywhere. UTF-8 is passed on unchecked, as the parsers check it."""
    blocks, encoding = _blocks(file), layout.encoding
    for block in blocks:
        if encoding or not block.isascii() or b"\0" in block:
            break
        yield block  # ASCII says nothing yet about the encoding
    else:
        return
    encoding = encoding or _detect(block, layout, tell)
    if encoding.lower() in ("utf-8", "utf-8-sig"):
        yield block.removeprefix(codecs.BOM_UTF8)
        yield from blocks
        return
    try:
        "".encode(encoding)
    except LookupError:
        raise FervorError(f"{encoding!r} is no encoding. Try utf-8, utf-16 or cp1252.") from None
    for text in codecs.iterdecode(chain([block], blocks), encoding, "replace"):
        yield text.removeprefix("\ufeff").encode()


def _blocks(file: io.BufferedReader) -> Iterator[bytes]:
    stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(b"\x1f\x8b") else file
    try:
        yield from iter(lambda: stream.read(BLOCK), b"")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise FervorError(f"The gzip data is damaged ({error}). Fetch the file again.") from None


def _detect(block: bytes, layout: Layout, tell: Tell) -> str:
    sample = re.sub(rb"\A[\x01-\x7f]*\n", b"", block)  # from the first line that is not ASCII
    found = chardet.detect(sample, max_bytes=4096, include_encodings=ENCODINGS.split())
    if not (encoding := found["encoding"]):
        raise FervorError("This is not text, a workbook or Parquet. Export it as CSV or xlsx.")
    if not encoding.lower().startswith("utf"):
        tell(
            f"Read as {encoding}. If letters come out wrong, give {layout.spell(encoding='NAME')}."
        )
    return encoding


def parse_blocks(
    blocks: Iterator[bytes], parse: Callable[[bytes, bool], tuple[T, int]]
) -> Iterator[T]:
    """`parse(data, last)` reads the whole records of `data`, and says how many bytes that took."""
    data = next(blocks, b"")
    for block in blocks:
        result, used = parse(data, False)
        if used:
            yield result
        elif len(data) > LONGEST_RECORD:
            raise FervorError(
                f"The row that starts {data[:40].decode(errors='replace')!r} is longer than "
                f"{LONGEST_RECORD >> 20} MB. Look for a quote that is never closed."
            )
        data = data[used:] + block
    yield parse(data.rstrip(b"\r\n") + b"\n" if data.strip() else b"", True)[0]


def end_of_lines(data: bytes) -> int:
    return data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
