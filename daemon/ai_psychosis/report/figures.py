"""The shape of a report. Encoded as it stands, a `Summary` is the JSON view."""

from datetime import date, datetime

from msgspec import Struct

from .presence import Stretch


class Rate(Struct):
    total: int
    per_session: float | None


class Figures(Struct):
    """What the trend compares."""

    sessions: int
    avg_duration_min: float | None
    flags: int
    time_present_min: float = 0
    late_nights: int = 0
    longest_sitting_min: float = 0
    reply_signals_per_100: dict[str, float] = {}
    days: int = 0  # how many the period has
    days_recorded: int = 0  # how many of them lie after the first record
    same_detectors: bool = True  # as in the current period


class Day(Struct):
    """Every field but the date adds up to the period's figure."""

    date: date
    sessions: int = 0
    duration_min: float = 0
    present_min: float = 0
    flags: int = 0
    replies: int = 0
    praise_openers: int = 0
    reversals: int = 0
    prompts: int = 0
    tool_calls: int = 0
    late_nights: int = 0
    replies_read_whole: int = 0  # those in which the next two were looked for
    flattery: int = 0
    unchecked_claims: int = 0


class Summary(Struct, kw_only=True, omit_defaults=True):
    # The keys of the original's reader. But for the flags, they count end records.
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
    longest_sitting_start: datetime | None
    late_nights: int
    last_recorded_day: date | None  # in any period
    pattern_flags: dict[str, Rate]
    pushback: Rate
    sessions_with_pushback: int
    replies: int
    reply_signals: dict[str, int]
    claims: dict[str, int]  # replies by verdict: backed, contradicted, unchecked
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
    discreet: bool = False  # personal topics and flags are left out, so they read as empty or 0
    contemplative_reference: str | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.sessions or self.headless_runs or self.sittings or self.tool_events)
