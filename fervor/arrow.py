"""Arrow in and out: a column of texts for the kernel, and scores as columns.

pandas and Polars columns come this way too, so no Python string is made for any of their texts.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from fervor.explanation import Phrase
from fervor.kernel.outputs import REASONS
from fervor.labels import ENDS, LABELS, THEME_MASK, URGENT_MASK, tag_names

_NAMES = pa.list_(pa.string())
RESULT_SCHEMA = pa.schema(
    {
        "label": pa.string(),
        **{f"p_{end}": pa.float64() for end in ENDS},
        "reason": pa.string(),
        "language": pa.string(),
        "themes": _NAMES,
        "urgent": _NAMES,
    }
)


def text_column(column: Any) -> pa.ChunkedArray:
    """Anything that exports a column to Arrow, as large strings."""
    texts = pa.chunked_array(
        column if hasattr(column, "__arrow_c_stream__") else [pa.array(column)]
    )
    kind = texts.type.value_type if pa.types.is_dictionary(texts.type) else texts.type
    if texts.null_count == len(texts):  # pandas gives a column with no values the type float
        return pa.chunked_array([pa.nulls(len(texts), pa.large_string())])
    if kind not in (pa.string(), pa.large_string(), pa.string_view()):
        raise TypeError(f"The column holds {kind}. Give one that holds text.")
    if pa.types.is_dictionary(texts.type):
        chunks = [c.dictionary.cast(pa.large_string()).take(c.indices) for c in texts.chunks]
        return pa.chunked_array(chunks)
    return texts.cast(pa.large_string())


def from_buffers(data: Any, offsets: Any) -> pa.ChunkedArray:
    """`offsets` are numbers, or the buffer that a string array or a large one keeps them in."""
    if isinstance(offsets, pa.Buffer):
        narrow = np.frombuffer(offsets, np.int32)
        # Read as 32-bit, a large array's offsets have a zero in every second place.
        is_large = narrow[::2].any() and not narrow[1::2].any() and len(narrow) % 2 == 0
        offsets = narrow[::2] if is_large else narrow
    data, offsets = pa.py_buffer(b"" if data is None else data), np.array(offsets, np.int64)
    if (
        not len(offsets)
        or offsets[0] < 0
        or offsets[-1] > len(data)
        or (np.diff(offsets) < 0).any()
    ):
        raise ValueError("The offsets must rise, and stay inside the data.")
    texts = pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), data)
    return pa.chunked_array([texts])


def packed(texts: pa.ChunkedArray, most: int) -> Iterator[tuple[bytes, np.ndarray]]:
    """The texts as `fervor.utf8.pack` gives them, at `most` so many at a time. A null is empty."""
    for chunk in filter(len, texts.chunks):
        chunk = chunk.fill_null("") if chunk.null_count else chunk
        _, offsets, data = chunk.buffers()
        offsets = np.frombuffer(offsets, np.int64, len(chunk) + 1, 8 * chunk.offset)
        for start in range(0, len(chunk), most):
            part = offsets[start : start + most + 1]
            yield data[part[0] : part[-1]].to_pybytes(), part - part[0]


def result_columns(results: np.ndarray, language_names: Sequence[str | None]) -> pa.Table:
    """The columns of RESULT_SCHEMA."""

    def names(choices: Sequence[str | None], field: str) -> pa.Array:
        return pa.array(choices, pa.string()).take(np.ascontiguousarray(results[field]))

    def tags(mask: int) -> pa.Array:
        masks = results["tags"] & mask
        given = np.bincount(masks) > 0
        distinct = pa.array(list(map(tag_names, np.flatnonzero(given).tolist())), _NAMES)
        return distinct.take((np.cumsum(given) - 1)[masks])

    columns = [
        names(LABELS, "label"),
        *(pa.array(results[end], from_pandas=True) for end in ENDS),  # NaN becomes null
        names(REASONS, "reason"),
        names(language_names, "language"),
        tags(THEME_MASK),
        tags(URGENT_MASK),
    ]
    return pa.table(columns, schema=RESULT_SCHEMA)


def table(
    texts: list[str] | pa.ChunkedArray,
    results: pa.Table,
    titles: Sequence[str | None] | None,
    evidence: tuple[np.ndarray, list[Any]] | None,
) -> pa.Table:
    whole = results.add_column(0, "text", [_strings(texts)] if isinstance(texts, list) else texts)
    if titles is not None:
        whole = whole.append_column("title", [_strings(titles)])
    if evidence is not None:
        sizes, (phrases, starts, ends, weights, *fields) = evidence
        fields = pa.array(fields[0] if fields else ["text"] * len(phrases), pa.string())
        columns = [_strings(phrases), starts, ends, weights, fields]
        structs = pa.StructArray.from_arrays(columns, Phrase.__struct_fields__)
        offsets = np.append(0, np.cumsum(sizes))
        whole = whole.append_column("evidence", pa.ListArray.from_arrays(offsets, structs))
    return whole


def _strings(texts: Sequence[Any]) -> pa.Array:
    """Null for a missing one. A lone surrogate, which Arrow cannot hold, becomes "?"."""
    encoded = [text.encode(errors="replace") if isinstance(text, str) else None for text in texts]
    return pa.array(encoded, pa.large_binary()).view(pa.large_string())
