"""The careful way from a message's bytes to plain text, a JSON object, or the reason why not."""

import codecs
import json
from typing import Any

import msgspec

from stream_app.messages.binary import is_binary

MAX_DEPTH = 500
CONFLUENT_HEADER = 5  # a zero byte, then the schema's id
REASONS = (
    "binary",
    "broken_json",
    "not_an_object",
    "too_deep",
    "avro_or_protobuf",
    "no_text_field",
    "text_not_a_string",
    "scoring_failed",
)


class TryAgainLater(Exception):
    """Decoding needs something that is away for now. No message is at fault."""


class Rejection(Exception):
    """Why a message goes to the dead-letter topic. `detail` quotes no value from it."""

    def __init__(self, reason: str, detail: str) -> None:
        self.reason, self.detail = reason, detail

    def detached(self) -> "Rejection":
        """Without the traceback, which would keep the whole batch alive in a cycle."""
        return Rejection(self.reason, self.detail)


def parse(value: bytes) -> str | dict[str, Any] | None:
    """None for JSON's null."""
    if has_confluent_header(value):
        return _after_confluent_header(value)
    text = value.removeprefix(codecs.BOM_UTF8).decode(errors="replace")
    if text == "null":
        return None
    quoted = False
    # A string of JSON holds a text, or JSON that was encoded once more.
    while (first := text.lstrip()[:1]) == '"' and _is_json(text):
        text, quoted = _json(text), True
    if first == "{":
        return _json(text)
    if not quoted and is_binary(value, text):
        raise Rejection("binary", "The value is neither JSON nor text in UTF-8.")
    if first == "[" and _is_json(text):  # "[Update] It broke" is a review
        raise Rejection("not_an_object", "The value is a JSON array. Send one object a message.")
    return text


def has_confluent_header(value: bytes) -> bool:
    return value.startswith(b"\0") and len(value) >= CONFLUENT_HEADER


def _after_confluent_header(value: bytes) -> dict[str, Any]:
    body = value[CONFLUENT_HEADER:].decode(errors="replace")
    if body.lstrip().startswith("{") and _is_json(body):
        return _json(body)
    raise Rejection(
        "avro_or_protobuf",
        f"The value has Confluent's header (schema {int.from_bytes(value[1:CONFLUENT_HEADER])}), "
        "but no JSON object after it. It is probably Avro or Protobuf: set schema_registry_url.",
    )


def _is_json(text: str) -> bool:
    try:
        _json(text)
    except Rejection as rejection:
        if rejection.reason == "too_deep":
            raise
        return False
    return True


def _json(text: str) -> Any:
    try:
        try:
            document = msgspec.json.decode(text)
        except msgspec.DecodeError:
            # Slower, but takes NaN, half an emoji, and a raw line break within a string.
            document = json.loads(text, strict=False, parse_int=_integer)
        if text.count("{") + text.count("[") <= MAX_DEPTH or _depth(document) <= MAX_DEPTH:
            return document
    except ValueError as error:
        raise Rejection("broken_json", f"The value is not valid JSON: {error}.") from None
    except RecursionError:
        pass
    raise Rejection("too_deep", f"The JSON is nested more than {MAX_DEPTH} levels deep.")


def _integer(digits: str) -> int | None:
    return int(digits) if len(digits) < 1000 else None  # Python refuses the longest


def _depth(document: Any) -> int:
    depth, level = 0, [document]
    while level := [node for node in level if isinstance(node, dict | list)]:
        depth += 1
        level = [c for node in level for c in (node.values() if isinstance(node, dict) else node)]
    return depth
