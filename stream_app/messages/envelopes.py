"""The envelopes that Kafka Connect and Debezium put around a row."""

import base64
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from fervor.files.nesting import decoded
from stream_app.messages.paths import MISSING, find

DAYS = ("org.apache.kafka.connect.data.Date", "io.debezium.time.Date")
DECIMAL = "org.apache.kafka.connect.data.Decimal"


def unwrapped(message: dict[str, Any], text_path: str) -> dict[str, Any] | str | None:
    """For a message with no text at its path: the row inside that has one, or None for a delete."""
    steps = text_path.split(".")
    wrappers = [steps[: n + 1] for n, step in enumerate(steps) if step in ("payload", "after")]
    if any(find(message, ".".join(path)) is None for path in wrappers):
        return None
    row: Any = message
    if "payload" in row and row.keys() <= {"schema", "payload"}:
        row = _typed(decoded(row["payload"]), row.get("schema"))
    if isinstance(row, dict) and "after" in row and row.keys() & {"op", "before"}:
        row = decoded(row["after"])  # a string of JSON, from MongoDB
    has_text = isinstance(row, dict) and find(row, text_path) is not MISSING
    is_text = isinstance(row, str) and "schema" in message
    return row if row is None or has_text or is_text else message


def _typed(value: Any, schema: Any) -> Any:
    """Connect writes a date as a number of days, and a decimal in base64."""
    with suppress(AttributeError, LookupError, TypeError, ValueError, ArithmeticError):
        if isinstance(value, dict):
            schemas = {field["field"]: field for field in schema["fields"]}
            return {name: _typed(part, schemas.get(name)) for name, part in value.items()}
        if schema.get("name") in DAYS:
            return str(date(1970, 1, 1) + timedelta(value))
        if schema.get("name") == DECIMAL:
            unscaled = int.from_bytes(base64.b64decode(value), signed=True)
            scale = int(schema["parameters"]["scale"])
            return unscaled / 10.0**scale if scale else unscaled
    return value
