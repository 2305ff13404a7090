"""Roll days up into weeks, months or years, so that a long period stays a short table."""

from collections.abc import Callable
from datetime import date, timedelta

from .figures import Day

UNITS: dict[str, Callable[[date], str]] = {
    "Date": date.isoformat,
    "Week of": lambda day: (day - timedelta(day.weekday())).isoformat(),
    "Month": lambda day: day.isoformat()[:7],
    "Year": lambda day: day.isoformat()[:4],
    "Century": lambda day: f"{day.year // 100}00s",
}


def roll_up(days: list[Day], max_rows: int) -> tuple[str, dict[str, Day]]:
    """The finest unit that gives at most `max_rows` rows, and the rows by label."""
    unit = next(
        (name for name, label in UNITS.items() if len({label(d.date) for d in days}) <= max_rows),
        "Century",
    )
    rows: dict[str, Day] = {}
    for day in days:
        row = rows.setdefault(UNITS[unit](day.date), Day(day.date))
        for name in Day.__struct_fields__[1:]:
            setattr(row, name, getattr(row, name) + getattr(day, name))
    return unit, rows
