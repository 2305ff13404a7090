"""Add up the sessions of a period, each day's events on that day."""

from collections import Counter, defaultdict
from datetime import date

from msgspec import Struct, field, structs

from ..signals import COUNTED, PATTERN_FLAGS, PRAISE_OPENER, REPLY_SIGNALS, REVERSAL
from ..store.records import DayRecord, SessionRecord, local
from .period import Period

# Before format 3 only a reply's opening was read, so the other signals have no rate there.
READ_WHOLE = "replies_read_whole"
IN_ANY_OPENING = (PRAISE_OPENER, REVERSAL)
# These count sessions, and tell what is not known from what is 0.
WITH_PROMPTS, WITH_CALLS, WITH_REPLIES = "with_prompts", "with_calls", "with_replies"
PROMPTS_ONLY, UNTIMED = "prompts_only", "untimed"
_EVENTS = ("prompts", "tool_calls", "replies")


class Totals(Struct, gc=False):
    """Of one session over all its resumptions, or of a day, or of a period."""

    minutes: float = 0
    counts: Counter[str] = field(default_factory=Counter)
    domains: set[str] = set()
    hidden: frozenset[str] = frozenset()

    def add(self, part: DayRecord) -> None:
        self.minutes += part.active_min
        counts = self.counts
        for name, count in part.counts.items():  # several times as fast as Counter.update
            counts[name] = counts.get(name, 0) + count
        self.domains.update(part.domains)

    def hide(self, names: set[str]) -> None:
        self.hidden = frozenset(names)
        for name in names:
            self.counts.pop(name, None)

    @property
    def has_anything(self) -> bool:
        return bool(self.minutes) or any(self.counts[name] for name in (*_EVENTS, *COUNTED))

    @property
    def pattern_flags(self) -> int:
        return sum(self.counts[flag] for flag in PATTERN_FLAGS)

    def known(self, name: str, counted_by: str) -> int | None:
        """None if there are sessions, and none of them kept that count."""
        has_sessions = self.counts[WITH_CALLS] or self.counts[PROMPTS_ONLY]
        return None if has_sessions and not self.counts[counted_by] else self.counts[name]

    def of_replies(self, name: str) -> int | None:
        """The count of one of the assistant's signals. None if it was not looked for."""
        was_sought = name in IN_ANY_OPENING or self.counts[READ_WHOLE] or not self.counts["replies"]
        return self.known(name, WITH_REPLIES) if was_sought else None

    def per_100_replies(self) -> dict[str, float]:
        """For each of the assistant's signals that was looked for."""
        among = {
            name: self.counts["replies" if name in IN_ANY_OPENING else READ_WHOLE]
            for name in REPLY_SIGNALS
            if name not in self.hidden
        }
        return {n: round(100 * self.counts[n] / read, 1) for n, read in among.items() if read}


