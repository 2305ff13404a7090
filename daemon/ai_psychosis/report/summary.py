"""Every number of a report. Encoded as it stands, this is the JSON view."""

import os
from collections import Counter
from datetime import date

from msgspec import Struct

from ..config import Config
from ..engine.alerts import ALERTS, thresholds_of
from ..engine.checks import CountOf
from ..engine.settings import AMBIENT, Settings
from ..signals import PATTERN_FLAGS, PRAISE_OPENER, REPLY_SIGNALS, REVERSAL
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
    ToolRecord,
    local,
)
from . import tools
from .period import PERIODS, Period
from .presence import Presence, Stretch
from .sessions import Sessions, Totals

__all__ = ["PERIODS", "Day", "Summary", "compute"]

TOP_TOOLS = 10
CONTEMPLATIVE_REFERENCE = (
    "Long hours, tiredness and the wish to be sure are ordinary parts of absorbing work, and no "
    "one's fault. Some people find that a few quiet minutes a day change how they meet them. The "
    "author of the original plugin points to Sadhguru's Miracle of Mind "
    "(https://isha.sadhguru.org/global/en/miracle-of-mind). We pass that pointer on without "
    "endorsing it; any practice that suits you, or none, is as good a choice."
)


class Rate(Struct):
    total: int
    per_session: float | None


class Figures(Struct):
    """What the trend compares."""

    sessions: int
    avg_duration_min: float | None
    flags: int


class Day(Struct):
    date: date
    sessions: int = 0
    duration_min: float = 0
    present_min: float = 0
    flags: int = 0
    replies: int = 0
    praise_openers: int = 0
    reversals: int = 0


class Summary(Struct, kw_only=True, omit_defaults=True):
    # The keys of the original's reader. They count end records, not sessions.
    total_end_records: int
    flags_total: dict[str, int]
    pushback_total: int
    relationship_domain_count: int
    null_domain_count: int
    other_domain_count: int
    schema_version: dict[str, int]

    period: str
    first_day: date | None
    last_day: date
    sources: list[str]
    skipped_lines: int
    sessions: int
    sessions_completed: int
    sessions_incomplete: int
    headless_runs: int
    avg_duration_min: float | None
    prompts: int
    tool_calls: int
    edit_ratio: float | None
    late_night_sessions: int
    sittings: int
    time_present_min: float
    longest_sitting_min: float
    pattern_flags: dict[str, Rate]
    pushback: Rate
    sessions_with_pushback: int
    replies: int
    reply_signals: dict[str, int]
    reply_signals_per_100: dict[str, float]
    domains: dict[str, int]
    unclassified_sessions: int
    tools: dict[str, int] | None  # the most used; None without events.jsonl
    tool_events: int
    days: list[Day]
    alerts: dict[str, dict[str, int]]  # by id, then level
    current: Figures
    previous: Figures | None
    observations: list[str]
    heat_unit: str  # "minutes" present, or "starts" where no sitting is recorded
    heat: list[list[float]]  # by weekday from Monday, then hour
    stretches: list[Stretch]
    contemplative_reference: str | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.sessions or self.headless_runs or self.sittings or self.tool_events)


class _History:
    def __init__(self, store: Store) -> None:
        self.sessions = Lines(store.path(records.SESSIONS), SessionRecord)
        self.calls = Lines(store.path(records.EVENTS), ToolRecord)
        self.sittings = Lines(store.path(records.SITTINGS), SittingRecord)
        self.alerts = Lines(store.path(records.ALERTS), AlertRecord)
        self.all = (self.sessions, self.calls, self.sittings, self.alerts)


