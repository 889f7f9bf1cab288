"""Posting to one destination, and what each kind of answer means."""

import itertools
import logging
import random
import ssl
import time
from collections.abc import Callable, Iterable
from email.utils import parsedate_to_datetime
from functools import cached_property

import httpx
from prometheus_client import Counter, Gauge

from stream_app.health import Part
from stream_app.metrics import REGISTRY
from stream_app.notify import webhook
from stream_app.notify.notice import Post
from stream_app.notify.routes import Destination

TIMEOUT = httpx.Timeout(30, connect=10)
LONGEST_POST = 100  # seconds: each of a request's steps may take its whole timeout
BAD_POST = {400, 413, 415, 422}  # the fault may lie in this post alone
GIVE_UP_AFTER = 7 * 86_400  # seconds for which such a post is tried again
LONGEST_ANSWER = 65_536  # bytes that are read, so that the connection can be used again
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
    """`wait` passes the seconds between two tries, and raises if the worker is stopping."""

    def __init__(self, destination: Destination, part: Part, wait: Callable[[float], None]) -> None:
        self._destination, self._name, self._wait = destination, destination.name, wait
        self._part = part
        self._client = httpx.Client(
            headers={"Content-Type": "application/json", "User-Agent": "fervor"},
            timeout=TIMEOUT,
            verify=ssl.create_default_context(),
        )
        self.delivered = 0  # posts
        UP.labels(self._name).set(1)
        for outcome in OUTCOMES:
            NOTIFICATIONS.labels(self._name, outcome)

    def deliver(self, posts: Iterable[Post]) -> list[Post]:
        """Tries each until the receiver takes it or calls it bad. Returns the bad ones."""
        refused = []
        for post in posts:
            if self._is_taken(post):
                self.delivered += 1
            elif parts := list(post.parts):
                refused += self.deliver(parts)
            elif post.refused_at and time.time() - post.refused_at > GIVE_UP_AFTER:
                what = post.key or "a message"
                log.error("%s has refused %s for a week, so it is dropped", self._name, what)
                self._count("dropped", post)
            else:
                refused.append(post)
        return refused

    def _is_taken(self, post: Post) -> bool:
        self._part.progressed(LONGEST_POST)
        for failures in itertools.count(1):
            status, answer, retry_after = self._post(post)
            UP.labels(self._name).set(taken := 200 <= status < 300)
            if taken:
                self._count("delivered", post)
                break
            wait = pause(status, retry_after, failures, time.time())
            if is_refusal(status):
                self._count("refused", post)
                log.error("%s refused a post (%s). Check its URL and secret.", self._name, answer)
                if status in BAD_POST:
                    break
            else:
                self._count("failed", post)
                log.warning(
                    "A post to %s failed (%s). Next try in %.0f s.", self._name, answer, wait
                )
            self._part.blocked("its receiver takes no post", wait + LONGEST_POST)
            self._wait(wait)
        return taken

    def _post(self, post: Post) -> tuple[int, str, str | None]:
        """The status or 0, the same in words, and Retry-After."""
        self._wait(0)
        headers = {"Content-Length": str(len(post.body))}
        if self._destination.service == "webhook":
            headers |= webhook.headers(post, self._destination.secret)
        body = iter([post.body])  # httpx would hold bytes in a cycle, until the collector comes
        try:
            with self._client.stream("POST", self._url, content=body, headers=headers) as response:
                if int(response.headers.get("Content-Length", LONGEST_ANSWER)) < LONGEST_ANSWER:
                    list(response.iter_raw())
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            return 0, type(error).__name__, None  # its message may hold the URL
        status = response.status_code
        return status, f"HTTP {status}", response.headers.get("Retry-After")

    @cached_property
    def _url(self) -> httpx.URL:
        return httpx.URL(self._destination.url)

    def _count(self, outcome: str, post: Post) -> None:
        NOTIFICATIONS.labels(self._name, outcome).inc(post.notices)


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
