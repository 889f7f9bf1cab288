"""Posts for a generic webhook: every alert in full, alone or in a digest, or else a summary."""

import hashlib
import hmac
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

import msgspec

from stream_app.notify.notice import SPIKE, Notice, Post
from stream_app.notify.routes import Period
from stream_app.notify.summary import Summary

BURST = 20  # more alerts than this, waiting at once, go in digests
DIGEST_ALERTS, DIGEST_BYTES = 500, 500_000
SUMMARY_BRANDS = 100


def posts(notices: list[Notice]) -> Iterator[Post]:
    if len(notices) <= BURST:
        yield from map(_single, notices)
        return
    yield from (_single(notice) for notice in notices if notice.review is None)
    alerts = [notice for notice in notices if notice.review]
    ends = [0, *accumulate([len(alert.value) for alert in alerts])]
    start = 0
    while start < len(alerts):
        fitting = bisect_right(ends, ends[start] + DIGEST_BYTES) - 1
        stop = min(max(fitting, start + 1), start + DIGEST_ALERTS)
        yield _digest(alerts[start:stop])
        start = stop


def summary_post(summary: Summary, period: Period) -> Post:
    brands = summary.busiest_brands(SUMMARY_BRANDS)
    fields = {
        "schema": 1,
        "period": period,
        "counts": summary.kinds,
        "brands": [{"brand": brand, "count": count} for brand, count in brands],
        "themes": summary.themes,
        "urgent": summary.urgent_kinds,
        "spikes": [msgspec.Raw(notice.value) for notice in summary.spikes],
        "alerts": [msgspec.Raw(notice.value) for notice in summary.urgent + summary.alerts],
    }
    body = msgspec.json.encode(fields)
    return Post(body, len(summary), "summary", _key(body))


def headers(post: Post, secret: str | None) -> dict[str, str]:
    found = {"Idempotency-Key": post.key, "X-Fervor-Event": post.event}
    if secret:
        signature = hmac.digest(secret.encode(), post.body, "sha256").hex()
        found["X-Fervor-Signature"] = f"sha256={signature}"
    return found


def _single(notice: Notice) -> Post:
    return Post(notice.value, 1, "alert" if notice.review else SPIKE, notice.alert_id)


def _digest(notices: list[Notice]) -> Post:
    if len(notices) == 1:
        return _single(notices[0])
    key = _key(" ".join([notice.alert_id for notice in notices]).encode())
    parts = [b","] * (2 * len(notices) + 1)  # one join, so that each alert is copied once
    parts[1::2] = [notice.value for notice in notices]  # each has been read as JSON
    parts[0], parts[-1] = b'{"schema":1,"digest_id":"%s","alerts":[' % key.encode(), b"]}"
    body = b"".join(parts)
    return Post(body, len(notices), "digest", key, map(_single, notices))


def _key(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
