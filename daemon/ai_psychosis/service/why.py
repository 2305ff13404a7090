"""What `interaction-why` says. It is worked out from the alerts' records, so it stores nothing."""

from msgspec import Struct

from ..base import files
from ..engine import claim_wording, reasons, wording
from ..engine.alerts import ALERTS
from ..engine.discretion import Discretion
from ..engine.drift import HALF_LIFE_DAYS
from ..engine.events import DAY_S, Client, Event
from ..engine.settings import AMBIENT, Settings
from ..engine.state import Alert
from ..engine.wording import DRIFTS
from ..signals import UNCHECKED_CLAIM
from ..store import records
from ..store.history import Lines
from ..store.live import Store
from ..store.records import AlertRecord

ALERTS_EXPLAINED = 5
TAIL_BYTES = 1 << 18
NONE = "No alert has been recorded in this session. (A helpline line never is.)"


class Given(Struct, frozen=True):
    """An alert of this session."""

    record: AlertRecord
    when: str


def explained(store: Store, event: Event, settings: Settings) -> str:
    """The latest first, and each kind once."""
    latest: dict[str, Given] = {}
    for each in reversed(given(store, event, settings)):
        if len(latest) < ALERTS_EXPLAINED:
            latest.setdefault(each.record.id, each)
    client = event.client
    parts = [_one(each, client) for each in latest.values()]
    if UNCHECKED_CLAIM in latest:
        parts += _ledger_as_it_stood(store, event)
    if "drift" in latest:
        parts.append(_kept_for_drift(store, client))
    if latest:
        parts.append(f"If the latest was a false alarm: {client.commands}interaction-why wrong")
    if settings.discreet:  # said always, or its being there would tell
        parts.append("Notes on personal matters are never listed while `discreet` is on.")
    return "\n".join(["This session's last alerts:", *parts]) if parts else NONE


def given(store: Store, event: Event, settings: Settings) -> list[Given]:
    """Those that may be shown, oldest first. Of several at once, one that was on screen is last."""

    def order(alert: AlertRecord) -> tuple[float, bool]:
        is_shown = wording.is_shown(Alert(alert.id, alert.level), settings)
        return alert.ts.timestamp(), is_shown

    lines = Lines(store.path(records.ALERTS), AlertRecord)
    tail = files.read(lines.path, offset=max(0, files.size(lines.path) - TAIL_BYTES)) or b""
    recorded = [
        alert
        for alert in filter(None, map(lines.decode, tail.splitlines()))
        if alert.session_id == event.session_id and alert.id in ALERTS
        if Discretion(settings.discreet).shows_alert(alert.id)
    ]
    found = [
        Given(alert, f"{records.local(alert.ts, alert.utc_offset_min):%H:%M}")
        for alert in sorted(recorded, key=order)
    ]
    # A line at Stop has no record until the next prompt takes its note to the assistant.
    session = store.peek_session(event.session_id)
    at_stop = wording.shown_at_stop(session.last_reply_signals if session else (), settings)
    return found + [
        Given(records.alert_record(Alert(name, AMBIENT), event), "Just now") for name in at_stop
    ]


def how_to_turn_off(name: str, client: Client) -> str:
    return f"To turn it off: {client.commands}interaction-settings disable {name}"


def _ledger_as_it_stood(store: Store, event: Event) -> list[str]:
    if not ((session := store.peek_session(event.session_id)) and session.gap):
        return []
    entries = [f"  {claim_wording.entry_line(entry)}" for entry in reversed(session.gap.entries)]
    said = event.client.fill("{Assistant} said")
    head = f"{said} {claim_wording.gap(session.gap)} What had run by then:"
    return [head, *(entries or ["  no check of any kind"])]


def _kept_for_drift(store: Store, client: Client) -> str:
    days = [
        f"  {records.utc(day * DAY_S):%a %d %b}: "
        + "; ".join(
            f"{sums[name]:.1f} for {client.fill(words)}"
            for name, words in DRIFTS.items()
            if name in sums
        )
        for day, sums in sorted(store.remarks().days.items())
    ]
    head = (
        "The evidence for a turn in the conversation. A prompt adds 1 at most, and a day's sum "
        f"halves every {HALF_LIFE_DAYS} days. No words are kept. "
        "`ai-psychosisd purge` deletes it."
    )
    return "\n".join([head, *days])


def _one(alert: Given, client: Client) -> str:
    name = alert.record.id
    return (
        f"{alert.when}  {reasons.title(name, client)}. {reasons.cause(name, client)}\n"
        f"  To {client.assistant}: {reasons.told(name, alert.record.level)}\n"
        f"  {how_to_turn_off(name, client)}"
    )
