"""The HTML view: one file, with no script and nothing to fetch."""

from collections.abc import Callable
from datetime import date, timedelta
from importlib.resources import files

import jinja2
from msgspec import Struct

from ..engine.wording import clock, span
from . import document
from .presence import Stretch
from .rollup import roll_up
from .summary import Day, Summary

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
TIMELINE_DAYS = 31
MAX_BARS = 62


class Chart(Struct, frozen=True):
    title: str
    values: dict[str, float]


def render(summary: Summary) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"span": span, "clock": clock}
    environment.tests |= {
        "table": lambda block: isinstance(block, document.Table),
        "items": lambda block: isinstance(block, document.Items),
    }
    template = files(__package__).joinpath("page.html.j2").read_text("utf-8")
    return environment.from_string(template).render(
        summary=summary,
        sections=document.sections(summary),
        heat=dict(zip(WEEKDAYS, summary.heat, strict=True)),
        hottest=max(map(max, summary.heat)),
        timeline=_timeline(summary),
        charts=_charts(summary),
    )


def _every_day(first: date, last: date) -> list[date]:
    return [first + timedelta(n) for n in range((last - first).days + 1)]


def _timeline(summary: Summary) -> dict[date, list[Stretch]]:
    if not summary.stretches:
        return {}
    dates = [stretch.date for stretch in summary.stretches]
    first = max(min(dates), max(dates) - timedelta(TIMELINE_DAYS - 1))
    rows: dict[date, list[Stretch]] = {day: [] for day in _every_day(first, max(dates))}
    for stretch in summary.stretches:
        rows.get(stretch.date, []).append(stretch)
    return rows


def _charts(summary: Summary) -> list[Chart]:
    if not (summary.sessions_completed and summary.first_day):
        return []
    # Quiet days keep their place, or the bars would not be evenly spaced in time.
    known = {day.date: day for day in summary.days}
    dates = _every_day(summary.first_day, max(summary.last_day, *known))
    rows = roll_up([known.get(each, Day(each)) for each in dates], MAX_BARS)[1]

    def per_100(title: str, count: Callable[[Day], int]) -> Chart:
        rates = {k: round(100 * count(day) / (day.replies or 1), 1) for k, day in rows.items()}
        return Chart(f"{title} per 100 replies", rates)

    charts = [Chart("Pattern flags", {label: day.flags for label, day in rows.items()})]
    if summary.replies:
        charts.append(per_100("Praise openers", lambda day: day.praise_openers))
        charts.append(per_100("Reversals", lambda day: day.reversals))
    return charts
