"""Step the engine over the live state, and write down what changes."""

from collections.abc import Iterable

from ..engine import step, telling
from ..engine.baseline import Baseline
from ..engine.events import Event, Reply, Start, ToolCall, Words
from ..engine.settings import Settings
from ..engine.state import Person, Session
from ..store import records, redo
from ..store.live import Store
from ..store.records import AlertRecord, Record
from .notices import Trouble

ALERTS_REMEMBERED = 20
MAX_SWEPT_AT_ONCE = 50


def count(
    store: Store,
    event: Event,
    settings: Settings,
    trouble: Trouble,
    awaits: str | None = None,
    is_late: bool = False,
) -> step.Outcome:
    """The caller holds the lock. `awaits` is the event's id, if a late reading is to come.

    An event that `is_late` has no hook left to answer, so what it would say is owed instead.
    """
    shared = store.shared
    abandoned = _sweep(store, event.at) if event.at >= shared.sweep_at else []
    lines: list[Record] = [records.end_record(step.close(shared.person, s)) for s in abandoned]
    sessions: dict[str, Session | None] = dict.fromkeys(each.session_id for each in abandoned)
    live = None if event.session_id in sessions else store.session(event.session_id)
    baseline, remarks = None, None  # a plain tool call has no use for their files
    if event.attended and (isinstance(event, Start | Words) or (live and live.owed)):
        baseline, remarks = store.baseline(), store.remarks()
    owed, unshown = (live.owed, live.unshown_signals) if live else ([], ())
    outcome = step.step(shared.person, live, event, settings, baseline, remarks)
    if is_late and (session := outcome.session):
        session.owed = owed
        telling.owe(session, outcome.alerts)
        session.unshown_signals = (
            session.last_reply_signals if isinstance(event, Reply) else unshown
        )
    sessions[event.session_id] = outcome.session
    lines += lines_of(event, outcome, settings)
    shared.sweep_at = min(shared.sweep_at, event.at + step.ABANDONED_AFTER_S)
    given = [line for line in lines if isinstance(line, AlertRecord)]
    shared.recent_alerts = (shared.recent_alerts + given)[-ALERTS_REMEMBERED:]
    if awaits is not None and outcome.has_counted_words:
        shared.await_reading(awaits)
    try:
        store.commit(lines, sessions, baseline, remarks)
    except redo.UnfinishedError as error:
        # The next event finishes it. Its alerts are as good as noted, so they must go out.
        trouble.met(error, can_tell=False)
    else:
        trouble.over()
    return outcome


def foresee(store: Store, event: Event, settings: Settings) -> step.Outcome:
    """What counting the event would bring about. It works on copies, so nothing is changed."""
    from copy import deepcopy

    person, session = deepcopy((store.shared.person, store.session(event.session_id)))
    return step.step(person, session, event, settings, store.baseline(), store.remarks())


def recount(
    past: Iterable[Event], settings: Settings, baseline: Baseline | None = None
) -> list[Record]:
    """The records of one past session, counted apart from the live state and with no alerts."""
    person, session = Person(), None
    lines: list[Record] = []
    for event in past:
        outcome = step.step(person, session, event, settings, baseline)
        session, outcome.alerts = outcome.session, []
        lines += lines_of(event, outcome, settings)
    if session:
        lines.append(records.end_record(session))
    if person.sitting:
        lines.append(records.sitting_record(person.sitting))
    return lines


def lines_of(event: Event, outcome: step.Outcome, settings: Settings) -> list[Record]:
    """What one event adds to the history."""
    lines: list[Record] = []
    if outcome.closed:
        lines.append(records.end_record(outcome.closed))
    if outcome.opened and outcome.session:
        source = event.source if isinstance(event, Start) else None
        lines.append(records.start_record(outcome.session, source, settings))
    if isinstance(event, ToolCall):
        lines.append(records.tool_record(event))
    if outcome.finished_sitting:
        lines.append(records.sitting_record(outcome.finished_sitting))
    return lines + [records.alert_record(alert, event) for alert in outcome.alerts]


def _sweep(store: Store, now: float) -> list[Session]:
    """The sessions whose SessionEnd never came, oldest first."""
    live = sorted(store.live_sessions(), key=lambda session: session.last)
    gone = [session for session in live[:MAX_SWEPT_AT_ONCE] if step.is_abandoned(session, now)]
    oldest_left = live[len(gone)].last if len(live) > len(gone) else now
    store.shared.sweep_at = oldest_left + step.ABANDONED_AFTER_S
    return gone
