"""Add up the session records of a period."""

from collections import Counter, defaultdict
from datetime import date

from msgspec import Struct, field

from ..signals import COUNTED, PATTERN_FLAGS
from ..store.records import SessionRecord, local


class Totals(Struct, gc=False):
    """Of one session over all its resumptions, or of a day, or of a period."""

    minutes: float = 0
    counts: Counter[str] = field(default_factory=Counter)
    domains: set[str] = set()

    def add(self, record: SessionRecord, counts: dict[str, int]) -> None:
        minutes = record.duration_min if record.active_min is None else record.active_min
        if minutes is None and record.start and record.end:
            minutes = max(0, (record.end - record.start).total_seconds() / 60)
        self.minutes += minutes or 0
        self.counts.update(counts)
        self.domains.update(record.domains)

    @property
    def pattern_flags(self) -> int:
        return sum(self.counts[flag] for flag in PATTERN_FLAGS)


class Sessions:
    def __init__(self) -> None:
        self.total = Totals()
        self.completed: defaultdict[str, Totals] = defaultdict(Totals)
        self.by_day: defaultdict[date, Totals] = defaultdict(Totals)
        self.first_day: dict[str, date] = {}  # of every attended session, finished or not
        self.headless: set[str] = set()
        self.late_night: set[str] = set()
        self.starts_by_hour: Counter[tuple[int, int]] = Counter()
        self.schemas: Counter[str] = Counter()
        self.domain_kinds: Counter[str] = Counter()

    def add(self, record: SessionRecord, day: date) -> None:
        name = record.session_id
        if record.attended is False:
            self.headless.add(name)
            return
        self.first_day[name] = min(day, self.first_day.get(name, day))
        if record.end:
            counts = _counts(record)
            for totals in (self.total, self.completed[name], self.by_day[day]):
                totals.add(record, counts)
            self.schemas[record.schema] += 1
            is_relationship = "relationship" in record.domains
            kind = "relationship" if is_relationship else "other" if record.domains else "null"
            self.domain_kinds[kind] += 1
        elif record.start:
            if record.is_late_night:
                self.late_night.add(name)
            self.starts_by_hour[day.weekday(), local(record.start, record.utc_offset_min).hour] += 1

    def per_session(self, amount: float) -> float | None:
        return round(amount / len(self.completed), 2) if self.completed else None


def _counts(record: SessionRecord) -> dict[str, int]:
    found = {flag: record.count(flag) for flag in COUNTED} | {
        "tool_calls": record.tool_count,
        "edits": min(record.edit_count or 0, record.tool_count or 0),
        "prompts": record.turn_count,
        "replies": record.reply_count,
    }
    return {name: count for name, count in found.items() if count}
