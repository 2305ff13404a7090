"""Delete history, and remember how far, so that an import does not bring it back.

The order makes an interrupted purge safe to repeat: first the mark, then the live state (or an
open session could end meanwhile, and write its past back), then the files.
"""

import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import BinaryIO

import msgspec
from msgspec import Struct

from ..base import files, system
from ..engine.settings import DAY_MINUTES
from ..engine.state import Cooldown, Person
from . import history, log, records
from .live import (
    BASELINE_FILE,
    DRIFT_FILE,
    FOREIGN_PROMPTS,
    PROMPTS,
    RUN_DIR,
    SHARED_FILE,
    Shared,
    Store,
)
from .records import Offset, Time

MARK_FILE = "purged.json"
_LOGS = (log.FILE_NAME, f"{log.FILE_NAME}.1")
_DATE = re.compile(rb"[0-9]{4}-[0-9]{2}-[0-9]{2}(?=T)")
_EPOCH = date(1970, 1, 1)


class BusyError(Exception):
    """An import or a purge is running in this data folder."""


class _Mark(Struct):
    until: float
    format: int = 1


class _Dated(Struct):
    start: Time | None = None
    ts: Time | None = None
    end: Time | None = None
    utc_offset_min: Offset | None = None


@contextmanager
def alone(store: Store) -> Iterator[None]:
    """Keep other imports and purges out. Hooks go on."""
    store.prepare()
    if (lock := system.take_lock(store.path(RUN_DIR, "import.lock"))) is None:
        raise BusyError
    try:
        yield
    finally:
        os.close(lock)


def holds_history(store: Store) -> bool:
    """Asked first, so that a mistyped folder is left as it is."""
    names = (SHARED_FILE, DRIFT_FILE, *records.FILES.values())
    return any(os.path.exists(store.path(name + end)) for name in names for end in ("", ".tmp"))


def purged_until(store: Store) -> float:
    """The time before which everything has been purged; 0 if nothing has."""
    try:
        return msgspec.json.decode(files.read(store.path(MARK_FILE)) or b"", type=_Mark).until
    except ValueError:
        return 0


def everything(store: Store) -> None:
    """History and live state go. What makes the plugin work, and a snooze, stay."""
    with alone(store), store:
        mark(store, time.time())
        for path in store.state_files():
            files.remove(path)
        old = store.shared
        store.shared = Shared(
            writes=old.writes,
            welcomed=old.welcomed,
            told_of_opt_out=old.told_of_opt_out,
            person=Person(snoozed_until=old.person.snoozed_until),
        )
        for path in map(store.path, (*records.FILES.values(), *_LOGS, BASELINE_FILE, DRIFT_FILE)):
            _remove_drafts(path)
            if os.path.isfile(path):
                os.truncate(path, 0)  # through any link
            if not os.path.islink(path):
                files.remove(path)
        for name in (PROMPTS, FOREIGN_PROMPTS):
            store.tally(name).clear()
        store.commit()


