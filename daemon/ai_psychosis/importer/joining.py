"""Move another client's history into the shared one.

Before release 3.2 each client's hooks wrote to that client's own data folder. Nothing there is
deleted until all is copied, and what has been copied is passed over, so this can be interrupted.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from ..base import files
from ..engine.settings import Settings
from ..engine.state import Person, Session, Sitting
from ..host import folders
from ..report.presence import joined_hosts
from ..store import history, log, purge, records, redo
from ..store.live import BASELINE_FILE, DRIFT_FILE, PATIENT_LOCK_WAIT_S, SHARED_FILE, Store
from . import usual

_IDENTITY = ("session_id", "start", "end", "ts", "tool_name", "id", "number")
Fields = dict[str, Any]


def join_others(data_dir: str, settings: Settings) -> None:
    """Never fails. What is left over is tried again, and `doctor` names it."""
    store = Store(data_dir, PATIENT_LOCK_WAIT_S)
    try:
        for host, folder in folders.other_histories(data_dir):
            with purge.alone(store), Store(folder, PATIENT_LOCK_WAIT_S) as other:
                _join(store, other, host.NAME, settings)
    except purge.BusyError:
        pass
    except OSError as error:
        log.failure(data_dir, error)


def _join(store: Store, other: Store, host: str, settings: Settings) -> None:
    for name in records.FILES.values():
        _copy_records(store, other, name, host)
    if until := purge.purged_until(other):
        purge.mark(store, until)
    usual.learn(store, settings, other.baseline())
    _copy_live_state(store, other, host, settings)
    # While the sessions' file is there, the folder counts as a history.
    rest = sorted(records.FILES.values(), key=lambda name: name == records.SESSIONS)
    for name in (BASELINE_FILE, *other.state_files(), *rest):
        files.remove(other.path(name))


def _copy_records(store: Store, other: Store, name: str, host: str) -> None:
    """Line by line, so that fields which we do not know, and torn lines, come along."""
    held = Counter(key for chunk in _keyed(store.path(name)) for key, _ in chunk)
    for chunk in _keyed(other.path(name)):
        lines = []
        for key, line in chunk:
            held[key] -= 1  # identical lines can be real, so they are counted
            if held[key] < 0:
                named = line if isinstance(line, bytes) else _naming(line, name, host)
                lines.append(named.decode("utf-8", "replace") + "\n")
        if lines:
            with store:
                addition = redo.append(store.folder, name, "".join(lines))
                redo.commit(store.folder, redo.Changes([addition]))


def _keyed(path: str) -> Iterator[list[tuple[int, Fields | bytes]]]:
    reader = history.Lines(path, Fields)

    def keyed(line: bytes) -> tuple[int, Fields | bytes]:
        if (fields := reader.decode(line)) is None:
            return hash(line.decode("utf-8", "replace")), line
        return hash(repr([fields.get(name) for name in _IDENTITY])), fields

    for chunk in history.chunks(path):
        yield [keyed(line) for line in chunk.splitlines() if line.strip()]


def _naming(fields: Fields, file_name: str, host: str) -> bytes:
    if file_name == records.SITTINGS:
        # As after an import, it is one with a sitting of the other client's that is no break away.
        added: Fields = {"imported": True, "hosts": {host: _seconds(fields)}}
    else:
        added = {} if file_name == records.SESSIONS and "format" not in fields else {"host": host}
    return msgspec.json.encode(added | fields)


def _seconds(sitting: Fields) -> int:
    try:
        record = msgspec.convert(sitting, records.SittingRecord, strict=False)
    except ValueError:
        return 0
    return max(0, round((record.end - record.start).total_seconds()))


def _copy_live_state(store: Store, other: Store, host: str, settings: Settings) -> None:
    theirs = other.shared.person
    with store:
        ours, remarks = store.shared.person, store.remarks()
        for day, sums in other.remarks().days.items():
            for category, strength in sums.items():
                remarks.add(day, category, strength)
        sessions: dict[str, Session | None] = {
            each.session_id: msgspec.structs.replace(each, host=each.host or host)
            for each in other.live_sessions()
            if not store.session(each.session_id)
        }
        ours.snoozed_until = max(ours.snoozed_until, theirs.snoozed_until)
        ours.prompt_nights = sorted({*ours.prompt_nights, *theirs.prompt_nights})
        if ours.sitting:
            _credit(ours.sitting, folders.owner_of(store.folder).NAME)
        ended = (
            _take_sitting(ours, _credit(theirs.sitting, host), settings) if theirs.sitting else []
        )
        store.shared.sweep_at = 0
        store.commit(map(records.sitting_record, ended), sessions, remarks=remarks)
        # Sums would be doubled by another attempt.
        for name in (DRIFT_FILE, SHARED_FILE):
            files.remove(other.path(name))


def _credit(sitting: Sitting, host: str) -> Sitting:
    sitting.hosts = sitting.hosts or {host: round(sitting.last - sitting.start)}
    return sitting


def _take_sitting(person: Person, theirs: Sitting, settings: Settings) -> list[Sitting]:
    """The later one goes on. The earlier is returned, unless no break lies between them."""
    *earlier, later = sorted(filter(None, (person.sitting, theirs)), key=lambda each: each.start)
    person.sitting = later
    if not earlier or later.start - earlier[0].last > settings.break_s:
        return earlier
    first = person.sitting = earlier[0]
    first.hosts = joined_hosts(first.hosts, later.hosts, later.start - first.last)
    first.last, first.prompts = max(first.last, later.last), first.prompts + later.prompts
    return []
