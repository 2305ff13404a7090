"""Delete history."""

import os
from datetime import date

from msgspec import Struct

from ..base import files
from ..engine.state import Person
from . import history, log, records
from .live import SHARED_FILE, STATE_DIR, Shared, Store
from .records import Offset, Time


class _Dated(Struct):
    start: Time | None = None
    ts: Time | None = None
    utc_offset_min: Offset | None = None


def holds_history(store: Store) -> bool:
    """Asked first, so that a mistyped folder is left as it is."""
    return any(os.path.exists(store.path(n)) for n in (SHARED_FILE, *records.FILES.values()))


def everything(store: Store) -> None:
    """History and live state go. What makes the plugin work, and a snooze, stay."""
    with store:
        for name in (*records.FILES.values(), log.FILE_NAME, f"{log.FILE_NAME}.1"):
            files.remove(store.path(name))
        for name in os.listdir(store.path(STATE_DIR)):
            if name.endswith((".json", ".json.tmp")):
                files.remove(store.path(STATE_DIR, name))
        old = store.shared
        person = Person(snoozed_until=old.person.snoozed_until)
        store.shared = Shared(writes=old.writes, welcomed=old.welcomed, person=person)
        store.commit()


def before(store: Store, day: date) -> int:
    """Delete what began before a local day. Returns how many records; undated lines stay."""

    def is_old(moment: Time | None, offset_min: int | None) -> bool:
        return moment is not None and records.local(moment, offset_min).date() < day

    removed = 0
    for name in records.FILES.values():
        with store:  # taken for each file, so that hooks get a turn in between
            path = store.path(name)
            if not os.path.exists(path):
                continue
            reader = history.Lines(path, _Dated)
            draft = f"{path}.tmp"
            with open(draft, "wb") as kept:
                for line in (each for chunk in history.chunks(path) for each in chunk.splitlines()):
                    dated = reader.decode(line)
                    if dated and is_old(dated.start or dated.ts, dated.utc_offset_min):
                        removed += 1
                    elif line.strip():
                        kept.write(line + b"\n")
            os.replace(draft, path)
    with store:
        shared, sitting = store.shared, store.shared.person.sitting
        shared.recent_alerts = [
            a for a in shared.recent_alerts if not is_old(a.ts, a.utc_offset_min)
        ]
        if sitting and is_old(records.utc(sitting.last), sitting.utc_offset_s // 60):
            shared.person.sitting = None
        silent = [
            s for s in store.live_sessions() if is_old(records.utc(s.last), s.utc_offset_s // 60)
        ]
        store.commit(sessions=dict.fromkeys(session.session_id for session in silent))
    return removed
