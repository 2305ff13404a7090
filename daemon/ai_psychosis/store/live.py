"""Live state under the data folder's lock: `with store:`, change it, then `commit`."""

import os
import time
from collections.abc import Iterable

import msgspec
from msgspec import Struct, field

from ..base import files, system
from ..base.files import Tally
from ..engine.baseline import Baseline
from ..engine.drift import Remarks
from ..engine.state import Person, Session
from . import records, redo
from .records import AlertRecord, Record

SHARED_FILE, LOCK_FILE, STATE_DIR, RUN_DIR = "shared.json", "lock", "state", "run"
BASELINE_FILE, DRIFT_FILE = "baseline-1.json", "drift-1.json"  # another layout, another number
PROMPTS, FOREIGN_PROMPTS = "prompts", "foreign-prompts"  # tallies of the last few
LOCK_WAIT_S = 0.25  # with no sign that the lock is changing hands
PATIENT_LOCK_WAIT_S = 10  # for the command line
LOCK_WAIT_AT_MOST_S = 1.2  # the client kills a SessionEnd hook after 1.5 s
MAX_CACHED_SESSIONS = 256
EVENT_IDS_REMEMBERED = 128

_encode = msgspec.json.encode
_encode_lines = msgspec.json.Encoder().encode_lines


class Shared(Struct, kw_only=True):
    """The one small file for what spans sessions."""

    format: int = records.FORMAT
    writes: int = 0  # tells a daemon that another process has been here
    person: Person = field(default_factory=Person)
    recent_event_ids: list[str] = []
    unread: list[str] = []  # the ids of events whose words the model is still reading
    recent_alerts: list[AlertRecord] = []
    sweep_at: float = 0.0  # no session can be abandoned before this
    welcomed: bool = False
    told_of_opt_out: bool = False
    told_of_config: list[str] = []  # session ids

    def take_event_id(self, event_id: str) -> bool:
        """False if the event is counted already: the daemon was slow, and the shim tried again."""
        if event_id in self.recent_event_ids:
            return False
        if event_id:
            self.recent_event_ids = [*self.recent_event_ids, event_id][-EVENT_IDS_REMEMBERED:]
        return True

    def await_reading(self, event_id: str) -> None:
        self.unread = [*self.unread, event_id][-EVENT_IDS_REMEMBERED:]

    def take_reading(self, event_id: str) -> bool:
        """False if none is awaited: it has been counted, or the history was purged meanwhile."""
        is_awaited = event_id in self.unread
        if is_awaited:
            self.unread.remove(event_id)
        return is_awaited


class LockStuckError(OSError):
    """Another process holds the lock, and is getting nowhere."""


