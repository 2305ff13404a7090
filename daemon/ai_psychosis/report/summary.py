"""Work out every number of a report, once."""

import os
from collections import Counter
from datetime import date, datetime

from msgspec import structs

from ..config import Config
from ..engine.alerts import ALERTS, thresholds_of
from ..engine.checks import CountOf
from ..engine.settings import AMBIENT, Settings
from ..engine.wording import span
from ..signals import (
    CLAIM_COUNTS,
    FLATTERY,
    PATTERN_FLAGS,
    PRAISE_OPENER,
    PUSHBACK,
    REINFORCES,
    REPLY_SIGNALS,
    REVERSAL,
    SIGNALS,
    UNCHECKED_CLAIM,
)
from ..store import records
from ..store.history import Lines
from ..store.live import Store
from ..store.records import (
    EARLIEST,
    FLAGS,
    LATEST,
    AlertRecord,
    SessionRecord,
    SittingRecord,
    local,
)
from . import tools
from .figures import Day, Figures, Rate, Summary
from .period import PERIODS, Period
from .presence import Presence, late_nights, merged_sittings
from .sessions import READ_WHOLE, Sessions, Totals, parts_of

__all__ = ["PERIODS", "Day", "Summary", "compute"]

TOP_TOOLS = 10
CONTEMPLATIVE_REFERENCE = (
    "Long hours, tiredness and the wish to be sure are ordinary parts of absorbing work, and no "
    "one's fault. Some people find that a few quiet minutes a day change how they meet them. The "
    "author of the original plugin points to Sadhguru's Miracle of Mind "
    "(https://isha.sadhguru.org/global/en/miracle-of-mind). We pass that pointer on without "
    "endorsing it; any practice that suits you, or none, is as good a choice."
)


class _History:
    """The files, and all that is read from them for both a period and the one before."""

    def __init__(self, store: Store, period: Period, now: datetime, settings: Settings) -> None:
        self.sessions = Lines(store.path(records.SESSIONS), SessionRecord)
        self.calls = Lines(store.path(records.EVENTS), tools.Call)
        self.sittings = Lines(store.path(records.SITTINGS), SittingRecord)
        self.alerts = Lines(store.path(records.ALERTS), AlertRecord)
        self.all = (self.sessions, self.calls, self.sittings, self.alerts)
        self.of = {each: Sessions(each) for each in (period, period.previous()) if each}
        self._days: set[date] = set()
        self._spans: list[tuple[datetime, datetime]] = []

        # The live state first: a session that ends meanwhile is then known by its end record.
        open_ones = {
            (r.session_id, r.start): r for r in map(records.end_record, store.live_sessions())
        }
        ongoing = store.peek().person.sitting
        with_counts = {name for name, _ in open_ones}
        for record in self.sessions:
            if self._add(record, is_open=False) and record.end:
                with_counts.add(record.session_id)
                open_ones.pop((record.session_id, record.start), None)
        for record in open_ones.values():
            self._add(record, is_open=True)
        for sessions in self.of.values():
            sessions.settle(with_counts)

        sittings = [each for each in self.sittings if EARLIEST < each.start < LATEST]
        sittings += [records.sitting_record(ongoing)] if ongoing else []
        self.merged = merged_sittings(sittings, now, settings.break_s)
        self._spans += [(local(each.start, each.utc_offset_min), each.end) for each in self.merged]
        self._late_nights = late_nights(self._spans, settings.night)
        self._days.update(start.date() for start, _ in self._spans)
        self.recorded = [day for day in sorted(self._days) if day in Period(None, period.last)]

    def late_nights_in(self, period: Period) -> dict[date, int]:
        return {day: count for day, count in self._late_nights.items() if day in period}

    def _add(self, record: SessionRecord, is_open: bool) -> bool:
        if record.note == "no_state_file":
            return False
        if not (record.start and EARLIEST < record.start < LATEST):
            self.sessions.skipped += 1
            return False
        start = local(record.start, record.utc_offset_min)
        parts = parts_of(record, start.date()) if record.end else {}
        self._days.update([start.date(), *parts])
        if record.format is None and record.is_late_night:  # the original keeps no sittings
            self._spans.append((start, start))
        for sessions in self.of.values():
            if record.end:
                sessions.add_end(record, start.date(), parts, is_open)
            else:
                sessions.add_start(record, start.date())
        return True


