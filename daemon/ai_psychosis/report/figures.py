"""The shape of a report. Encoded as it stands, a `Summary` is the JSON view.

A figure that is not known is None, never 0.
"""

from datetime import date, datetime

from msgspec import Struct

from ..engine.events import Client
from ..host.events import CLIENTS
from .nights import NightRun
from .presence import Stretch


class Rate(Struct):
    total: int
    per_session: float | None


class Figures(Struct):
    """What the trend compares."""

    sessions: int
    avg_duration_min: float | None
    flags: int
    time_present_min: float | None = 0  # None unless all of it is known
    late_nights: int | None = 0
    longest_sitting_min: float | None = 0
    reply_signals_per_100: dict[str, float] = {}
    days: int = 0  # how many the period has
    days_recorded: int = 0  # how many of them lie after the first record
    same_detectors: bool = True  # as in the current period
    same_clock: bool = True  # likewise: durations are active time in both, or wall-clock in both
    sessions_untimed: int = 0  # the original plugin's, with no sittings


class OfModel(Struct):
    """The candour of one of the assistant's models."""

    replies: int
    reply_signals_per_100: dict[str, float]


class OfHost(Struct):
    """The time and the candour in one client. The clients add up to the period's figures."""

    sessions: int
    time_present_min: float | None
    duration_min: float
    prompts: int | None
    replies: int | None
    reply_signals_per_100: dict[str, float]


class Day(Struct):
    """Every field but the date adds up to the period's figure."""

    date: date
    sessions: int = 0
    duration_min: float = 0
    present_min: float | None = 0
    flags: int = 0
    replies: int | None = 0
    praise_openers: int | None = 0
    reversals: int | None = 0
    prompts: int | None = 0
    tool_calls: int | None = 0
    late_nights: int | None = 0
    replies_read_whole: int = 0  # those in which the next two were looked for
    flattery: int | None = 0
    unchecked_claims: int | None = 0
    sessions_untimed: int = 0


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
    prompts: int | None
    tool_calls: int | None
    edit_ratio: float | None
    late_night_sessions: int
    sittings: int
    time_present_min: float | None  # as far as it is known
    longest_sitting_min: float | None
    longest_sitting_start: datetime | None
    late_nights: int | None  # None under `night: off`
    last_recorded_day: date | None  # in any period
    pattern_flags: dict[str, Rate]
    pushback: Rate
    sessions_with_pushback: int
    replies: int | None
    reply_signals: dict[str, int | None]
    claims: dict[str, int | None]  # replies by verdict: backed, contradicted, unchecked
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
    night: str  # as it is set now, such as "23:00-05:00"
    break_min: float
    night_runs: list[NightRun]
    by_model: dict[str, OfModel]  # of the replies whose model the client named
    by_host: dict[str, OfHost]
    marked_wrong: dict[str, int]  # alerts, by id
    sessions_prompts_only: int  # imported from history.jsonl, with no tool calls or replies
    discreet: bool = False  # personal topics and flags are left out, so they read as empty or 0
    contemplative_reference: str | None = None

    @property
    def client(self) -> Client:
        """Whose assistant the report may name: no one's, unless only one client was used."""
        return (
            CLIENTS.get(next(iter(self.by_host)), Client()) if len(self.by_host) == 1 else Client()
        )

    @property
    def is_empty(self) -> bool:
        return not (self.sessions or self.headless_runs or self.sittings or self.tool_events)
