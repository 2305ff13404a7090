"""What the page's charts show, with their scales. The template turns it into SVG."""

import math
from collections.abc import Callable
from datetime import date, timedelta

from msgspec import Struct

from ..engine.wording import clock, plural, span
from .comparing import NOT_KNOWN
from .document import Table
from .figures import Day, Summary
from .presence import Stretch
from .rollup import roll_up

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
TIMELINE_DAYS = 31
MAX_BARS = 62


class Bars(Struct, frozen=True):
    title: str
    unit: str  # what a bar stands for: "day", "week" and so on
    ends: tuple[str, str]  # the first bar's name, and the last's
    heights: list[float | None]  # as a share of the scale. None: there is nothing to measure
    ticks: tuple[str, str]  # the middle of the scale, and its top
    gap: str  # what a missing bar means
    table: Table


class Heat(Struct, frozen=True):
    title: str
    shares: dict[str, list[float]]  # by weekday, then hour
    most: str
    table: Table


class Timeline(Struct, frozen=True):
    rows: dict[str, list[Stretch]]
    note: str  # which days it shows, if not all
    table: Table


def trends(summary: Summary) -> list[Bars]:
    """Time first. A chart with nothing to show is left out, as is one of a single day."""
    if len(summary.days) < 2 or not summary.first_day:
        return []
    # Quiet days keep their place, or the bars would not be evenly spaced in time.
    known = {day.date: day for day in summary.days}
    dates = _every_day(summary.first_day, max(summary.last_day, *known))
    heading, rows = roll_up([known.get(each, Day(each)) for each in dates], MAX_BARS)
    unit = {"Date": "day", "Week of": "week"}.get(heading, heading.lower())
    names = [f"week of {label}" if unit == "week" else label for label in rows]

    def bars(
        title: str, value: Callable[[Day], float | None], is_time: bool = False
    ) -> Bars | None:
        values = [value(day) for day in rows.values()]
        if not (highest := max(each or 0 for each in values)):
            return None
        written = span if is_time else "{:g}".format
        top = 60 * _round_up(highest / 60) if is_time and highest > 60 else _round_up(highest)
        gap = NOT_KNOWN if is_time else "no known replies"
        cells = [gap if each is None else written(each) for each in values]
        return Bars(
            title,
            unit,
            (names[0], names[-1]),
            [None if each is None else each / top for each in values],
            (written(top / 2), written(top)),
            gap,
            Table((heading, title), list(zip(rows, cells, strict=True))),
        )

    def rate(count: int | None, among: int | None) -> float | None:
        return round(100 * (count or 0) / among, 1) if among else None

    found = [
        bars("Time present", lambda d: None if d.sessions_untimed else d.present_min, is_time=True),
        bars("Praise openers per 100 replies", lambda day: rate(day.praise_openers, day.replies)),
        bars(
            "Unchecked claims per 100 replies",
            lambda d: rate(d.unchecked_claims, d.replies_read_whole),
        ),
        bars("Reversals per 100 replies", lambda day: rate(day.reversals, day.replies)),
        bars("Flattery per 100 replies", lambda day: rate(day.flattery, day.replies_read_whole)),
        bars("Pattern flags", lambda day: day.flags),
    ]
    return [each for each in found if each]


def heat(summary: Summary) -> Heat | None:
    if not (most := max(map(max, summary.heat))) or len(summary.days) < 2:
        return None
    is_time = summary.heat_unit == "minutes"

    def written(amount: float) -> str:
        return span(amount) if is_time else plural(int(amount), "session")

    by_day = dict(zip(WEEKDAYS, summary.heat, strict=True))
    rows: list[tuple[str, ...]] = [
        (f"{day} {clock(hour * 60)}", written(amount))
        for day, hours in by_day.items()
        for hour, amount in enumerate(hours)
        if amount
    ]
    title = "Time present" if is_time else "Sessions started"
    shares = {day: [amount / most for amount in hours] for day, hours in by_day.items()}
    return Heat(title, shares, written(most), Table(("Hour", title), rows))


def timeline(summary: Summary) -> Timeline | None:
    """The latest days with their sittings."""
    if not summary.stretches:
        return None
    dates = [stretch.date for stretch in summary.stretches]
    first = max(min(dates), max(dates) - timedelta(TIMELINE_DAYS - 1))
    shown = [stretch for stretch in summary.stretches if stretch.date >= first]
    rows = {
        f"{day:%a} {day.day} {day:%b}": [each for each in shown if each.date == day]
        for day in _every_day(first, max(dates))
    }
    cells: list[tuple[str, ...]] = [
        (str(each.date), clock(each.from_min), clock(each.to_min), span(each.minutes))
        for each in shown
    ]
    note = f"This shows only the {TIMELINE_DAYS} days up to {max(dates)}." * (min(dates) < first)
    return Timeline(rows, note, Table(("Date", "From", "To", "Length"), cells))


def _every_day(first: date, last: date) -> list[date]:
    return [first + timedelta(n) for n in range((last - first).days + 1)]


def _round_up(value: float) -> float:
    """The top of a scale, whose half is a round number too."""
    power: float = 10 ** math.floor(math.log10(max(value, 1)))
    return next(step * power for step in (1, 2, 4, 6, 8, 10) if step * power >= max(value, 2))
