"""Bring the baseline up to date from the whole history, which no hook has time to read."""

import time
from collections import Counter

from ..engine import nights
from ..engine.baseline import BURST, LAST, SESSIONS, SITTING, Baseline
from ..engine.settings import DAY_MINUTES, Settings
from ..report.nights import stints_of
from ..report.presence import merged_sittings
from ..store import records
from ..store.history import Lines
from ..store.live import Store
from ..store.records import SessionRecord, SittingRecord


def learn(store: Store, settings: Settings, imported: Baseline) -> None:
    """Figures only ever rise, so this can be repeated. Records have no bursts; `imported` does."""
    figures = [(n, BURST, day.figures.get(BURST, 0)) for n, day in imported.days.items()]
    recorded = Lines(store.path(records.SITTINGS), SittingRecord)
    sittings = merged_sittings(recorded, records.utc(time.time()), settings.break_s)
    figures += _of_sittings(sittings, settings)
    figures += [(day, SESSIONS, count) for day, count in _sessions(store, settings).items()]
    tomorrow = settings.day_of(time.time()) + 1
    if figures := sorted(each for each in figures if each[0] <= tomorrow):
        with store:
            baseline = store.baseline()
            for day, figure, value in figures:
                baseline.day(day).reach(figure, value)
            for day, stint in stints_of(sittings, settings).items():
                if day >= min(baseline.days):
                    known = baseline.stints.setdefault(day, stint)
                    known.first, known.last = (
                        min(known.first, stint.first),
                        max(known.last, stint.last),
                    )
            baseline.measure_nights(settings)
            for day in sorted(baseline.days):
                nights.mark(baseline, day, settings)
            store.keep_baseline(baseline)


def _of_sittings(sittings: list[SittingRecord], settings: Settings) -> list[tuple[int, str, int]]:
    found = []
    for sitting in sittings:
        start, end = (
            t.timestamp() + sitting.utc_offset_min * 60 for t in (sitting.start, sitting.end)
        )
        last_day = settings.day_of(end)
        found.append((last_day, SITTING, int(end - start) // 60))
        found.append((last_day, LAST, int(end) // 60 - last_day * DAY_MINUTES))
        if (first_day := settings.day_of(start)) < last_day:  # it went on through the night
            found.append((first_day, LAST, settings.dawn + DAY_MINUTES - 1))
    return found


def _sessions(store: Store, settings: Settings) -> Counter[int]:
    """As the alert counts them, except that an import cannot tell a /clear from a fresh start."""
    started: dict[str, int] = {}
    prompted = set()
    for record in Lines(store.path(records.SESSIONS), SessionRecord):
        if record.turn_count:
            prompted.add(record.session_id)
        elif record.start and not record.end and record.source in ("startup", None):
            start = records.local(record.start, record.utc_offset_min)
            local_s = start.replace(tzinfo=records.EARLIEST.tzinfo).timestamp()
            started.setdefault(record.session_id, settings.day_of(local_s))
    return Counter(day for name, day in started.items() if name in prompted)
