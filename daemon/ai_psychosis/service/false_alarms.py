"""`interaction-why wrong`: the person marks the last alert as a false alarm.

`crisis` has no record, so it can be neither marked nor offered for turning off.
"""

from ..engine import reasons
from ..engine.events import Event
from ..engine.settings import Settings
from ..store import records
from ..store.history import Lines
from ..store.live import Store
from ..store.records import MarkRecord
from . import why

OFFERED_AT = 3
NEVER_CRISIS = "(A helpline line is never recorded, so it is never the one marked.)"


def mark(store: Store, event: Event, settings: Settings) -> str:
    """Record the mark, once for each alert, and say which alert it was."""
    if not (given := why.given(store, event, settings)):
        return f"There is no alert in this session to mark. {NEVER_CRISIS}"
    alert = given[-1].record
    number = sum(each.record.id == alert.id for each in given)
    named = f"{reasons.title(alert.id, event.client)} ({given[-1].when.lower()})"
    with store:
        marks = [m for m in Lines(store.path(records.MARKS), MarkRecord) if m.id == alert.id]
        if any((each.session_id, each.number) == (alert.session_id, number) for each in marks):
            return f"Already marked as a false alarm: {named}."
        new = MarkRecord(alert.ts, alert.session_id, alert.id, number, alert.utc_offset_min)
        new.host = event.client.name or None
        store.append([new])
    said = f"Marked as a false alarm: {named}. {NEVER_CRISIS}"
    if (count := len(marks) + 1) < OFFERED_AT:
        return said
    offer = why.how_to_turn_off(alert.id, event.client)
    return f"{said}\nYou have marked this kind {count} times. {offer}"
