"""Count one event: the state is changed in place, and what must be recorded is handed back."""

from msgspec import Struct

from . import alerts, wording
from .alerts import NIGHTS_REMEMBERED, Alert, Moment
from .events import End, Event, Prompt, Reply, Start, ToolCall
from .settings import Settings
from .state import Person, Session, Sitting, Turn

ABANDONED_AFTER_S = 12 * 3600
BURST_GAP_S = 30
REORDER_S = 60  # hooks that run in parallel arrive out of order; further back, the clock jumped
WAKE_UP_EARLY_S = 5
WAKE_UP_CLIPPED_AT = 1000  # the client reports no more of a scheduled prompt than this
EDIT_TOOLS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})
USER_INFO_RANK = (None, "no", "yes_digital", "yes_people")


class Outcome(Struct):
    session: Session | None = None  # the live session after the event
    opened: bool = False
    closed: Session | None = None
    finished_sitting: Sitting | None = None
    alerts: list[Alert] = []
    message: wording.Message = wording.Message()


def step(person: Person, session: Session | None, event: Event, settings: Settings) -> Outcome:
    outcome = Outcome()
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
    if isinstance(event, ToolCall):
        _count_tool_call(session, event)
    if not (session.attended and event.attended):
        return outcome
    if person.day != event.local_day:
        person.day, person.sessions_today = event.local_day, 0

    now = Moment(event, session, person, settings)
    if isinstance(event, Reply):
        _count_reply(session, event)
    elif isinstance(event, Prompt):
        if not _take_wake_up(session, event):
            outcome.finished_sitting = _extend_sitting(person, event, settings)
            _count_prompt(now, event)
            if not event.hold_alerts:
                _raise_alerts(now, outcome)
            session.last_reply_signal = None
    elif not isinstance(event, Start) or event.source == "startup":
        _raise_alerts(now, outcome)
    return outcome


def is_abandoned(session: Session, now: float) -> bool:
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
    if not -REORDER_S < gap < 0:
        session.last = event.at


def _raise_alerts(now: Moment, outcome: Outcome) -> None:
    outcome.alerts = alerts.due(now)
    if outcome.alerts:
        outcome.message = wording.compose(outcome.alerts, now)


def _count_tool_call(session: Session, call: ToolCall) -> None:
    session.tool_calls += 1
    session.edits += call.tool_name in EDIT_TOOLS
    if session.turn and not call.by_subagent:
        session.turn.ran_tool = True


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
    sitting.last = max(sitting.last, prompt.at)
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
    for flag in prompt.flags:
        _count_signal(session, flag)
    session.domains = sorted({*session.domains, *prompt.domains})
    session.user_info = max(session.user_info, prompt.user_info, key=USER_INFO_RANK.index)
    session.turn = Turn(prompt.transcript_bytes, prompt.bare_pushback)


def _count_reply(session: Session, reply: Reply) -> None:
    session.wake_ups = reply.wake_ups
    turn, session.turn = session.turn, None
    if turn is None:
        return  # it answers a notification, a wake-up or another hook, not the person
    session.replies += 1
    if reply.opens_with_praise:
        session.last_reply_signal = _count_signal(session, "praise_opener")
    if reply.concedes and turn.after_bare_pushback and not turn.ran_tool:
        session.last_reply_signal = _count_signal(session, "reversal")


def _count_signal(session: Session, signal: str) -> str:
    session.signals[signal] = session.count(signal) + 1
    return signal