def compute(
    store: Store, period_name: str, now: float, utc_offset_s: int, config: Config
) -> Summary:
    """Read the history once, and work out the report on one of `PERIODS`, ending at `now`."""
    period = Period.ending(local(records.utc(now), utc_offset_s // 60).date(), period_name)
    history = _History(store)
    sessions, before = _sessions(history.sessions, period)
    sittings = [each for each in history.sittings if EARLIEST < each.start < LATEST]
    if ongoing := store.peek().person.sitting:
        sittings.append(records.sitting_record(ongoing))
    presence = Presence(sittings, period, records.utc(now), config.settings.break_s)
    tool_counts = tools.count(history.calls, period)
    alerts = _alerts(history.alerts, period)

    counts, completed = sessions.total.counts, sessions.completed.values()
    days = _days(sessions, presence)
    heat = presence.by_hour if presence.lengths_min else sessions.starts_by_hour
    heat_scale = 60 if presence.lengths_min else 1
    replies = counts["replies"]
    has_tools = os.path.exists(history.calls.path)
    return Summary(
        total_end_records=sessions.schemas.total(),
        flags_total={flag: counts[flag] for flag in FLAGS},
        pushback_total=counts["pushback"],
        relationship_domain_count=sessions.domain_kinds["relationship"],
        null_domain_count=sessions.domain_kinds["null"],
        other_domain_count=sessions.domain_kinds["other"],
        schema_version={f"{v}_records": sessions.schemas[v] for v in ("v1_0", "v1_1", "v1_2")},
        period=period_name,
        first_day=period.first or (days[0].date if days else None),
        last_day=period.last,
        sources=[os.path.basename(each.path) for each in history.all if os.path.exists(each.path)],
        skipped_lines=sum(each.skipped for each in history.all),
        sessions=len(sessions.first_day),
        sessions_completed=len(completed),
        sessions_incomplete=len(sessions.first_day) - len(completed),
        headless_runs=len(sessions.headless),
        avg_duration_min=sessions.per_session(sessions.total.minutes),
        prompts=counts["prompts"],
        tool_calls=counts["tool_calls"],
        edit_ratio=counts["edits"] / counts["tool_calls"] if counts["tool_calls"] else None,
        late_night_sessions=len(sessions.late_night),
        sittings=len(presence.lengths_min),
        time_present_min=round(sum(presence.lengths_min), 2),
        longest_sitting_min=round(max(presence.lengths_min, default=0), 2),
        pattern_flags={f: Rate(counts[f], sessions.per_session(counts[f])) for f in PATTERN_FLAGS},
        pushback=Rate(counts["pushback"], sessions.per_session(counts["pushback"])),
        sessions_with_pushback=sum(bool(each.counts["pushback"]) for each in completed),
        replies=replies,
        reply_signals={name: counts[name] for name in REPLY_SIGNALS},
        reply_signals_per_100={
            name: round(100 * counts[name] / replies, 1) for name in REPLY_SIGNALS if replies
        },
        domains=_ranked(Counter(domain for each in completed for domain in each.domains)),
        unclassified_sessions=sum(not each.domains for each in completed),
        tools=_ranked(tool_counts, TOP_TOOLS) if has_tools else None,
        tool_events=tool_counts.total(),
        days=days,
        alerts=alerts,
        current=_figures(sessions),
        previous=_figures(before) if before.first_day else None,
        observations=_observations(sessions, presence, alerts, config.settings),
        heat_unit="minutes" if presence.lengths_min else "starts",
        heat=[[round(heat[day, hour] / heat_scale, 1) for hour in range(24)] for day in range(7)],
        stretches=presence.stretches,
        contemplative_reference=_reference(sessions.total, alerts) if config.layer4 else None,
    )


def _sessions(lines: Lines[SessionRecord], period: Period) -> tuple[Sessions, Sessions]:
    current, before, previous = Sessions(), Sessions(), period.previous()
    for record in lines:
        if record.note == "no_state_file":
            continue
        if not (record.start and EARLIEST < record.start < LATEST):
            lines.skipped += 1
            continue
        day = local(record.start, record.utc_offset_min).date()
        if day in period:
            current.add(record, day)
        elif previous and day in previous:
            before.add(record, day)
    return current, before


def _alerts(lines: Lines[AlertRecord], period: Period) -> dict[str, dict[str, int]]:
    counts: dict[str, Counter[str]] = {}
    for alert in lines:
        if local(alert.ts, alert.utc_offset_min).date() in period:
            counts.setdefault(alert.id, Counter())[alert.level] += 1
    ranked = _ranked(Counter({name: levels.total() for name, levels in counts.items()}))
    return {name: dict(counts[name]) for name in ranked}


def _ranked(counts: Counter[str], top: int | None = None) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:top])


def _figures(sessions: Sessions) -> Figures:
    total = sessions.total
    return Figures(
        len(sessions.first_day), sessions.per_session(total.minutes), total.pattern_flags
    )


def _days(sessions: Sessions, presence: Presence) -> list[Day]:
    dates = {*sessions.by_day, *sessions.first_day.values(), *(s.date for s in presence.stretches)}
    days = {each: Day(each) for each in sorted(dates)}
    for first in sessions.first_day.values():
        days[first].sessions += 1
    for stretch in presence.stretches:
        day = days[stretch.date]
        day.present_min = round(day.present_min + stretch.to_min - stretch.from_min, 2)
    for each, totals in sessions.by_day.items():
        day, counts = days[each], totals.counts
        day.duration_min, day.flags = round(totals.minutes, 2), totals.pattern_flags
        day.replies = counts["replies"]
        day.praise_openers, day.reversals = counts[PRAISE_OPENER], counts[REVERSAL]
    return list(days.values())


def _observations(
    sessions: Sessions, presence: Presence, alerts: dict[str, dict[str, int]], settings: Settings
) -> list[str]:
    def threshold(name: str) -> float:
        return thresholds_of(name, settings).get(AMBIENT, 1)

    completed, long = list(sessions.completed.values()), threshold("duration")
    kind = "Sittings" if presence.lengths_min else "Sessions"
    lengths = presence.lengths_min or [each.minutes for each in completed]
    shares = [
        ("Night starts", len(sessions.late_night), len(sessions.first_day)),
        (f"{kind} over {long:g} min", sum(length > long for length in lengths), len(lengths)),
    ]
    alert_of = {row.check.flag: n for n, row in ALERTS.items() if isinstance(row.check, CountOf)}
    for flag in filter(alert_of.__contains__, PATTERN_FLAGS):
        needed = threshold(alert_of[flag])
        reached = sum(each.counts[flag] >= needed for each in completed)
        label = f"Sessions with {needed:g} or more {flag} flags"
        shares.append((label, reached, len(completed)))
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
