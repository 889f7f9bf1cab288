"""Posts for a generic webhook: every alert in full, signed, alone or in a digest."""

import hashlib
import hmac
from collections import deque

import msgspec

from stream_app.notify.notice import SPIKE, Notice, Post

BURST = 20  # more alerts than this, waiting at once, go in digests
DIGEST_ALERTS, DIGEST_BYTES = 500, 500_000


class Webhook:
    reads_to_the_end = False  # a backlog waits in Kafka, not in memory

    def __init__(self, secret: str | None) -> None:
        self._secret = secret
        self._posts: deque[Post] = deque()

    def add(self, notices: list[Notice]) -> None:
        if len(notices) <= BURST:
            self._posts += map(self._single, notices)
            return
        groups: list[list[Notice]] = [[]]
        size = 0
        for notice in notices:
            size += len(notice.value)
            if notice.kind == SPIKE:
                self._posts.append(self._single(notice))
            elif len(groups[-1]) < DIGEST_ALERTS and size <= DIGEST_BYTES:
                groups[-1].append(notice)
            else:
                groups.append([notice])
                size = len(notice.value)
        self._posts += map(self._digest, filter(None, groups))

    def next_post(self) -> Post | None:
        """The same one until `done`, so that a retry has the same idempotency key."""
        return self._posts[0] if self._posts else None

    def done(self) -> float:
        """Returns the seconds to wait before the next post."""
        self._posts.popleft()
        return 0

    def _single(self, notice: Notice) -> Post:
        event = SPIKE if notice.kind == SPIKE else "alert"
        return Post(notice.value, 1, self._headers(event, notice.alert_id, notice.value))

    def _digest(self, notices: list[Notice]) -> Post:
        if len(notices) == 1:
            return self._single(notices[0])
        key = hashlib.sha256(" ".join(n.alert_id for n in notices).encode()).hexdigest()[:32]
        alerts = [msgspec.Raw(notice.value) for notice in notices]
        body = msgspec.json.encode({"schema": 1, "digest_id": key, "alerts": alerts})
        parts = map(self._single, notices)
        return Post(body, len(notices), self._headers("digest", key, body), parts)

    def _headers(self, event: str, key: str, body: bytes) -> dict[str, str]:
        headers = {"Idempotency-Key": key, "X-Fervor-Event": event}
        if self._secret:
            signature = hmac.digest(self._secret.encode(), body, "sha256").hex()
            headers["X-Fervor-Signature"] = f"sha256={signature}"
        return headers
