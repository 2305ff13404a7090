"""Read the history's files once, for both a period and the one before."""

from bisect import bisect_right
from datetime import date, datetime

from ..engine.settings import Settings
from ..host import HOSTS, folders
from ..store import records
from ..store.history import Lines
from ..store.live import Store
from ..store.records import (
    EARLIEST,
    LATEST,
    AlertRecord,
    MarkRecord,
    SessionRecord,
    SittingRecord,
    local,
)
from . import tools
from .period import Period
from .presence import late_nights, merged_sittings
from .sessions import Sessions, parts_of


class History:
    def __init__(self, store: Store, period: Period, now: datetime, settings: Settings) -> None:
        self.sessions = Lines(store.path(records.SESSIONS), SessionRecord)
        self.calls = Lines(store.path(records.EVENTS), tools.Call)
        self.sittings = Lines(store.path(records.SITTINGS), SittingRecord)
        self.alerts = Lines(store.path(records.ALERTS), AlertRecord)
        self.marks = Lines(store.path(records.MARKS), MarkRecord)
        self.all = (self.sessions, self.calls, self.sittings, self.alerts, self.marks)
        self.of = {each: Sessions(each) for each in (period, period.previous()) if each}
        self._owner = folders.owner_of(store.folder).NAME  # of the records that name no client
        self._days: set[date] = set()
        self._started: dict[str, date] = {}

        # The live state first: what ends meanwhile is then known by its record.
        open_ones = {
            (r.session_id, r.start): r for r in map(records.end_record, store.live_sessions())
        }
        ongoing = store.peek().person.sitting
        sittings = [each for each in self.sittings if EARLIEST < each.start < LATEST]
        sittings += [records.sitting_record(ongoing)] if ongoing else []
        for each in sittings:
            each.hosts = each.hosts or {self._owner: round((each.end - each.start).total_seconds())}
        self.merged = merged_sittings(sittings, now, settings.break_s)
        self._spans = [(local(each.start, each.utc_offset_min), each.end) for each in self.merged]
        self._days.update(start.date() for start, _ in self._spans)

        with_counts = {name for name, _ in open_ones}
        for record in self.sessions:
            if self._add(record, is_open=False) and record.end:
                with_counts.add(record.session_id)
                open_ones.pop((record.session_id, record.start), None)
        for record in open_ones.values():
            self._add(record, is_open=True)
        for sessions in self.of.values():
            sessions.settle(with_counts)
        self._days.update(day for name, day in self._started.items() if name not in with_counts)

        self._late_nights = late_nights(self._spans, settings.night)
        # The days with anything that a report would show.
        self.recorded = [day for day in sorted(self._days) if day in Period(None, period.last)]

    def late_nights_in(self, period: Period) -> dict[date, int]:
        return {day: count for day, count in self._late_nights.items() if day in period}

    def _add(self, record: SessionRecord, is_open: bool) -> bool:
        if record.note == "no_state_file":
            return False
        if not (record.start and EARLIEST < record.start < LATEST):
            self.sessions.skipped += 1
            return False
        record.host = record.host or (self._owner if record.format else HOSTS[0].NAME)
        start = local(record.start, record.utc_offset_min)
        if record.format is None and record.is_late_night:  # the original keeps no sittings
            self._spans.append((start, start))
        if not record.end:
            self._started[record.session_id] = start.date()
            for sessions in self.of.values():
                sessions.add_start(record, start.date())
            return True
        parts = parts_of(record, start.date(), self._is_timed(record))
        if record.turn_count != 0 or record.tool_count or record.attended is False:
            self._days.update([start.date(), *parts])
        for sessions in self.of.values():
            sessions.add_end(record, start.date(), parts, is_open)
        return True

    def _is_timed(self, record: SessionRecord) -> bool:
        """Whether sittings tell when the person was there. The original's need an import for it."""
        if record.format or record.turn_count == 0 or not (record.start and record.end):
            return True
        begun = bisect_right(self.merged, record.end, key=lambda sitting: sitting.start)
        has_sitting = begun > 0 and self.merged[begun - 1].end >= record.start
        return has_sitting or (record.end - record.start).total_seconds() < 60
