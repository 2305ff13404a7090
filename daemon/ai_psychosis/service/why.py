"""What `/interaction-why` says. It is worked out from the alerts' records, so it stores nothing."""

from ..base import files
from ..engine import claim_wording, reasons
from ..engine.alerts import ALERTS
from ..engine.drift import HALF_LIFE_DAYS
from ..engine.events import DAY_S
from ..engine.settings import AMBIENT, Settings
from ..engine.wording import DRIFTS
from ..signals import UNCHECKED_CLAIM
from ..store import records
from ..store.history import Lines
from ..store.live import Store

ALERTS_EXPLAINED = 5
TAIL_BYTES = 1 << 18
NONE = "No alert has been recorded in this session. (A helpline line never is.)"


def explained(store: Store, session_id: str, settings: Settings) -> str:
    """The latest first, and each kind once."""
    given = {name: (when, level) for when, name, level in _given(store, session_id, settings)}
    latest = list(given)[::-1]
    visible = [name for name in latest if not (settings.discreet and ALERTS[name].personal)]
    parts = [_one(name, *given[name], settings) for name in visible[:ALERTS_EXPLAINED]]
    if UNCHECKED_CLAIM in visible[:ALERTS_EXPLAINED]:
        parts += _ledger_as_it_stood(store, session_id)
    if "drift" in visible[:ALERTS_EXPLAINED]:
        parts.append(_kept_for_drift(store))
    if settings.discreet:  # said always, or its being there would tell
        parts.append("Notes on personal matters are never listed while `discreet` is on.")
    return "\n".join(["This session's last alerts:", *parts]) if parts else NONE


def _ledger_as_it_stood(store: Store, session_id: str) -> list[str]:
    if not ((session := store.peek_session(session_id)) and session.gap):
        return []
    entries = [f"  {claim_wording.entry_line(entry)}" for entry in reversed(session.gap.entries)]
    head = f"Claude said {claim_wording.gap(session.gap)} What had run by then:"
    return [head, *(entries or ["  no check of any kind"])]


def _kept_for_drift(store: Store) -> str:
    days = [
        f"  {records.utc(day * DAY_S):%a %d %b}: "
        + "; ".join(
            f"{sums[name]:.1f} for {words}" for name, words in DRIFTS.items() if name in sums
        )
        for day, sums in sorted(store.remarks().days.items())
    ]
    head = (
        "The evidence for a turn in the conversation. A prompt adds 1 at most, and a day's sum "
        f"halves every {HALF_LIFE_DAYS} days. No words are kept. "
        "`ai-psychosisd purge` deletes it."
    )
    return "\n".join([head, *days])


def _given(store: Store, session_id: str, settings: Settings) -> list[tuple[str, str, str]]:
    lines = Lines(store.path(records.ALERTS), records.AlertRecord)
    tail = files.read(lines.path, offset=max(0, files.size(lines.path) - TAIL_BYTES)) or b""
    found = [
        (f"{records.local(alert.ts, alert.utc_offset_min):%H:%M}", alert.id, alert.level)
        for alert in filter(None, map(lines.decode, tail.splitlines()))
        if alert.session_id == session_id and alert.id in ALERTS
    ]
    # A line at Stop has no record until the next prompt takes its note to Claude.
    signals = session.last_reply_signals if (session := store.peek_session(session_id)) else ()
    found += [
        ("Just now", name, AMBIENT)
        for name, row in ALERTS.items()
        if row.shown_at_stop in signals and settings.gives(name)
    ]
    last_of_each = {name: number for number, (_, name, _) in enumerate(found)}
    return [found[number] for number in sorted(last_of_each.values())]


def _one(name: str, when: str, level: str, settings: Settings) -> str:
    return (
        f"{when}  {reasons.title(name)}. {reasons.cause(name, level, settings)}\n"
        f"  To Claude: {reasons.told(name, level)}\n"
        f"  To turn it off: /interaction-settings disable {name}"
    )
