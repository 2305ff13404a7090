"""The local days that a report covers."""

from datetime import date, timedelta

from msgspec import Struct

PERIODS = {"today": 1, "weekly": 7, "monthly": 30, "all": None}


class Period(Struct, frozen=True):
    first: date | None  # None: everything
    last: date

    @classmethod
    def ending(cls, today: date, name: str) -> "Period":
        days = PERIODS[name]
        return cls(today - timedelta(days - 1) if days else None, today)

    def __contains__(self, day: date) -> bool:
        if self.first is None:  # a record from a time zone further east may be dated tomorrow
            return day <= self.last + timedelta(1)
        return self.first <= day <= self.last

    def previous(self) -> "Period | None":
        if self.first is None:
            return None
        last = self.first - timedelta(1)
        return Period(last - (self.last - self.first), last)
