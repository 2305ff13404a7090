"""Local days. A record's own UTC offset places it; without one, this machine's time zone does."""

from datetime import date, datetime, timedelta, timezone

from msgspec import Struct

PERIODS = {"weekly": 7, "monthly": 30, "all": None}
# Nothing real lies outside, and arithmetic near year 1 or 9999 overflows.
EARLIEST = datetime(1971, 1, 1, tzinfo=timezone.utc)
LATEST = datetime(2999, 1, 1, tzinfo=timezone.utc)


def local(moment: datetime, offset_min: int | None) -> datetime:
    zone = None if offset_min is None else timezone(timedelta(minutes=offset_min))
    return moment.astimezone(zone)


class Period(Struct, frozen=True):
    first: date | None  # None: everything
    last: date

    @classmethod
    def ending(cls, today: date, name: str) -> "Period":
        days = PERIODS[name]
        return cls(today - timedelta(days - 1) if days else None, today)

    def __contains__(self, day: date) -> bool:
        return self.first is None or self.first <= day <= self.last

    def previous(self) -> "Period | None":
        if self.first is None:
            return None
        last = self.first - timedelta(1)
        return Period(last - (self.last - self.first), last)
