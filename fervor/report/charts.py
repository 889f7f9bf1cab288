"""Shares over time as inline SVG, drawn by pygal and styled by the page."""

from collections.abc import Sequence
from xml.etree import ElementTree

import numpy as np
import pygal
from markupsafe import Markup

from fervor.labels import ENDS
from fervor.report.chance import interval
from fervor.report.changes import Change
from fervor.report.counts import UNDATED, to_date
from fervor.report.summary import Trend

FEWEST = 5  # reviews, for a period to have a point
_TOPS = (0.02, 0.04, 0.08, 0.12, 0.2, 0.4, 0.6, 0.8, 1)  # whose quarters are round


def change_chart(trend: Trend, change: Change, description: str) -> Markup:
    """One label by week, with a level line for each of the two periods."""
    end = ENDS.index(change.label)
    highest = max(change.before.share, change.after.share, *_shares(trend, end)[1])
    chart = _chart(trend, next(top for top in _TOPS if top >= min(highest * 1.1, 1)))
    _add_shares(chart, trend, end)
    for period in change.before, change.after:
        chart.add("level", [(day, period.share) for day in (period.days.start, period.days.stop)])
    return _svg(chart, description)


def trend_chart(trend: Trend, description: str) -> Markup:
    """Both labels, from 0 to 100%, so that any two charts compare."""
    chart = _chart(trend, 1)
    for end in range(len(ENDS)):
        _add_shares(chart, trend, end)
    return _svg(chart, description)


def _chart(trend: Trend, top: float) -> pygal.XY:
    days = trend.days
    spelling = "{0.day} {0:%b}" if len(days) < 300 else "{0:%b} {0.year}"
    ticks = [days[len(days) * sixths // 6] for sixths in (1, 3, 5)]
    return pygal.XY(
        width=340,
        height=180,
        margin=6,
        range=(0, top),
        xrange=(days.start, days.stop),
        x_labels=[
            {"value": day, "label": spelling.format(to_date(max(day, UNDATED + 1)))}
            for day in ticks
        ],
        y_labels=[{"value": y, "label": f"{y * 100:.3g}%"} for y in np.linspace(0, top, 5)],
        truncate_label=-1,
        show_legend=False,
        show_dots=False,
        allow_interruptions=True,
        no_prefix=True,
        no_data_text="Too few reviews",
    )


def _shares(trend: Trend, end: int) -> Sequence[list[float]]:
    """The middle day, share and interval of each period that has enough reviews."""
    totals, length = trend.counts.sum(axis=1), len(trend.days) // len(trend.counts)
    kept = np.flatnonzero(totals >= FEWEST)
    hits, totals = trend.counts[kept, end], totals[kept]
    columns = trend.days.start + (kept + 0.5) * length, hits / totals, *interval(hits, totals)
    return [column.tolist() for column in columns]


def _add_shares(chart: pygal.XY, trend: Trend, end: int) -> None:
    days, shares, lows, highs = _shares(trend, end)
    outline = np.minimum([*lows, *highs[::-1]], chart.config.range[1]).tolist()
    chart.add(f"band {ENDS[end]}", list(zip([*days, *days[::-1]], outline, strict=True)))
    points = list(zip(days, shares, strict=True))
    chart.add(ENDS[end], points, show_dots=True, dots_size=1.8)


def _svg(chart: pygal.XY, description: str) -> Markup:
    """Without pygal's script, styles and tooltips. A series takes its title as its class."""
    root = ElementTree.fromstring(chart.render())
    titles = {f"serie-{n}": series["title"] for n, (_, series) in enumerate(chart.raw_series)}
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
        node[:] = [part for part in node if not part.tag.endswith(("defs", "desc", "title"))]
        if classes := node.get("class"):
            node.set("class", " ".join(titles.get(name, name) for name in classes.split()))
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": description}
    return Markup(ElementTree.tostring(root, "unicode"))
