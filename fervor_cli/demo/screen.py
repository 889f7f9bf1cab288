"""What the demo shows. Review text is only ever `Text`, so that it is never read as markup."""

from collections import Counter
from contextlib import AbstractContextManager

import msgspec
from rich.console import Console, Group
from rich.padding import Padding
from rich.panel import Panel
from rich.text import Text

from fervor.explanation import Phrase
from fervor_cli.terminal import one_line
from stream_app.kafka.topics import alert_topics
from stream_app.messages.shapes import Alert, Recurring, Spike
from stream_app.settings import Settings

COLOURS = {
    "very_negative": "red",
    "very_positive": "green",
    "unscored": "yellow",
    "urgent": "magenta",
}
ARROWS = {"very_negative": "▼", "very_positive": "▲"}
EXCERPT = 280  # characters
AT_FULL_SPEED = 3  # how many alerts of each kind are shown


class Screen:
    """With `once`, standard output is for the summary alone."""

    def __init__(self, settings: Settings, once: bool) -> None:
        self._kinds = {topic: kind for kind, topic in alert_topics(settings).items()}
        self._once = once
        self._console = Console(stderr=once, highlight=False)
        self._seen: Counter[str] = Counter()
        self._page = ""

    def starting(self) -> AbstractContextManager[object]:
        message = "Starting a broker and a worker. The first run also compiles the kernel…"
        return Console(stderr=True).status(message)

    def welcome(self, url: str, reviews: int) -> None:
        self._page = f"{url}/"
        lines = Text.assemble(
            f"{reviews:,} reviews → Kafka → worker → alerts\n",
            "Inbox: ",
            (self._page, "bold cyan underline"),
            ("\nCtrl-C stops everything.", "dim"),
        )
        self._console.print(Panel(lines, title="Fervor", title_align="left", expand=False), "")

    def point_to_page(self) -> None:
        self._console.print(f"All reviews are in. The inbox stays at {self._page} until Ctrl-C.")

    def show(self, topic: str, value: bytes) -> None:
        kind = self._kinds[topic]
        self._seen[kind] += 1
        if kind == "spike":
            self._console.print(spike_panel(msgspec.json.decode(value, type=Spike), self._page), "")
        elif not self._once or self._seen[kind] <= AT_FULL_SPEED:
            alert = msgspec.json.decode(value, type=Alert)
            if kind == "urgent" or not alert.urgent:  # it may be on two topics
                self._console.print(alert_lines(alert), "")

    def summary(self, counts: dict[str, int]) -> None:
        console, total = Console(highlight=False), sum(counts.values())
        console.print(f"{'reviews':15}{total:9}", style="bold")
        for label, count in counts.items():
            bar = "▇" * round(40 * count / max(total, 1)) if console.is_terminal else ""
            console.print(f"  {label:13}{count:9} {bar}".rstrip(), style=COLOURS.get(label))
        for name, kind in ("urgent", "urgent"), ("spikes", "spike"):
            console.print(f"{name:15}{self._seen[kind]:9}", style="bold")


def alert_lines(alert: Alert) -> Group:
    review, colour = alert.review, COLOURS["urgent" if alert.urgent else alert.label]
    why = [alert.urgent_sentence] if alert.urgent_sentence else alert.evidence
    fields = {
        "title": Text(one_line(review.title or ""), "bold"),
        "text": Text(one_line(review.text)),
    }
    for phrase in why:
        fields[phrase.field].stylize(f"bold {colour}", phrase.start, phrase.end)
    body = Text(" · ").join(field for field in fields.values() if field)
    body.truncate(EXCERPT, overflow="ellipsis")
    if alert.urgent:
        verdict = f"! URGENT {', '.join(alert.urgent)}"
    else:
        verdict = f"{ARROWS[alert.label]} {_words(alert.label)} {alert.probability:.0%}"
    head = Text.assemble(
        (verdict, f"bold {colour}"),
        (f"  {one_line(review.brand)}" if review.brand else "", "bold"),
        (f"  {'★' * round(review.rating):☆<5}" if review.rating else "", "yellow"),
        (f"  {', '.join(alert.themes)}" if alert.themes else "", "cyan"),
        ("  the stars say otherwise" if alert.surely_contradicted else "", "magenta"),
    )
    lines = Group(body, Text(f"why: {_quoted(why)}", "dim"))
    return Group(head, Padding(lines, (0, 0, 0, 2), expand=False))


def spike_panel(spike: Spike, page: str) -> Panel:
    lines = [
        f"{spike.extreme} of {spike.reviews} reviews since {spike.started[:10]} are "
        f"{spike.subject.removesuffix(' reviews')}: "
        f"{spike.share:.0%}, where {spike.usual_share:.0%} is usual."
    ]
    if spike.themes:
        lines.append(f"Themes that rose: {', '.join(spike.themes)}")
    if spike.phrases:
        lines.append(f"What stands out: {_quoted(spike.phrases)}")
    if spike.near_copy_share:
        lines.append(f"{spike.near_copy_share:.0%} are near-copies of one another.")
    if page:
        lines.append(f"See it on {page}")
    title = Text(f"{ARROWS[spike.label]} SPIKE  {one_line(spike.brand or 'all reviews')}", "bold")
    colour = COLOURS[spike.label]
    return Panel(Text("\n".join(lines)), title=title, title_align="left", border_style=colour)


def _words(label: str) -> str:
    return label.replace("_", " ")


def _quoted(phrases: list[Phrase] | list[Recurring]) -> str:
    return ", ".join(f"“{one_line(phrase.text)}”" for phrase in phrases)
