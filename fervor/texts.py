"""Whatever a caller hands over as texts, as a list of strings or as an Arrow column."""

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa


def as_texts(texts: Any) -> "list[Any] | pa.ChunkedArray":
    if type(texts) is list:
        return texts.copy()
    if isinstance(texts, str | bytes):
        raise TypeError("score takes a sequence of texts. For one, call score([text]).")
    if isinstance(texts, dict) or len(getattr(texts, "shape", ())) > 1:
        raise TypeError('score takes one column of a table, as in score(frame["text"]).')
    exports_arrow = hasattr(texts, "__arrow_c_stream__") or hasattr(texts, "__arrow_c_array__")
    # A pandas column of objects already holds Python strings.
    if not exports_arrow or str(getattr(texts, "dtype", "")) == "object":
        return list(texts)
    from fervor import arrow

    return arrow.text_column(texts)


def as_strings(texts: "list[Any] | pa.ChunkedArray") -> list[str]:
    """With "" for each missing one."""
    values = texts if isinstance(texts, list) else texts.to_pylist()
    return [text if isinstance(text, str) else _missing(text) for text in values]


def _missing(value: Any) -> str:
    pandas_missing = getattr(sys.modules.get("pandas"), "NA", None)
    if value is None or value is pandas_missing or value != value:
        return ""
    raise TypeError(f"Each text must be a str or missing, and one is a {type(value).__name__}.")
