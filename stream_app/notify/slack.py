"""Posts for Slack: all that is waiting, however much, becomes one message.

Whatever a reviewer wrote goes in `plain_text`, where it can ping nobody and format nothing.
"""

import html
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import msgspec

from fervor.review import Review, full_text
from stream_app.messages.shapes import Alert, Spike
from stream_app.notify.notice import SPIKE, URGENT, Notice, Post
from stream_app.notify.routes import Period
from stream_app.notify.summary import Summary

SHOWN_ALERTS, SHOWN_SPIKES, SHOWN_BRANDS = 5, 5, 8
PAUSE, LONGEST_PAUSE = 1.1, 30.0  # seconds. Slack takes one message a second
# In bytes of JSON with every escape spelled out. Slack is reported to refuse from about 11,000.
LONGEST_MESSAGE, LONGEST_BLOCK, LONGEST_QUOTE, LONGEST_NAME = 8000, 1400, 500, 80
NOUNS = {
    URGENT: "urgent review",
    SPIKE: "spike",
    "very_negative": "very negative review",
    "very_positive": "very positive review",
}
Block = dict[str, Any]


def post(summary: Summary, page: str | None = None, period: Period | None = None) -> Post:
    """Urgent reviews come first, then spikes, then the surest alerts, as far as there is room."""
    total, brands = len(summary), summary.busiest_brands(SHOWN_BRANDS)
    counts = [(summary.kinds[kind], noun) for kind, noun in NOUNS.items() if summary.kinds[kind]]
    title = " and ".join(f"{count:,} {noun}{'s' * (count > 1)}" for count, noun in counts)
    title = f"{period.capitalize()} digest: {title}" if period else title
    about = ", ".join(_name(brand) for brand, _ in brands[:3])
    blocks: list[Block] = [{"type": "header", "text": _plain(title)}] * (total > 1 or bool(period))
    message = {
        "text": html.escape(f"{title}: {about}", quote=False),  # for the push notification
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
        "blocks": blocks,
    }
    overview, shown = _overview(summary), 0
    footer = [_context([_link(page, "Open the inbox")])] if page else []
    room = LONGEST_MESSAGE - _size([message, overview, footer]) - 100
    items: list[Block] = []
    for notice in summary.urgent + summary.spikes[-SHOWN_SPIKES:] + summary.alerts[:SHOWN_ALERTS]:
        item = [{"type": "divider"}] * bool(blocks) + _blocks(notice, page)
        if _size(items + item) <= room and len(items + item) <= 45:  # Slack takes 50 blocks
            items, shown = items + item, shown + 1
    if shown < total:
        blocks += [_section(f"{overview}\n{shown} of {total:,} follow."), *items, *footer]
    else:
        blocks += items
    return Post(msgspec.json.encode(message), total)


def next_pause(last: float, notices: int) -> float:
    """Seconds until the next message: the longer a burst lasts, the more."""
    return min(2 * max(last, PAUSE), LONGEST_PAUSE) if notices > SHOWN_ALERTS else PAUSE


def _overview(summary: Summary) -> str:
    brands = summary.busiest_brands(SHOWN_BRANDS)
    lines = ["Most are about " + ", ".join(f"{_name(b)} ({n:,})" for b, n in brands) + "."]
    if summary.urgent_kinds:
        lines.append(f"Urgent: {_counted(summary.urgent_kinds)}.")
    if summary.themes:
        lines.append(f"Themes: {_counted(summary.themes)}.")
    return "\n".join(lines)


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common(5))


def _blocks(notice: Notice, page: str | None) -> list[Block]:
    try:
        if notice.kind == SPIKE:
            lines, notes = _spike(msgspec.json.decode(notice.value, type=Spike))
        else:
            lines, notes = _alert(msgspec.json.decode(notice.value, type=Alert))
    except msgspec.ValidationError:  # of a later schema
        lines, notes = [f"{_name(notice.brand)}: {notice.alert_id}"], []
    if page:
        notes.append(_link(f"{page}?alert={notice.alert_id}", "Open in the inbox"))
    return [_section("\n".join(lines)), *[_context(notes)] * bool(notes)]


def _alert(alert: Alert) -> tuple[list[str], list[Block]]:
    review, name = alert.review, _name(alert.review.brand)
    if alert.urgent:
        lines = [f"{name}: urgent ({', '.join(alert.urgent)})"]
    else:
        lines = [f"{name}: a {NOUNS.get(alert.label)} ({alert.probability:.0%})"]
    notes, whole = [], _quote(review)
    sentence = alert.urgent_sentence and _quote(Review(alert.urgent_sentence.text))
    lines.append(sentence or whole)
    if sentence and sentence != whole:
        notes.append(_plain(f"From: {whole}"))
    notes += map(_plain, _facts(alert))
    if review.url and review.url.startswith(("http://", "https://")):
        link = _link(review.url, "Open the review")
        notes += [link] * (_size(link) < LONGEST_QUOTE)
    return lines, notes


def _facts(alert: Alert) -> Iterator[str]:
    if alert.review.rating is not None:
        contradiction = ", which contradict the text" * alert.surely_contradicted
        yield f"{alert.review.rating:g} of 5 stars{contradiction}"
    if alert.themes:
        yield f"About: {', '.join(alert.themes)}"
    if alert.evidence and not alert.urgent:
        yield _clip("Why: " + ", ".join(f"“{p.text}”" for p in alert.evidence), LONGEST_QUOTE)


def _spike(spike: Spike) -> tuple[list[str], list[Block]]:
    lines = [
        f"Spike at {_name(spike.brand)}: {spike.subject}",
        f"{spike.extreme} of the last {spike.reviews} reviews ({spike.share:.0%}), where "
        f"{spike.usual_share:.0%} is usual. Since {spike.started[:16].replace('T', ' ')} UTC.",
    ]
    if spike.themes:
        lines.append(f"Themes that rose: {', '.join(spike.themes)}")
    if spike.phrases:
        lines.append("What stands out: " + ", ".join(f"“{p.text}”" for p in spike.phrases))
    if spike.near_copy_share:
        lines.append(f"{spike.near_copy_share:.0%} are near-copies of one another.")
    return lines, [_plain(_quote(review, LONGEST_QUOTE // 2)) for review in spike.examples]


def _name(brand: str | None) -> str:
    return _clip(" ".join((brand or "").split()), LONGEST_NAME) or "(no brand)"


def _quote(review: Review, longest: int = LONGEST_QUOTE) -> str:
    """On one line, so that it cannot pass for a line of Fervor's."""
    return f"“{_clip(' '.join(full_text(review.title, review.text).split()), longest)}”"


def _link(url: str, words: str) -> Block:
    target = html.escape(quote(url, safe="%/:?#=&+,;~"), quote=False)
    return {"type": "mrkdwn", "text": f"<{target}|{words}>", "verbatim": True}


def _section(text: str) -> Block:
    return {"type": "section", "text": _plain(text)}


def _context(elements: list[Block]) -> Block:
    return {"type": "context", "elements": elements}


def _plain(text: str) -> Block:
    return {"type": "plain_text", "text": _clip(text, LONGEST_BLOCK), "emoji": False}


def _clip(text: str, longest: int) -> str:
    """Between words, where the text has any."""
    if _size(text[: longest + 1]) <= longest:
        return text
    text = text[:longest]
    while (size := _size(text)) > longest:
        text = text[: len(text) * longest // size]
    words = text.rpartition(" ")[0]
    return (words if 2 * len(words) > len(text) else text) + "…"


def _size(value: object) -> int:
    return len(json.dumps(value))
