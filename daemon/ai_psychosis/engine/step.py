"""Count one event: the state is changed in place, and what must be recorded is handed back."""

from msgspec import Struct

from ..evidence.facts import Edit
from ..signals import UNCHECKED_CLAIM
from . import alerts, claiming, nights, stints, telling, wording, words
from .baseline import BURST, LAST, SESSIONS, SITTING, Baseline
from .checks import NIGHTS_REMEMBERED
from .drift import Remarks
from .events import (
    DAY_S,
    EDIT,
    LOOK,
    End,
    Event,
    Prompt,
    PromptReading,
    Reply,
    ReplyReading,
    Start,
    ToolCall,
)
from .moment import Moment
from .settings import AMBIENT, VERIFY, Settings
from .state import Alert, Person, Session, Sitting, Turn
from .wording import Message

ABANDONED_AFTER_S = 12 * 3600
BURST_GAP_S = 30
REORDER_S = 60  # hooks that run in parallel arrive out of order; further back, the clock jumped
WAKE_UP_EARLY_S = 5
WAKE_UP_CLIPPED_AT = 1000  # the client reports no more of a scheduled prompt than this


class Outcome(Struct):
    """What one event brought about."""

    session: Session | None = None  # the live session after the event
    opened: bool = False
    closed: Session | None = None
    finished_sitting: Sitting | None = None
    alerts: list[Alert] = []
    message: Message = Message()
    has_counted_words: bool = False  # False for a wake-up, and for a reply to no one's prompt


def step(
    person: Person,
    session: Session | None,
    event: Event,
    settings: Settings,
    baseline: Baseline | None = None,
    remarks: Remarks | None = None,
) -> Outcome:
    """Count `event` in `person` and in its `session` (None if that is not open), and find alerts.

    They, `baseline` and `remarks` are changed in place. Go on with `Outcome.session`, which may be
    a new one, or None.
    """
    outcome, baseline, remarks = Outcome(), baseline or Baseline(), remarks or Remarks()
    if isinstance(event, PromptReading | ReplyReading):
        # If the session has ended meanwhile, the signals get a record of their own under its id.
        counted_in, outcome.session = session or _open(event), session
        _count(Moment(event, counted_in, person, settings, baseline, remarks), outcome)
        has_signals = counted_in.signals or counted_in.domains or counted_in.user_info
        outcome.closed = counted_in if has_signals and not session else None
        return outcome
    restarts = isinstance(event, Start) and event.source != "compact"
    if session and (restarts or is_abandoned(session, event.at)):
        outcome.closed, session = close(person, session), None
    if isinstance(event, End):
        if session:
            _advance(session, event, settings)
            outcome.closed = close(person, session)
        return outcome
    if session is None:
        session, outcome.opened = _open(event), True
    outcome.session = session
    _advance(session, event, settings)
    _count(Moment(event, session, person, settings, baseline, remarks), outcome)
    return outcome


def _count(now: Moment, outcome: Outcome) -> None:
    event, session = now.event, now.session
    before = session.totals()
    if isinstance(event, ToolCall):
        _count_tool_call(session, event)
    if session.attended and event.attended:
        _attend(now, outcome)
    session.host, session.model = event.client.name, event.model or session.model
    model = session.model if isinstance(event, Reply | ReplyReading) else ""
    for name, total in session.totals().items():
        if added := total - before.get(name, 0):
            session.on(event.local_day).add(name, added, model)


def _attend(now: Moment, outcome: Outcome) -> None:
    """All that follows from an event only when a person is there."""
    event, session, person, settings = now.event, now.session, now.person, now.settings
    person.turn_to(event.local_day)
    if person.snoozed_until > event.at and not person.is_snoozed(event.at):
        person.snoozed_until = 0.0

    if not isinstance(event, PromptReading):
        claiming.take_in(session, event)
    if isinstance(event, Reply):
        _end_turn(now, event, outcome)
    elif isinstance(event, ReplyReading):
        words.count_reply_reading(session, event)
    elif isinstance(event, PromptReading):
        words.count_prompt(now, event)
        outcome.alerts = alerts.due(now)
        telling.owe(session, [alert for alert in outcome.alerts if alert.id not in event.given])
    elif isinstance(event, Prompt):
        if not _take_wake_up(session, event):
            outcome.finished_sitting = _extend_sitting(person, event, settings)
            _count_prompt(now, event)
            _count_day(now)
            outcome.has_counted_words, outcome.alerts = True, alerts.due(now)
            outcome.message = telling.with_alerts(outcome.alerts, now)
            session.last_reply_signals = ()
    elif isinstance(event, Start) and event.source == "compact":
        outcome.message = telling.with_alerts(alerts.still_holding(now), now)
    elif not isinstance(event, Start) or event.source == "startup":
        outcome.alerts = alerts.due(now)
        outcome.message = telling.with_alerts(outcome.alerts, now)


