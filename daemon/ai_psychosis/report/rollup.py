"""Roll days up into weeks, months or years, so that a long period stays a short table."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from .figures import Day

_UNKNOWN: dict[str, Any] = dict.fromkeys(Day.__struct_fields__[1:])
UNITS: dict[str, Callable[[date], str]] = {
    "Date": date.isoformat,
    "Week of": lambda day: (day - timedelta(day.weekday())).isoformat(),
    "Month": lambda day: day.isoformat()[:7],
    "Year": lambda day: day.isoformat()[:4],
    "Century": lambda day: f"{day.year // 100}00s",
}


def roll_up(days: list[Day], max_rows: int) -> tuple[str, dict[str, Day]]:
    """The finest unit that gives at most `max_rows` rows, and the rows by label.

    A figure is the sum of the days that know it, or None if none does.
    """
    unit = next(
        (name for name, label in UNITS.items() if len({label(d.date) for d in days}) <= max_rows),
        "Century",
    )
    rows: dict[str, Day] = {}
    for day in days:
        row = rows.setdefault(UNITS[unit](day.date), Day(day.date, **_UNKNOWN))
        for name in _UNKNOWN:
            if (known := getattr(day, name)) is not None:
                setattr(row, name, (getattr(row, name) or 0) + known)
    return unit, rows
