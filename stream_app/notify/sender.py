"""Posting to one destination, and what each kind of answer means."""

import logging
import random
import time
from collections import deque
from dataclasses import replace
from email.utils import parsedate_to_datetime

from aiohttp import ClientError, ClientSession, ClientTimeout
from prometheus_client import Counter, Gauge

from stream_app.metrics import REGISTRY
from stream_app.notify.notice import Post
from stream_app.notify.routes import Destination

TIMEOUT = ClientTimeout(total=30, connect=10)
BAD_POST = {400, 413, 415, 422}  # the fault may lie in this post alone
MOST_SET_ASIDE = 100
OUTCOMES = ("delivered", "failed", "refused", "dropped")
NOTIFICATIONS = Counter(
    "fervor_notifications",
    "Alerts and spikes posted, by what came of it.",
    ["destination", "outcome"],
    registry=REGISTRY,
)
UP = Gauge(
    "fervor_destination_up", "Whether it took the last post.", ["destination"], registry=REGISTRY
)
log = logging.getLogger(__name__)


class Sender:
    """A post that is refused as bad is set aside, as it must not hold up the rest.

    The receiver may be refusing everything, so the post is kept until another is accepted. Then
    it gets a second try, and is dropped only if that is refused too.
    """

    def __init__(self, destination: Destination) -> None:
        self._name, self._url = destination.name, destination.url
        self._failures = 0
        self._set_aside: list[Post] = []
        self._again: deque[Post] = deque()
        UP.labels(self._name).set(1)
        for outcome in OUTCOMES:
            NOTIFICATIONS.labels(self._name, outcome)

    @property
    def has_retries(self) -> bool:
        """Whether it has posts to send before any new one."""
        return bool(self._again)

    @property
    def has_undelivered(self) -> bool:
        return bool(self._again or self._set_aside)

    async def send(self, session: ClientSession, post: Post) -> float | None:
        """None if the post is dealt with. Otherwise, the seconds until it is to be tried again."""
        status, wait = await self._post(session, post)
        if wait is None:
            self._again += [replace(refused, last_try=True) for refused in self._set_aside]
            self._set_aside = []
        elif status not in BAD_POST or len(self._set_aside) >= MOST_SET_ASIDE:
            return wait
        elif parts := list(post.parts):
            self._again += parts
        elif post.last_try:
            key = post.headers.get("Idempotency-Key", "a message")
            log.error("%s takes other posts but refuses %s, which is dropped", self._name, key)
            NOTIFICATIONS.labels(self._name, "dropped").inc(post.notices)
        else:
            self._set_aside.append(post)
        return None

    async def retry(self, session: ClientSession) -> float:
        """Returns the seconds to wait before the next post."""
        if (wait := await self.send(session, self._again[0])) is None:
            self._again.popleft()
        return wait or 0

    async def _post(self, session: ClientSession, post: Post) -> tuple[int, float | None]:
        """The status, 0 for no answer, and unless it is a success, the seconds to wait."""
        headers = {"Content-Type": "application/json", "User-Agent": "fervor", **post.headers}
        status, retry_after = 0, None
        try:
            async with session.post(
                self._url, data=post.body, headers=headers, timeout=TIMEOUT, allow_redirects=False
            ) as response:
                status, retry_after = response.status, response.headers.get("Retry-After")
                answer = f"HTTP {status}"
        except (ClientError, TimeoutError, ValueError) as error:
            answer = type(error).__name__  # its message may hold the URL

        UP.labels(self._name).set(accepted := 200 <= status < 300)
        if accepted:
            self._failures = 0
            NOTIFICATIONS.labels(self._name, "delivered").inc(post.notices)
            return status, None
        self._failures += 1
        wait = pause(status, retry_after, self._failures, time.time())
        if is_refusal(status):
            NOTIFICATIONS.labels(self._name, "refused").inc(post.notices)
            log.error("%s refused a post (%s). Check its URL and secret.", self._name, answer)
        else:
            NOTIFICATIONS.labels(self._name, "failed").inc(post.notices)
            log.warning("A post to %s failed (%s). Next try in %.0f s.", self._name, answer, wait)
        return status, wait


def is_refusal(status: int) -> bool:
    """Whether it takes a person to mend it."""
    return 300 <= status < 500 and status not in (408, 409, 425, 429)


def pause(status: int, retry_after: str | None, failures: int, now: float) -> float:
    """Seconds to wait: what the receiver asks, up to an hour, and more with each failure."""
    first, longest = (30, 600) if is_refusal(status) else (1, 30)
    backoff = min(first * 2 ** min(failures - 1, 10), longest) * random.uniform(1, 1.25)
    try:
        asked = float(retry_after or 0)
    except ValueError:
        try:
            asked = parsedate_to_datetime(retry_after or "").timestamp() - now
        except ValueError:
            asked = 0
    return max(backoff, min(asked, 3600))