def _end_turn(now: Moment, reply: Reply, outcome: Outcome) -> None:
    session, settings = now.session, now.settings
    outcome.has_counted_words = session.turn is not None
    signals = words.count_reply(session, reply)
    outcome.message = telling.at_stop(signals, now)
    verifies = settings.claims == VERIFY and reply.client.takes_note_at_stop
    may_verify = verifies and not (reply.is_continued or session.has_verified)
    if UNCHECKED_CLAIM in signals and may_verify and settings.gives(UNCHECKED_CLAIM):
        session.has_verified, outcome.alerts = True, [Alert(UNCHECKED_CLAIM, AMBIENT, 1)]
        outcome.message = wording.sent_back(outcome.message, now)
        signals = tuple(name for name in signals if name != UNCHECKED_CLAIM)  # it has been told
    session.last_reply_signals = tuple(dict.fromkeys(session.last_reply_signals + signals))


def is_abandoned(session: Session, now: float) -> bool:
    """Whether it has been silent for so long that its end must have gone unreported."""
    return now - session.last >= ABANDONED_AFTER_S


def close(person: Person, session: Session) -> Session:
    """End a session at its last event."""
    if session.prompts:
        person.isolated_sessions = person.isolated_sessions + 1 if session.isolated else 0
    return session


def _open(event: Event) -> Session:
    is_startup = isinstance(event, Start) and event.source == "startup"
    return Session(
        session_id=event.session_id,
        start=event.at,
        last=event.at,
        utc_offset_s=event.utc_offset_s,
        attended=event.attended,
        startup_day=event.local_day if is_startup else None,
    )


def _advance(session: Session, event: Event, settings: Settings) -> None:
    gap = event.at - session.last
    if 0 < gap <= settings.break_s:
        session.active_s += gap
        since_midnight = min(gap, (event.at + event.utc_offset_s) % DAY_S)
        session.on(event.local_day).active_s += since_midnight
        if gap > since_midnight:
            session.on(event.local_day - 1).active_s += gap - since_midnight
    if not -REORDER_S < gap < 0:
        session.last = event.at


def _count_tool_call(session: Session, call: ToolCall) -> None:
    session.tool_calls += 1
    session.edits += call.kind == EDIT
    if session.turn:
        session.turn.is_blind &= call.kind != LOOK
        session.turn.has_edited |= any(isinstance(fact, Edit) for fact in call.facts)
        session.turn.ran_tool |= not call.by_subagent


def _take_wake_up(session: Session, prompt: Prompt) -> bool:
    length = min(prompt.length, WAKE_UP_CLIPPED_AT)
    for wake_up in session.wake_ups:
        is_due = prompt.at >= wake_up.due - WAKE_UP_EARLY_S
        if is_due and length == min(wake_up.length, WAKE_UP_CLIPPED_AT):
            session.wake_ups = tuple(other for other in session.wake_ups if other is not wake_up)
            return True
    return False


def _extend_sitting(person: Person, prompt: Prompt, settings: Settings) -> Sitting | None:
    """Add the prompt to the sitting. Returns the sitting that a break has ended, if any."""
    finished = None
    sitting = person.sitting_at(prompt.at, settings.break_s)
    if sitting is None:
        finished = person.sitting
        sitting = person.sitting = Sitting(prompt.at, prompt.at, prompt.utc_offset_s)
    if name := prompt.client.name:
        sitting.hosts[name] = round(sitting.hosts.get(name, 0) + max(0, prompt.at - sitting.last))
    sitting.last, sitting.last_utc_offset_s = max(sitting.last, prompt.at), prompt.utc_offset_s
    sitting.prompts += 1
    return finished


def _count_prompt(now: Moment, prompt: Prompt) -> None:
    session, person = now.session, now.person
    if session.prompts == 0 and session.startup_day == prompt.local_day:
        person.sessions_today += 1
    if now.night is not None and now.night not in person.prompt_nights:
        person.prompt_nights = [*person.prompt_nights[-NIGHTS_REMEMBERED:], now.night]
    previous = session.last_prompt_at
    is_quick = previous is not None and abs(prompt.at - previous) < BURST_GAP_S
    session.burst = session.burst + 1 if is_quick else 1
    session.last_prompt_at = prompt.at
    session.prompts += 1
    # Typed in mid-turn, or after an interruption, a prompt carries on what was under way.
    session.turn = Turn(
        prompt.transcript_bytes,
        prompt.in_plan_mode,
        may_dispute=bool(session.replies and not (session.turn or session.last_reply_asked)),
        is_blind=not session.turn or session.turn.is_blind,
    )
    if prompt.is_read:
        words.count_prompt(now, prompt)


def _count_day(now: Moment) -> None:
    today, session, sitting = now.today, now.session, now.person.sitting
    is_fresh = session.prompts == 1 and session.startup_day is not None
    today.reach(SESSIONS, today.figures.get(SESSIONS, 0) + is_fresh)
    today.reach(SITTING, sitting.minutes if sitting else 0)
    today.reach(LAST, now.minute)
    today.reach(BURST, session.burst)
    minute = int(now.event.at + now.event.utc_offset_s) // 60
    stints.add(now.baseline.stints, minute, minute, now.settings)
    now.baseline.measure_nights(now.settings)
    nights.mark(now.baseline, now.day, now.settings)
