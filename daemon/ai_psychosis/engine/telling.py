"""What a hook says: its own event's alerts, and those that a late reading has left owing.

A Stop can show the person a line, but a note from it would cost another turn. A subagent's
tool call reaches only the subagent. So a late alert's line goes out with the next Stop, prompt or
call of the assistant's own, and its note with the next of the latter two.
"""

from msgspec import structs

from . import wording
from .events import Prompt, ToolCall
from .moment import Moment
from .state import Alert, Session
from .wording import Message, lines


def owe(session: Session, alerts: list[Alert]) -> None:
    """A newer alert takes the place of one of its kind that is still waiting."""
    late = [structs.replace(alert, is_late=True) for alert in alerts]
    session.owed = list({alert.id: alert for alert in session.owed + late}.values())


def with_alerts(alerts: list[Alert], now: Moment) -> Message:
    """For any event but a Stop."""
    event, session, late_line = now.event, now.session, ""
    is_prompt = isinstance(event, Prompt)
    if is_prompt or (isinstance(event, ToolCall) and not event.by_subagent):
        fresh = {alert.id for alert in alerts}
        alerts = [alert for alert in session.owed if alert.id not in fresh] + alerts
        late_line = wording.line_at_stop(session.unshown_signals, now)
        session.owed, session.unshown_signals = [], ()
    # A front end that shows no lines has not shown those of the last Stop either.
    at_last_stop = wording.line_at_stop(session.last_reply_signals, now) if is_prompt else ""
    unshown = lines(at_last_stop, wording.for_person(alerts, now))
    line = lines(late_line, _line_for(alerts, now))
    return Message(wording.for_assistant(alerts, now), line, unshown)


def at_stop(signals: tuple[str, ...], now: Moment) -> Message:
    """`signals` are those of the reply that has just ended."""
    session = now.session
    about_reply = wording.line_at_stop(signals + session.unshown_signals, now)
    line = lines(_line_for(session.owed, now), about_reply)
    session.owed = [structs.replace(alert, is_seen=True) for alert in session.owed]
    session.unshown_signals = ()
    return Message(for_person=line)


def _line_for(alerts: list[Alert], now: Moment) -> str:
    line = wording.for_person([alert for alert in alerts if not alert.is_seen], now)
    now.baseline.snooze_hints += now.event.client.fill(wording.HOW_TO_SNOOZE) in line
    return line
