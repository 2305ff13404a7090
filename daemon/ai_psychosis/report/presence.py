"""Time present, from sittings. No moment is counted twice, and none that has not yet come."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta

from msgspec import Struct, structs

from ..store.records import SittingRecord, local
from .period import Period

HOUR = timedelta(hours=1)
MAX_SITTING = timedelta(days=30)


class Stretch(Struct, frozen=True):
    """The part of a sitting that lies in one local day, in minutes after midnight."""

    date: date
    from_min: float
    to_min: float


class Presence:
    """Of `merged_sittings`. A sitting's length is its whole length, wherever the period cuts it."""

    def __init__(self, sittings: list[SittingRecord], period: Period) -> None:
        self.lengths_min: list[float] = []
        self.longest_min = 0.0
        self.longest_start: datetime | None = None
        self.stretches: list[Stretch] = []
        self.by_hour: Counter[tuple[int, int]] = Counter()  # seconds, by weekday and hour
        for sitting in sittings:
            if period.first is None or sitting.end.date() >= period.first - timedelta(1):
                self._add(sitting, period)

    @property
    def minutes(self) -> float:
        return round(sum(each.to_min - each.from_min for each in self.stretches), 2)

    def _add(self, sitting: SittingRecord, period: Period) -> None:
        days: dict[date, tuple[float, float]] = {}
        start = local(sitting.start, sitting.utc_offset_min)
        for at, seconds in _by_hour(start, sitting.end):
            if at.date() in period:
                self.by_hour[at.weekday(), at.hour] += seconds
                minute = at.hour * 60 + at.minute + at.second / 60
                days[at.date()] = days.get(at.date(), (minute,))[0], minute + seconds / 60
        if days:
            self.stretches += [Stretch(day, *ends) for day, ends in days.items()]
            self.lengths_min.append(length := (sitting.end - sitting.start).total_seconds() / 60)
            if not self.longest_start or length > self.longest_min:
                self.longest_min, self.longest_start = round(length, 2), start


def late_nights(
    spans: Iterable[tuple[datetime, datetime]], night: tuple[int, int]
) -> Counter[date]:
    """Each night with any of `spans` in it, once, on the day of the first such moment."""
    opens, length = timedelta(minutes=night[0]), timedelta(minutes=(night[1] - night[0]) % 1440)
    first_moment: dict[date, date] = {}  # by the day on which the night began
    for start, end in spans if length else ():
        begins = (start - opens).replace(hour=0, minute=0, second=0, microsecond=0) + opens
        while begins <= end:
            if start < begins + length:
                day = max(start, begins).date()
                first_moment[begins.date()] = min(day, first_moment.get(begins.date(), day))
            begins += timedelta(1)
    return Counter(first_moment.values())


def merged_sittings(
    sittings: Iterable[SittingRecord], now: datetime, break_s: float
) -> list[SittingRecord]:
    """Import records a sitting for each session, so those join across a gap that is no break."""
    merged: list[SittingRecord] = []
    for each in sorted(sittings, key=lambda sitting: sitting.start):
        end = min(each.end, now)
        if not timedelta(0) <= end - each.start <= MAX_SITTING:
            continue
        last = merged[-1] if merged else None
        joins_s = break_s if last and (last.imported or each.imported) else 0
        if last and (each.start - last.end).total_seconds() <= joins_s:
            if end > last.end:
                last.end, last.imported = end, each.imported
        else:
            merged.append(structs.replace(each, end=end))
    return merged


def _by_hour(start: datetime, end: datetime) -> Iterator[tuple[datetime, int]]:
    while True:
        until = min(end, start.replace(minute=0, second=0, microsecond=0) + HOUR)
        yield start, round((until - start).total_seconds())
        if until >= end:
            return
        start = until