class Store:
    """One data folder. Between events it keeps in memory what no other process has changed."""

    def __init__(self, folder: str, lock_wait_s: float = LOCK_WAIT_S) -> None:
        self.folder = folder
        self.shared = Shared()
        self._lock_wait_s = lock_wait_s
        self._lock = -1
        self._sessions: dict[str, Session] = {}
        self._shared_as_written: bytes | None = None
        self._is_prepared = False

    def path(self, *names: str) -> str:
        return os.path.join(self.folder, *names)

    def tally(self, name: str) -> Tally:
        return Tally(self.path(RUN_DIR, name))

    def prepare(self) -> None:
        """Make the folders, and close them to other users."""
        for folder in (self.folder, self.path(STATE_DIR), self.path(RUN_DIR)):
            if not os.path.isdir(folder):
                os.makedirs(folder, 0o700, exist_ok=True)
        if (mode := os.stat(self.folder).st_mode) & 0o077:  # the client makes it 0755
            os.chmod(self.folder, mode & 0o700)
        self._is_prepared = True

    def __enter__(self) -> "Store":
        try:
            if not self._is_prepared:
                self.prepare()
            self._take_lock()
            redo.recover(self.folder)
            self._refresh()
        except BaseException:
            self.__exit__(OSError)
            raise
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:  # what is in memory may be ahead of what is on disk
            self._shared_as_written, self._is_prepared = None, False
        if self._lock >= 0:
            os.close(self._lock)
            self._lock = -1

    def session(self, session_id: str) -> Session | None:
        return self._sessions.get(session_id) or self.peek_session(session_id)

    def peek_session(self, session_id: str) -> Session | None:
        """Like the other peeks it needs no lock, as state files are replaced whole."""
        return self._read_session(_state_file(session_id))

    def live_sessions(self) -> list[Session]:
        return [session for session in self.state_files().values() if session]

    def state_files(self) -> dict[str, Session | None]:
        """By path. None is for a stray, such as a draft or a sync tool's copy of a session."""
        folder = self.path(STATE_DIR)
        found = {}
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else []:
            if os.path.isfile(path := os.path.join(folder, name)):
                session = self._read_session(f"{STATE_DIR}/{name}")
                is_its_own = session and _state_file(session.session_id) == f"{STATE_DIR}/{name}"
                found[path] = session if is_its_own else None
        return found

    def baseline(self) -> Baseline:
        """Read afresh each time, as an import changes it without touching the shared state."""
        try:
            return msgspec.json.decode(files.read(self.path(BASELINE_FILE)) or b"", type=Baseline)
        except (ValueError, RecursionError):
            return Baseline()

    def remarks(self) -> Remarks:
        """The person's evidence for drift."""
        try:
            return msgspec.json.decode(files.read(self.path(DRIFT_FILE)) or b"", type=Remarks)
        except (ValueError, RecursionError):
            return Remarks()

    def keep_baseline(self, baseline: Baseline) -> None:
        """Apart from any event. The caller holds the lock."""
        files.replace(self.path(BASELINE_FILE), _encode(baseline))

    def peek(self) -> Shared:
        return _decode_shared(files.read(self.path(SHARED_FILE)))

    def commit(
        self,
        lines: Iterable[Record] = (),
        sessions: dict[str, Session | None] | None = None,
        baseline: Baseline | None = None,
        remarks: Remarks | None = None,
    ) -> None:
        """Write `lines`, the shared state and `sessions` (None ends one): all or none."""
        changes = self._appending(lines)
        if len(self._sessions) > MAX_CACHED_SESSIONS:
            self._sessions.clear()
        for session_id, session in (sessions or {}).items():
            self._sessions.pop(session_id, None)
            if session:
                self._sessions[session_id] = session
            content = _encode(session).decode() if session else None
            changes.replacements[_state_file(session_id)] = content
        if baseline:
            changes.replacements[BASELINE_FILE] = _encode(baseline).decode()
        if remarks and remarks != self.remarks():
            changes.replacements[DRIFT_FILE] = _encode(remarks).decode() if remarks.days else None
        self.shared.writes += 1
        self._shared_as_written = _encode(self.shared)
        changes.replacements[SHARED_FILE] = self._shared_as_written.decode()
        redo.commit(self.folder, changes)

    def append(self, lines: Iterable[Record]) -> None:
        """Add to the history, all or none, and leave the live state alone."""
        redo.commit(self.folder, self._appending(lines))

    def _appending(self, lines: Iterable[Record]) -> redo.Changes:
        by_file: dict[str, list[Record]] = {}
        for record in lines:
            by_file.setdefault(records.FILES[type(record)], []).append(record)
        return redo.Changes(
            [redo.append(self.folder, n, _encode_lines(of).decode()) for n, of in by_file.items()]
        )

    def _take_lock(self) -> None:
        self._lock = system.open_lock(self.path(LOCK_FILE))
        began = progressed = time.monotonic()
        seen = None
        while not system.try_lock(self._lock):
            now = time.monotonic()
            if (changed := os.stat(self.folder).st_mtime_ns) != seen:
                seen, progressed = changed, now  # each commit renames files in the folder
            at_most = max(LOCK_WAIT_AT_MOST_S, self._lock_wait_s)
            if now - progressed > self._lock_wait_s or now - began > at_most:
                raise LockStuckError(0, "Another process is holding its lock")
            time.sleep(0.002)

    def _refresh(self) -> None:
        content = files.read(self.path(SHARED_FILE))
        if content is None or content != self._shared_as_written:
            self.shared, self._shared_as_written = _decode_shared(content), content
            self._sessions.clear()

    def _read_session(self, name: str) -> Session | None:
        try:
            return msgspec.json.decode(files.read(self.path(name)) or b"", type=Session)
        except (ValueError, RecursionError):
            return None


def _decode_shared(content: bytes | None) -> Shared:
    try:
        return msgspec.json.decode(content or b"", type=Shared)
    except (ValueError, RecursionError):  # new, or emptied by a power cut: cooldowns start afresh
        return Shared()


def _state_file(session_id: str) -> str:
    """An id is the client's word: it may hold "../", or differ from another only in case."""
    name = "".join(
        chr(byte) if byte in b"abcdefghijklmnopqrstuvwxyz0123456789-_" else f"%{byte:02x}"
        for byte in session_id.encode()
    )
    if len(name) > 200:
        from hashlib import sha256

        name = f"{name[:100]}%{sha256(name.encode()).hexdigest()}"
    return f"{STATE_DIR}/{name}.json"
