"""A report as one page, with no script and no need of any other file."""

import functools
from datetime import date
from typing import Any

import jinja2

from fervor.report import changes, charts, summary
from fervor.report.quotes import Quote

EXCERPT = 320  # characters


def render(report: summary.Report) -> str:
    page = _environment().get_template("page.html").render(report=report)
    return page.encode(errors="replace").decode()  # half an emoji cannot be written


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals |= {"changes": changes, "charts": charts, "summary": summary}
    environment.filters |= {
        "number": "{:,}".format,
        "percent": _percent,
        "day": _day,
        "words": lambda label: label.replace("_", " "),
        "brand": lambda name: name or "Reviews with no brand",
        "excerpt": _excerpt,
    }
    return environment


def _percent(share: float, digits: int = 1) -> str:
    return f"{share:.{digits}%}"


def _day(when: Any) -> str:
    """Of a date, or of a time in ISO 8601."""
    when = when if isinstance(when, date) else date.fromisoformat(when[:10])
    return f"{when.day} {when:%b} {when.year}"


def _excerpt(quote: Quote, field: str) -> list[tuple[str, bool]]:
    """Whole words around the first phrase, in pieces that are marked or not."""
    text = getattr(quote.review, field)
    spans = [(phrase.start, phrase.end) for phrase in quote.phrases if phrase.field == field]
    start = spans[0][0] - EXCERPT // 4 if spans and spans[0][1] > EXCERPT else 0
    start = text.find(" ", start, spans[0][0]) + 1 or start if start > 0 else 0
    end = start + EXCERPT
    end = max(text.rfind(" ", end - 40, end), 0) or end if end < len(text) else len(text)
    pieces, at = [("… " * (start > 0), False)], start
    for first, last in sorted(spans):
        if at <= first < end:
            pieces += [(text[at:first], False), (text[first : min(last, end)], True)]
            at = min(last, end)
    return [*pieces, (text[at:end] + " …" * (end < len(text)), False)]