def compute(
    store: Store,
    period_name: str,
    now: float,
    utc_offset_s: int,
    config: Config,
    discreet: bool = False,
) -> Summary:
    """Read the history once, and work out the report on one of `PERIODS`, ending at `now`."""
    period = Period.ending(local(records.utc(now), utc_offset_s // 60).date(), period_name)
    history = _History(store, period, records.utc(now), config.settings)
    sessions, presence = history.of[period], Presence(history.merged, period)
    tool_counts = tools.count(history.calls, period)
    alerts = _alerts(history.alerts, period)
    discreet = discreet or config.settings.discreet
    if discreet:
        alerts = {
            name: n for name, n in alerts.items() if name in ALERTS and not ALERTS[name].personal
        }
        for each in history.of.values():
            _drop_personal(each)

    counts, counted = sessions.total.counts, sessions.counted.values()
    days = _days(sessions, presence, history, period)
    current = _figures(history, period, presence, sessions)
    heat = presence.by_hour if presence.lengths_min else sessions.starts_by_hour
    heat_scale = 60 if presence.lengths_min else 1
    flags = () if discreet else PATTERN_FLAGS
    return Summary(
        total_end_records=sessions.schemas.total(),
        flags_total={flag: counts[flag] for flag in FLAGS if flag in (*flags, PUSHBACK)},
        pushback_total=counts[PUSHBACK],
        relationship_domain_count=sessions.domain_kinds["relationship"],
        null_domain_count=sessions.domain_kinds["null"],
        other_domain_count=sessions.domain_kinds["other"],
        schema_version={f"{v}_records": sessions.schemas[v] for v in ("v1_0", "v1_1", "v1_2")},
        period=period_name,
        first_day=period.first or (days[0].date if days else None),
        last_day=period.last,
        sources=[os.path.basename(each.path) for each in history.all if os.path.exists(each.path)],
        skipped_lines=sum(each.skipped for each in history.all),
        sessions=current.sessions,
        sessions_completed=len(sessions.ended),
        sessions_incomplete=current.sessions - len(sessions.ended),
        headless_runs=len(sessions.headless),
        avg_duration_min=current.avg_duration_min,
        prompts=counts["prompts"],
        tool_calls=counts["tool_calls"],
        edit_ratio=min(1, counts["edits"] / counts["tool_calls"]) if counts["tool_calls"] else None,
        late_night_sessions=len(sessions.late_night),
        sittings=len(presence.lengths_min),
        time_present_min=current.time_present_min,
        longest_sitting_min=presence.longest_min,
        longest_sitting_start=presence.longest_start,
        late_nights=current.late_nights,
        last_recorded_day=max(history.recorded, default=None),
        pattern_flags={f: Rate(counts[f], sessions.per_session(counts[f])) for f in flags},
        pushback=Rate(counts[PUSHBACK], sessions.per_session(counts[PUSHBACK])),
        sessions_with_pushback=sum(bool(each.counts[PUSHBACK]) for each in counted),
        replies=counts["replies"],
        reply_signals={name: counts[name] for name in REPLY_SIGNALS},
        claims={verdict: counts[name] for verdict, name in CLAIM_COUNTS.items()},
        reply_signals_per_100=current.reply_signals_per_100,
        domains=_ranked(Counter(domain for each in counted for domain in each.domains)),
        unclassified_sessions=sum(not each.domains for each in counted),
        tools=_ranked(tool_counts, TOP_TOOLS) if os.path.exists(history.calls.path) else None,
        tool_events=tool_counts.total(),
        days=days,
        alerts=alerts,
        current=current,
        previous=_previous(history, period),
        observations=_observations(sessions, presence, alerts, config.settings),
        heat_unit="minutes" if presence.lengths_min else "starts",
        heat=[[round(heat[day, hour] / heat_scale, 1) for hour in range(24)] for day in range(7)],
        stretches=presence.stretches,
        discreet=discreet,
        contemplative_reference=_reference(sessions.total, alerts) if config.layer4 else None,
    )


def _drop_personal(sessions: Sessions) -> None:
    """At the source, so that no figure or view can be made from them."""
    sessions.domain_kinds.clear()
    for totals in (sessions.total, *sessions.counted.values(), *sessions.by_day.values()):
        totals.domains.clear()
        for name in (*PATTERN_FLAGS, REINFORCES):
            totals.counts.pop(name, None)


def _figures(history: _History, period: Period, presence: Presence, sessions: Sessions) -> Figures:
    since = min(history.recorded, default=period.last)
    first = period.first or since
    return Figures(
        sessions=len(sessions.first_day),
        avg_duration_min=sessions.average_minutes,
        flags=sessions.total.pattern_flags,
        time_present_min=presence.minutes,
        late_nights=sum(history.late_nights_in(period).values()),
        longest_sitting_min=presence.longest_min,
        reply_signals_per_100=sessions.total.per_100_replies(),
        days=max(1, (period.last - first).days + 1),
        days_recorded=max(1, (period.last - max(first, since)).days + 1),
    )


def _previous(history: _History, period: Period) -> Figures | None:
    if not (earlier := period.previous()):
        return None
    sessions, presence = history.of[earlier], Presence(history.merged, earlier)
    if not (sessions.first_day or presence.lengths_min):
        return None
    is_alike = sessions.has_same_detectors(history.of[period])
    return structs.replace(_figures(history, earlier, presence, sessions), same_detectors=is_alike)


def _days(sessions: Sessions, presence: Presence, history: _History, period: Period) -> list[Day]:
    nights = history.late_nights_in(period)
    counted = {
        day: totals for day, totals in sessions.by_day.items() if totals.counts or totals.minutes
    }
    dates = {*counted, *nights, *sessions.first_day.values(), *(s.date for s in presence.stretches)}
    days = {each: Day(each, late_nights=nights.get(each, 0)) for each in sorted(dates)}
    for first in sessions.first_day.values():
        days[first].sessions += 1
    for stretch in presence.stretches:
        day = days[stretch.date]
        day.present_min = round(day.present_min + stretch.to_min - stretch.from_min, 2)
    for each, totals in counted.items():
        day, counts = days[each], totals.counts
        day.duration_min, day.flags = round(totals.minutes, 2), totals.pattern_flags
        day.prompts, day.tool_calls = counts["prompts"], counts["tool_calls"]
        day.replies, day.replies_read_whole = counts["replies"], counts[READ_WHOLE]
        day.praise_openers, day.reversals = counts[PRAISE_OPENER], counts[REVERSAL]
        day.flattery, day.unchecked_claims = counts[FLATTERY], counts[UNCHECKED_CLAIM]
    return list(days.values())


def _alerts(lines: Lines[AlertRecord], period: Period) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str]] = {}
    for alert in lines:
        if local(alert.ts, alert.utc_offset_min).date() in period:
            counts.setdefault(alert.id, Counter())[alert.level] += 1
    ranked = _ranked(Counter({name: levels.total() for name, levels in counts.items()}))
    return {name: dict(counts[name]) for name in ranked}


