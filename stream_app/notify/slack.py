"""Posts for Slack: all that is waiting, however much, becomes one message.

Whatever a reviewer wrote goes in `plain_text`, where it can ping nobody and format nothing.
"""

import heapq
import html
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import Any
from urllib.parse import quote

import msgspec

from fervor.review import Review, full_text
from stream_app.messages.shapes import Alert, Spike
from stream_app.notify.notice import SPIKE, Notice, Post

SHOWN_ALERTS, SHOWN_SPIKES, SHOWN_BRANDS, COUNTED_BRANDS = 5, 5, 8, 10_000
PAUSE, LONGEST_PAUSE = 1.1, 30.0  # seconds. Slack takes one message a second
LONGEST_QUOTE, LONGEST_BLOCK = 600, 1400  # Slack takes 3,000, and an emoji may count as two
NOUNS = {"very_negative": "very negative review", "very_positive": "very positive review"}
Block = dict[str, Any]


class Slack:
    reads_to_the_end = True  # it keeps counts and a few examples, so a backlog takes no memory

    def __init__(self) -> None:
        self._pause = PAUSE
        self._kinds: Counter[str] = Counter()
        self._brands: Counter[str | None] = Counter()
        self._alerts: list[Notice] = []
        self._spikes: list[Notice] = []

    def add(self, notices: list[Notice]) -> None:
        self._kinds.update(notice.kind for notice in notices)
        self._brands.update(notice.brand for notice in notices)
        if len(self._brands) > 2 * COUNTED_BRANDS:
            self._brands = Counter(dict(self._brands.most_common(COUNTED_BRANDS)))
        alerts = self._alerts + [notice for notice in notices if notice.kind != SPIKE]
        self._alerts = heapq.nlargest(SHOWN_ALERTS, alerts, attrgetter("probability"))
        self._spikes = [*self._spikes, *(n for n in notices if n.kind == SPIKE)][-SHOWN_SPIKES:]

    def next_post(self) -> Post | None:
        if not (total := self._kinds.total()):
            return None
        summary = " and ".join(
            f"{count:,} {NOUNS.get(kind, kind)}{'s' * (count > 1)}"
            for kind, count in sorted(self._kinds.items())
        )
        brands = self._brands.most_common(SHOWN_BRANDS)
        blocks: list[Block] = [{"type": "header", "text": _plain(summary)}] * (total > 1)
        if (shown := len(self._alerts) + len(self._spikes)) < total:
            most = ", ".join(f"{_name(brand)} ({count:,})" for brand, count in brands)
            blocks.append(_section(f"Most are about {most}.\n{shown} of {total:,} follow."))
        for notice in self._spikes + self._alerts:
            blocks += [{"type": "divider"}] * bool(blocks) + _blocks(notice)
        about = ", ".join(_name(brand) for brand, _ in brands[:3])
        message = {
            "text": html.escape(f"{summary}: {about}", quote=False),  # for the push notification
            "mrkdwn": False,
            "unfurl_links": False,
            "unfurl_media": False,
            "blocks": blocks,
        }
        return Post(msgspec.json.encode(message), total)

    def done(self) -> float:
        """Returns the seconds to wait before the next post: the longer a burst lasts, the more."""
        burst = self._kinds.total() > SHOWN_ALERTS
        self._pause = min(2 * self._pause, LONGEST_PAUSE) if burst else PAUSE
        for waiting in self._kinds, self._brands, self._alerts, self._spikes:
            waiting.clear()
        return self._pause


def _blocks(notice: Notice) -> list[Block]:
    try:
        if notice.kind == SPIKE:
            return list(_spike(msgspec.json.decode(notice.value, type=Spike)))
        return list(_alert(msgspec.json.decode(notice.value, type=Alert)))
    except msgspec.ValidationError:  # of a later schema
        return [_section(f"{_name(notice.brand)}: {notice.alert_id}")]


def _alert(alert: Alert) -> Iterator[Block]:
    review = alert.review
    what = f"{_name(review.brand)}: a {NOUNS.get(alert.label)} ({alert.probability:.0%})"
    yield _section(f"{what}\n{_quote(review)}")
    notes = []
    if review.rating is not None:
        contradiction = ", which contradict the text" * alert.rating_contradicts
        notes.append(_plain(f"{review.rating:g} of 5 stars{contradiction}"))
    if alert.evidence:
        notes.append(_plain("Why: " + ", ".join(f"“{p.text}”" for p in alert.evidence)))
    if review.url and review.url.startswith(("http://", "https://")):
        link = html.escape(quote(review.url, safe="%/:?#=&+,;~"), quote=False)
        if len(link) < LONGEST_BLOCK:
            notes.append({"type": "mrkdwn", "text": f"<{link}|Open the review>", "verbatim": True})
    if notes:
        yield {"type": "context", "elements": notes}


def _spike(spike: Spike) -> Iterator[Block]:
    lines = [
        f"Spike at {_name(spike.brand)}: {NOUNS.get(spike.label)}s",
        f"{spike.extreme} of the last {spike.reviews} reviews ({spike.share:.0%}), where "
        f"{spike.usual_share:.0%} is usual. Since {spike.started[:16].replace('T', ' ')} UTC.",
    ]
    if spike.phrases:
        lines.append("What stands out: " + ", ".join(f"“{p.text}”" for p in spike.phrases))
    if spike.near_copy_share:
        lines.append(f"{spike.near_copy_share:.0%} are near-copies of one another.")
    yield _section("\n".join(lines))
    if spike.examples:
        yield {"type": "context", "elements": [_plain(_quote(r)) for r in spike.examples]}


def _name(brand: str | None) -> str:
    return _clip(" ".join((brand or "").split()), 80) or "(no brand)"


def _quote(review: Review) -> str:
    """On one line, so that it cannot pass for a line of Fervor's."""
    return f"“{_clip(' '.join(full_text(review.title, review.text).split()), LONGEST_QUOTE)}”"


def _section(text: str) -> Block:
    return {"type": "section", "text": _plain(text)}


def _plain(text: str) -> Block:
    return {"type": "plain_text", "text": _clip(text, LONGEST_BLOCK), "emoji": False}


def _clip(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
