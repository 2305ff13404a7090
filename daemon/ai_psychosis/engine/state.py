"""What is remembered between events. It is stored, so a new field needs a default."""

from msgspec import UNSET, Struct, UnsetType, field

from ..evidence.ledger import Entry, Ledger
from ..evidence.weighing import Finding
from ..signals import HIGH_STAKES
from .drift import Remarks
from .events import DAY_S, WakeUp

MAX_SNOOZE_S = 30 * DAY_S


class Cooldown(Struct):
    """When an alert, or a family of them, last went out."""

    any_at: float | None = None
    explicit_at: float | None = None


class Alert(Struct, frozen=True, omit_defaults=True):
    """An alert that goes out."""

    id: str
    level: str
    count: float = 0
    is_late: bool = False  # it was found after its prompt's hook had answered
    is_seen: bool = False  # a Stop has shown its line, and the assistant is yet to be told


class Turn(Struct):
    """A prompt, and what the assistant has done in answer to it."""

    transcript_bytes: int = 0
    in_plan_mode: bool = False
    after_bare_pushback: bool = False
    ran_tool: bool = False  # the assistant itself did, so its first words are not its last message
    may_dispute: bool = False  # the prompt follows a reply that asked nothing
    is_blind: bool = False  # nothing has been read or run
    has_edited: bool = False
    ended_at: float | None = None
    counted: tuple[str, ...] = ()  # the signals that its reply had when it ended


class Gap(Struct, frozen=True):
    """The last claim that did not hold, and the ledger as it stood."""

    finding: Finding
    changes: int
    entries: list[Entry]


class DayOfSession(Struct, omit_defaults=True):
    """What a session had on one local day: totals, and never the time of a prompt."""

    counts: dict[str, int] = {}  # by the names of `Session.totals`
    active_s: float = 0.0
    domains: list[str] = []
    models: dict[str, dict[str, int]] = {}  # the counts that came with each model's replies

    def add(self, name: str, count: int, model: str) -> None:
        for counts in [self.counts, self.models.setdefault(model, {})] if model else [self.counts]:
            counts[name] = counts.get(name, 0) + count


class Session(Struct, kw_only=True):
    """One open session's counts and cooldowns."""

    session_id: str
    start: float
    last: float
    utc_offset_s: int = 0
    attended: bool = True
    host: str = ""  # the client's name; releases before 3.2 kept none
    startup_day: int | None = None  # set only if opened by `startup`
    active_s: float = 0.0
    prompts: int = 0
    tool_calls: int = 0
    edits: int = 0
    replies: int = 0
    signals: dict[str, int] = {}
    domains: list[str] = []
    user_info: str | None = None
    last_prompt_at: float | None = None
    burst: int = 0  # quick prompts in a row
    turn: Turn | None = None  # the one under way
    last_turn: Turn | None = None  # kept for a late reading of its reply
    last_reply_signals: tuple[str, ...] = ()  # until the next prompt has been answered for
    last_reply_asked: bool = False
    ledger: Ledger = field(default_factory=Ledger)
    facts_at: float | None = None  # when the ledger last took any in
    gap: Gap | None = None
    is_in_turn: bool = False  # whoever began it
    has_verified: bool = False  # the assistant has been sent back in this turn
    owed: list[Alert] = []  # late ones, which the next hook delivers
    unshown_signals: tuple[str, ...] = ()  # those of the last reply that were found late
    wake_ups: tuple[WakeUp, ...] = ()
    cooldowns: dict[str, Cooldown] = {}
    remarks: Remarks = field(default_factory=Remarks)  # its own part of the evidence for drift
    drift: dict[str, float] = {}  # as release 3.0 kept that; the next prompt moves it over
    # An older release drops this, so it may lack some of the totals.
    days: dict[int, DayOfSession] = {}
    read_by_model: bool = False
    model: str = ""  # the assistant's, as the client last named it
    last_reply_signal: str | UnsetType | None = UNSET  # as release 2.0 wrote it; only read

    def __post_init__(self) -> None:
        if self.last_reply_signal:
            self.last_reply_signals = (self.last_reply_signal,)
        self.last_reply_signal = UNSET

    def totals(self) -> dict[str, int]:
        """Everything that is counted, by name."""
        events = {"prompts": self.prompts, "replies": self.replies}
        return self.signals | events | {"tool_calls": self.tool_calls, "edits": self.edits}

    def turn_ending_at(self, at: float) -> Turn | None:
        """The turn that a Stop at this time ends, or has ended if that is counted already."""
        return self.last_turn if self.last_turn and self.last_turn.ended_at == at else self.turn

    def on(self, day: int) -> DayOfSession:
        """Its totals on that local day, which is added if it is new."""
        return self.days.setdefault(day, DayOfSession())

    def count(self, signal: str) -> int:
        return self.signals.get(signal, 0)

    @property
    def high_stakes(self) -> bool:
        return not HIGH_STAKES.isdisjoint(self.domains)

    @property
    def isolated(self) -> bool:
        return self.user_info == "no" and self.high_stakes

    @property
    def edit_percent(self) -> float:
        return 100 * self.edits / self.tool_calls if self.tool_calls else 0


class Sitting(Struct):
    """A run of prompts, across all sessions, with no break."""

    start: float
    last: float
    utc_offset_s: int = 0
    prompts: int = 0
    last_utc_offset_s: int | None = None
    hosts: dict[str, int] = {}  # seconds by client: each gap counts for the prompt that ends it

    @property
    def minutes(self) -> float:
        return (self.last - self.start) / 60


class Person(Struct, kw_only=True):
    """What spans sessions."""

    sitting: Sitting | None = None
    day: int = 0
    sessions_today: int = 0
    sessions_on_other_days: dict[int, int] = {}  # sessions in two time zones differ on the date
    prompt_nights: list[int] = []
    isolated_sessions: int = 0  # finished ones in a row, since the last alert about them
    pace: Cooldown = field(default_factory=Cooldown)
    fatigue_at: float | None = None
    occasions: dict[str, str] = {}  # where each pace alert last went out; see `Finding`
    snoozed_until: float = 0.0

    def is_snoozed(self, now: float) -> bool:
        """A snooze that ends too far ahead was set by a clock that was wrong."""
        return 0 < self.snoozed_until - now <= MAX_SNOOZE_S + 60

    def turn_to(self, day: int) -> None:
        """Make `day` the one that `sessions_today` counts."""
        if day != self.day:
            counts = self.sessions_on_other_days | {self.day: self.sessions_today}
            self.day, self.sessions_today = day, counts.pop(day, 0)
            self.sessions_on_other_days = {
                d: n for d, n in counts.items() if n and abs(d - day) < 3
            }

    def sitting_at(self, now: float, break_s: float) -> Sitting | None:
        """The sitting that a prompt at `now` would continue. The clock may have jumped back."""
        sitting = self.sitting
        return sitting if sitting and abs(now - sitting.last) <= break_s else None