def _ranked(counts: Counter[str], top: int | None = None) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:top])


def _observations(
    sessions: Sessions, presence: Presence, alerts: dict[str, dict[str, int]], settings: Settings
) -> list[str]:
    def threshold(name: str) -> float:
        return thresholds_of(name, settings).get(AMBIENT, 1)

    counted, long = list(sessions.counted.values()), threshold("duration")
    kind = "Sittings" if presence.lengths_min else "Sessions"
    lengths = presence.lengths_min or [each.minutes for each in counted]
    shares = [
        ("Sessions begun at night", len(sessions.late_night), len(sessions.first_day)),
        (f"{kind} over {span(long)}", sum(length > long for length in lengths), len(lengths)),
    ]
    alert_of = {row.check.flag: n for n, row in ALERTS.items() if isinstance(row.check, CountOf)}
    for flag in filter(alert_of.__contains__, PATTERN_FLAGS):
        needed = threshold(alert_of[flag])
        reached = sum(each.counts[flag] >= needed for each in counted)
        label = f"Sessions with {SIGNALS[flag].label.lower()} in {needed:g} or more prompts"
        shares.append((label, reached, len(counted)))
    facts = [f"{label}: {count:,} of {among:,}" for label, count, among in shares if count]
    if alerts:
        facts.append(f"Alerts given: {sum(sum(levels.values()) for levels in alerts.values()):,}")
    return facts


def _reference(total: Totals, alerts: dict[str, dict[str, int]]) -> str | None:
    counts = total.counts
    flags = sum(counts[flag] for flag in ("dependency", "escalation", "fatigue", "validation"))
    # A spiritual pointer is the wrong thing to hand someone who speaks of a special mission.
    # That alert may be disabled, and imported sessions have none, so the flags decide as well.
    is_unwise = "grandiosity" in alerts or counts["grandiosity"] >= 2
    is_due = (flags >= 5 or counts["fatigue"] >= 2) and not is_unwise
    return CONTEMPLATIVE_REFERENCE if is_due else None