def before(store: Store, day: date) -> int:
    """Delete what began before a local day. Returns how many records; undated lines stay."""
    day = min(max(day, records.EARLIEST.date()), records.LATEST.date())
    midnight = datetime(day.year, day.month, day.day).timestamp()
    reader = history.Lines("", _Dated)

    def is_old(moment: datetime, offset_min: int | None) -> bool:
        return records.local(moment, offset_min).date() < day

    def is_old_line(line: bytes) -> bool:
        dated = reader.decode(line) if line.startswith((b"{", b"\xef")) else None
        if dated and (moment := dated.start or dated.ts or dated.end):
            return is_old(moment, dated.utc_offset_min)
        written = _DATE.search(line)  # a torn record, or a line of the log
        return written is not None and written[0].decode() < day.isoformat()

    with alone(store):
        with store:
            mark(store, min(midnight, time.time()))
            # An open session's counts cannot be split. Its next event opens it afresh.
            for path, open_ in store.state_files().items():
                if not open_ or is_old(records.utc(open_.start), open_.utc_offset_s // 60):
                    files.remove(path)
            shared = store.shared
            alerts = shared.recent_alerts
            shared.recent_alerts = [a for a in alerts if not is_old(a.ts, a.utc_offset_min)]
            shared.told_of_config, shared.sweep_at = [], 0
            _forget(shared.person, number := (day - _EPOCH).days, midnight)
            baseline = store.baseline()
            baseline.days = {n: each for n, each in baseline.days.items() if n >= number}
            baseline.said_on = baseline.said_on if baseline.said_on >= number else 0
            baseline.said_at = [at for at in baseline.said_at if at >= midnight]
            baseline.stints = {
                n: each for n, each in baseline.stints.items() if each.first >= number * DAY_MINUTES
            }
            remarks = store.remarks()
            remarks.days = {n: each for n, each in remarks.days.items() if n >= number}
            _remove_drafts(store.path(DRIFT_FILE))
            store.commit(baseline=baseline, remarks=remarks)
        for name in _LOGS:
            _drop_lines(store, name, is_old_line)
        return sum(_drop_lines(store, name, is_old_line) for name in records.FILES.values())


def mark(store: Store, until: float) -> None:
    """Have an import leave out all that lies before that time."""
    earlier = min(purged_until(store), time.time())  # the clock may have been fast
    files.replace(store.path(MARK_FILE), msgspec.json.encode(_Mark(max(until, earlier))))


def _forget(person: Person, day: int, midnight: float) -> None:
    """Drop all that spans sessions and dates from before a day, given as a number and a time."""

    def recent(at: float | None) -> float | None:
        return at if at and at >= midnight else None

    def is_recent(occasion: str) -> bool:
        start, is_sitting, _ = occasion.partition("+")  # a sitting's start, or a day's number
        return start.isdecimal() and int(start) >= (midnight if is_sitting else day)

    if person.sitting and not recent(person.sitting.start):
        person.sitting = None
    if person.day < day:
        person.day, person.sessions_today = 0, 0
    others = person.sessions_on_other_days
    person.sessions_on_other_days = {each: n for each, n in others.items() if each >= day}
    person.prompt_nights = [night for night in person.prompt_nights if night >= day]
    person.occasions = {name: each for name, each in person.occasions.items() if is_recent(each)}
    person.pace = Cooldown(recent(person.pace.any_at), recent(person.pace.explicit_at))
    person.fatigue_at = recent(person.fatigue_at)
    person.snoozed_until = recent(person.snoozed_until) or 0.0
    person.isolated_sessions = 0


def _remove_drafts(path: str) -> None:
    for each in {path, os.path.realpath(path)}:
        files.remove(f"{each}.tmp")


def _drop_lines(store: Store, name: str, is_old: Callable[[bytes], bool]) -> int:
    """Rewrite a file without the lock, which is taken only for what hooks have added meanwhile."""
    path = os.path.realpath(store.path(name))
    draft = f"{path}.tmp"
    _remove_drafts(store.path(name))
    with store:
        settled = files.size(path)
    if not settled:
        return 0
    try:
        with open(path, "rb", buffering=0) as old, open(draft, "wb", opener=_private) as kept:
            removed = _copy_recent(history.chunks_of(old, settled), kept, is_old)
            kept.flush()
            os.fsync(kept.fileno())  # or the rename would wait for the disk, holding the lock
            with store:
                shutil.copyfileobj(old, kept)
                kept.close()
                # Elsewhere it stays open, so that freeing its blocks waits until the lock is free.
                if sys.platform == "win32":
                    old.close()
                files.rename(draft, path)
    finally:
        files.remove(draft)
    return removed


def _copy_recent(chunks: Iterator[bytes], kept: BinaryIO, is_old: Callable[[bytes], bool]) -> int:
    removed = 0
    for chunk in chunks:
        lines = [line for line in chunk.splitlines() if line.strip()]
        recent = [line + b"\n" for line in lines if not is_old(line)]
        removed += len(lines) - len(recent)
        kept.writelines(recent)
    return removed


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