class Sessions:
    """Give it every record, and then call `settle`."""

    def __init__(self, period: Period) -> None:
        self.total = Totals()
        self.counted: dict[str, Totals] = defaultdict(Totals)  # open ones too
        self.by_day: defaultdict[date, Totals] = defaultdict(Totals)
        self.by_model: defaultdict[str, Totals] = defaultdict(Totals)
        self.by_host: defaultdict[str, Totals] = defaultdict(Totals)
        self.host_of: dict[str, str] = {}  # by session
        self.first_day: dict[str, date] = {}  # of every session with a prompt, finished or not
        self.ended: set[str] = set()
        self.headless: set[str] = set()
        self.late_night: set[str] = set()
        self.starts_by_hour: Counter[tuple[int, int]] = Counter()
        self.schemas: Counter[str] = Counter()
        self.domain_kinds: Counter[str] = Counter()
        self._detectors: Counter[tuple[int | None, bool]] = Counter()
        self._period = period
        self._started: dict[str, date] = {}

    def add_start(self, record: SessionRecord, day: date) -> None:
        name = record.session_id
        if day not in self._period or not record.start:
            return
        if record.attended is False:
            self.headless.add(name)
            return
        self.host_of[name] = record.host or ""
        self._started[name] = min(day, self._started.get(name, day))
        if record.is_late_night:
            self.late_night.add(name)
        self.starts_by_hour[day.weekday(), local(record.start, record.utc_offset_min).hour] += 1

    def add_end(
        self, record: SessionRecord, began: date, parts: dict[date, DayRecord], is_open: bool
    ) -> None:
        """An open session comes as the end record that it would have."""
        name = record.session_id
        if record.attended is False:
            if began in self._period:
                self.headless.add(name)
            return
        host = self.host_of[name] = record.host or ""
        for day, part in parts.items():
            if day in self._period:
                for totals in (
                    self.total,
                    self.counted[name],
                    self.by_day[day],
                    self.by_host[host],
                ):
                    totals.add(part)
                for model, counts in part.models.items():
                    read = {READ_WHOLE: counts.get("replies", 0)}
                    self.by_model[model].add(DayRecord(counts | read))
                # The original's older formats do not count prompts.
                if part.counts.get("prompts") or record.turn_count is None:
                    self.first_day[name] = min(day, self.first_day.get(name, day))
                    self._detectors[record.format, record.read_by_model] += 1
                if not is_open:
                    self.ended.add(name)
        if began in self._period and not is_open:
            self.schemas[record.schema] += 1
            is_relationship = "relationship" in record.domains
            kind = "relationship" if is_relationship else "other" if record.domains else "null"
            self.domain_kinds[kind] += 1

    def settle(self, with_counts: set[str]) -> None:
        """Drop the sessions that had no prompt. Of one with no counts anywhere, that is unknown."""
        self.counted = {name: each for name, each in self.counted.items() if name in self.first_day}
        self.ended.intersection_update(self.counted)
        self.first_day |= {n: day for n, day in self._started.items() if n not in with_counts}
        self.late_night.intersection_update(self.first_day)

    def per_session(self, amount: float) -> float | None:
        return round(amount / len(self.counted), 2) if self.counted else None

    @property
    def average_minutes(self) -> float | None:
        return self.per_session(sum(each.minutes for each in self.counted.values()))

    def has_same_clock(self, other: "Sessions") -> bool:
        """The original's durations are wall-clock time, and ours are active time."""
        kinds = {release is None for each in (self, other) for release, _ in each._detectors}
        return len(kinds) < 2

    def has_same_detectors(self, other: "Sessions") -> bool:
        """The same releases counted both, and the model read most of both or of neither."""

        def made_by(counts: Counter[tuple[int | None, bool]]) -> tuple[set[int | None], bool]:
            by_model = sum(n for (_, read), n in counts.items() if read)
            return {release for release, _ in counts}, 2 * by_model > counts.total()

        ours, theirs = self._detectors, other._detectors
        return not (ours and theirs) or made_by(ours) == made_by(theirs)


def parts_of(record: SessionRecord, began: date, is_timed: bool) -> dict[date, DayRecord]:
    """By day, each with what the record does and does not know."""
    # All that history.jsonl holds is prompts.
    is_prompts_only = record.imported and not (record.tool_count or record.reply_count)
    knows = {
        WITH_PROMPTS: record.turn_count is not None,
        WITH_CALLS: not is_prompts_only,
        WITH_REPLIES: record.reply_count is not None and not is_prompts_only,
        PROMPTS_ONLY: is_prompts_only,
        UNTIMED: not is_timed,
    }
    marks = {name: 1 for name, holds in knows.items() if holds}
    parts = _by_day(record, began)
    for part in parts.values():
        part.counts |= marks
    return parts


def _by_day(record: SessionRecord, began: date) -> dict[date, DayRecord]:
    """What no day accounts for, as in all records before format 3, is on the first."""
    parts = {
        day: structs.replace(part, counts=part.counts | {READ_WHOLE: part.counts.get("replies", 0)})
        for day, part in (record.days or {}).items()
    }
    # Only a session that was open during an upgrade has events that none of its days has.
    events = sum(part.counts.get(name, 0) for part in parts.values() for name in _EVENTS)
    if parts and events == (record.turn_count or 0) + (record.tool_count or 0) + (
        record.reply_count or 0
    ):
        return parts
    minutes = record.duration_min if record.active_min is None else record.active_min
    if minutes is None and record.start and record.end:
        minutes = max(0, (record.end - record.start).total_seconds() / 60)
    rest = DayRecord(_counts(record), minutes or 0, record.domains)
    if not parts:
        return {began: rest}
    for part in parts.values():
        rest.counts = dict(Counter(rest.counts) - Counter(part.counts))
        rest.active_min -= part.active_min
        rest.domains = [name for name in rest.domains if name not in part.domains]
    if rest.counts or rest.domains or rest.active_min > 1:  # less is from rounding
        first = parts.setdefault(began, DayRecord())
        first.counts = dict(Counter(first.counts) + Counter(rest.counts))
        first.active_min += max(0, rest.active_min)
        first.domains = first.domains + rest.domains
    return parts


def _counts(record: SessionRecord) -> dict[str, int]:
    found = {flag: record.count(flag) for flag in COUNTED} | {
        "tool_calls": record.tool_count,
        "edits": min(record.edit_count or 0, record.tool_count or 0),
        "prompts": record.turn_count,
        "replies": record.reply_count,
    }
    return {name: count for name, count in found.items() if count}
