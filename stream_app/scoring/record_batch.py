"""Kafka's record batch of format 2, and its hash of a key, both straight from columns.

The clients' own take a Python call for each record, which costs half as much as scoring it.
"""

import struct
from typing import Any

import google_crc32c
import numpy as np
from aiokafka.record.util import encode_varint

from fervor.kernel.jit import kernel_entry, step
from fervor.kernel.machine import copy_bytes
from fervor.kernel.spans import span
from stream_app.messages.columns import Column, Positions, joined
from stream_app.scoring.outgoing import Headers, Records

# The base offset, the length of what follows it, the leader's epoch, the format, and the checksum
_PREFIX = struct.Struct(">qiibI")
# of the rest: attributes, the last offset, the first and last time, a producer's three, the count.
_HEADER = struct.Struct(">hiqqqhii")
_BEFORE_RECORDS, _UNCOUNTED = _PREFIX.size + _HEADER.size, 12
_FRAMING = 23  # bytes of a record, at most: attributes, time, four varints, and 1 if a key is null
_NO_HEADERS = joined([b"\0"])
_MURMUR_SEED, _MURMUR_FACTOR, _32_BITS = 0x9747B28C, 0x5BD1E995, 0xFFFFFFFF


class BatchWriter:
    def __init__(self, records: Records) -> None:
        self.records = records
        if records.headers:
            headers = joined(list(map(_encode_headers, records.headers)))
        else:
            headers = _NO_HEADERS[np.zeros(len(records), np.int64)]
        parts = records.keys, records.values, headers
        self._arrays = [array for part in parts for array in part.arrays()]
        self._sizes: Any = sum(part.ends - part.starts for part in parts) + _FRAMING

    def sizes(self, rows: Positions) -> Positions:
        """The most bytes that a batch takes, of the first of these rows, the first two, and on."""
        return self._sizes[rows].cumsum() + _BEFORE_RECORDS

    def write(self, rows: Positions, size: int, timestamp: int) -> memoryview:
        """With no compression and no producer id. `size` is the last of the rows' `sizes`."""
        out = np.empty(size, np.uint8)
        data, end, count = out.data, _write_records(out, rows, *self._arrays), len(rows)
        _HEADER.pack_into(data, _PREFIX.size, 0, count - 1, timestamp, timestamp, -1, -1, -1, count)
        checksum = google_crc32c.value(out[_PREFIX.size : end])
        _PREFIX.pack_into(data, 0, 0, end - _UNCOUNTED, -1, 2, checksum)
        return data[:end]


def key_hashes(keys: Column) -> Positions:
    """Those by which Kafka's Java client partitions, and -1 for no key."""
    hashes = np.empty(len(keys), np.int64)
    _hash_keys(hashes, *keys.arrays())
    return hashes


def compile_kernels() -> None:
    """Before the worker joins its group, as the first time takes a second."""
    nothing = joined([])
    BatchWriter(Records("", nothing, nothing)).write(key_hashes(nothing), _BEFORE_RECORDS, 0)


def _encode_headers(headers: Headers | None) -> bytes:
    out = bytearray()
    encode_varint(len(headers or ()), out.append)
    for name, value in headers or ():
        for part in name.encode(), value:
            encode_varint(-1 if part is None else len(part), out.append)
            out += part or b""
    return bytes(out)


@kernel_entry
def _write_records(
    out: Any,
    rows: Any,
    keys: Any,
    key_starts: Any,
    key_ends: Any,
    values: Any,
    value_starts: Any,
    value_ends: Any,
    headers: Any,
    header_starts: Any,
    header_ends: Any,
) -> int:
    """Returns where they end."""
    at = _BEFORE_RECORDS
    for offset in range(len(rows)):
        row = span(rows)[offset]
        key = span(keys)[span(key_starts)[row] : span(key_ends)[row]]
        value = span(values)[span(value_starts)[row] : span(value_ends)[row]]
        tail = span(headers)[span(header_starts)[row] : span(header_ends)[row]]
        at = _write_record(span(out), at, offset, key, value, tail)
    return at


@step
def _write_record(out: Any, at: int, offset: int, key: Any, value: Any, headers: Any) -> int:
    size = 2 + _varint_size(offset) + _field_size(key) + _field_size(value) + len(headers)
    at = _write_varint(out, at, size)
    out[at] = out[at + 1] = 0  # no attributes, and the batch's own time
    at = _write_varint(out, at + 2, offset)
    at = _write_field(out, _write_field(out, at, key), value)
    copy_bytes(out[at:], headers)
    return at + len(headers)


@step
def _write_field(out: Any, at: int, field: Any) -> int:
    """A null one has the length -1, in a column as in Kafka."""
    at = _write_varint(out, at, len(field))
    if len(field) > 0:
        copy_bytes(out[at:], field)
        at += len(field)
    return at


@step
def _field_size(field: Any) -> int:
    return _varint_size(len(field)) + max(len(field), 0)


@step
def _write_varint(out: Any, at: int, number: int) -> int:
    rest = number << 1 ^ number >> 63
    while rest > 0x7F:
        out[at], at, rest = rest | 0x80, at + 1, rest >> 7
    out[at] = rest
    return at + 1


@step
def _varint_size(number: int) -> int:
    size, rest = 1, number >> 6
    while rest > 0:
        size, rest = size + 1, rest >> 7
    return size


@kernel_entry
def _hash_keys(hashes: Any, keys: Any, starts: Any, ends: Any) -> None:
    for row in range(len(hashes)):
        key = span(keys)[span(starts)[row] : span(ends)[row]]
        span(hashes)[row] = _murmur2(key) & 0x7FFFFFFF if len(key) >= 0 else -1


@step
def _murmur2(key: Any) -> int:
    state = _MURMUR_SEED ^ len(key)
    for start in range(0, len(key), 4):
        word: Any = 0
        for at in range(start, min(start + 4, len(key))):
            word |= np.int64(key[at]) << 8 * (at - start)
        if start + 4 <= len(key):
            word = _multiply(word)
            state = _multiply(state) ^ _multiply(word ^ word >> 24)
        else:
            state = _multiply(state ^ word)
    state = _multiply(state ^ state >> 13)
    return state ^ state >> 15


@step
def _multiply(word: int) -> int:
    return word * _MURMUR_FACTOR & _32_BITS
