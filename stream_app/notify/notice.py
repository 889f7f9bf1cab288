"""An alert or a spike on its way to a destination, and the request that carries it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

SPIKE = "spike"


class Notice(msgspec.Struct, gc=False):
    """`kind` is an alert's label, or SPIKE. `value` is the message, as it is on its topic."""

    alert_id: str
    kind: str
    brand: str | None
    probability: float
    value: bytes


class _Branded(msgspec.Struct, gc=False):
    brand: str | None = None


class _Head(msgspec.Struct, gc=False):
    """All that routing needs, as most of a flood is only counted."""

    alert_id: str
    label: str
    probability: float = 1.0
    brand: str | None = None
    review: _Branded | None = None


_decode_head = msgspec.json.Decoder(_Head).decode


def read_notice(value: bytes | None) -> Notice | None:
    """None for what some other program has put on the topic."""
    try:
        head = _decode_head(value or b"")
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    kind, brand = (head.label, head.review.brand) if head.review else (SPIKE, head.brand)
    return Notice(head.alert_id, kind, brand, head.probability, value or b"")


@dataclass
class Post:
    """`parts` carry the same notices one by one, should the receiver refuse them together."""

    body: bytes
    notices: int
    headers: dict[str, str] = field(default_factory=dict)
    parts: Iterable["Post"] = ()
    last_try: bool = False
