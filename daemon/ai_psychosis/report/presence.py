"""Time present, from sittings. No moment is counted twice, and none that has not yet come."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta

from msgspec import Struct, structs

from ..store.records import SittingRecord, local
from .period import Period

HOUR, MINUTE = timedelta(hours=1), timedelta(minutes=1)
MAX_SITTING = timedelta(days=30)


class Stretch(Struct, frozen=True):
    """The part of a sitting that lies in one local day, in minutes after midnight."""

    date: date
    from_min: float
    to_min: float
    minutes: float  # not the difference of those two, if the clocks changed in between


class Presence:
    """Of `merged_sittings`. A sitting's length is its whole length, wherever the period cuts it."""

    def __init__(self, sittings: list[SittingRecord], period: Period) -> None:
        self.lengths_min: list[float] = []
        self.longest_min = 0.0
        self.longest_start: datetime | None = None
        self.stretches: list[Stretch] = []
        self.by_hour: Counter[tuple[int, int]] = Counter()  # seconds, by weekday and hour
        self.by_host: defaultdict[str, float] = defaultdict(float)  # minutes
        for sitting in sittings:
            if period.first is None or sitting.end.date() >= period.first - timedelta(1):
                self._add(sitting, period)

    @property
    def minutes(self) -> float:
        return round(sum(each.minutes for each in self.stretches), 2)

    def _add(self, sitting: SittingRecord, period: Period) -> None:
        days: dict[date, Stretch] = {}
        start = local(sitting.start, sitting.utc_offset_min)
        for at, seconds in _by_hour(start, sitting.end, end_offset_min(sitting)):
            if at.date() in period:
                self.by_hour[at.weekday(), at.hour] += seconds
                minute = at.hour * 60 + at.minute + at.second / 60
                so_far = days.get(at.date(), Stretch(at.date(), minute, minute, 0))
                until, length = minute + seconds / 60, round(so_far.minutes + seconds / 60, 2)
                days[at.date()] = structs.replace(so_far, to_min=until, minutes=length)
        if days:
            self.stretches += days.values()
            minutes = sum(each.minutes for each in days.values())
            whole = sum(sitting.hosts.values())
            for name, seconds in sitting.hosts.items():
                share = seconds / whole if whole else 1 / len(sitting.hosts)
                self.by_host[name] += minutes * share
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
            last.hosts = joined_hosts(
                last.hosts, each.hosts, (each.start - last.end).total_seconds()
            )
            if end > last.end:
                last.end, last.imported = end, each.imported
                last.end_utc_offset_min = end_offset_min(each)
        else:
            merged.append(structs.replace(each, end=end))
    return merged


def joined_hosts(earlier: dict[str, int], later: dict[str, int], gap_s: float) -> dict[str, int]:
    """The gap between two sittings counts for the client in which the later one began."""
    joined = Counter(earlier)
    joined.update(later)
    joined.update(dict.fromkeys([*later][:1], max(0, round(gap_s))))
    return dict(joined)


def end_offset_min(sitting: SittingRecord) -> int:
    """Older records do not say. This machine's time zone does, if it agrees about the start."""
    if sitting.end_utc_offset_min is not None:
        return sitting.end_utc_offset_min
    at_start, at_end = (local(each, None).utcoffset() for each in (sitting.start, sitting.end))
    is_our_zone = at_start == timedelta(minutes=sitting.utc_offset_min)
    return at_end // MINUTE if is_our_zone and at_end is not None else sitting.utc_offset_min


def _by_hour(start: datetime, end: datetime, end_offset: int) -> Iterator[tuple[datetime, int]]:
    """A change of offset is put where clocks mostly change, or else in the last hour."""
    goes_back = timedelta(minutes=end_offset) < (start.utcoffset() or timedelta())
    changes_at = 3 if goes_back else 2
    while True:
        until = min(end, start.replace(minute=0, second=0, microsecond=0) + HOUR)
        yield start, round((until - start).total_seconds())
        if until >= end:
            return
        has_changed = until.hour == changes_at or end - until <= HOUR
        start = local(until, end_offset) if has_changed else until
