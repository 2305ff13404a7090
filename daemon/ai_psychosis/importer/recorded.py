"""Which stretches of which sessions the history already holds."""

import math

from msgspec import Struct

from ..base import files
from ..engine.events import DAY_S
from ..host import HOSTS
from ..store import purge, records
from ..store.history import Lines
from ..store.live import Store
from ..store.records import Record, SessionRecord, SittingRecord, ToolRecord

NAMELESS = "history-"
SLACK_S = 2  # records keep whole seconds, and a row is stamped a moment before or after its hook


class _Session(Struct):
    spans: dict[float, float] = {}  # from each start to its end
    may_have_unrecorded_past: bool = False
    is_ours: bool = False
    host: str = HOSTS[0].NAME
    by_original: set[float] = set()  # the starts of the spans that the original plugin recorded


def name_for_day(local_s: float) -> str:
    """Older clients give no session id in history.jsonl, so each day stands in for a session."""
    return f"{NAMELESS}{records.utc(max(0, local_s)).date()}"


class Recorded:
    def __init__(self, store: Store) -> None:
        self._sessions: dict[str, _Session] = {}
        self._purged_until = purge.purged_until(store)
        sittings = Lines(store.path(records.SITTINGS), SittingRecord)
        self._sittings = {(each.start, each.end) for each in sittings}
        self._records = Lines(store.path(records.SESSIONS), SessionRecord)
        with store:  # this also finishes a commit that an interrupted import left
            self._bytes_read = files.size(self._records.path)
        for record in self._records:
            self._add(record)
        for live in store.live_sessions():
            self._sessions.setdefault(live.session_id, _Session(is_ours=True))
            self._sessions[live.session_id].host = live.host or HOSTS[0].NAME
            self._sessions[live.session_id].spans[int(live.start)] = math.inf
        # A purge through the middle of a session takes its records, and leaves its later calls.
        self._loose_calls: dict[str, tuple[float, float]] = {}  # the first and the last
        for call in Lines(store.path(records.EVENTS), ToolRecord):
            if not self.covers(call.session_id, at := call.ts.timestamp()):
                first, last = self._loose_calls.get(call.session_id, (at, at))
                self._loose_calls[call.session_id] = min(first, at), max(last, at)

    def catch_up(self) -> set[str]:
        """Take in what has been written since, and say of which sessions. Needs the lock."""
        added = files.read(self._records.path, offset=self._bytes_read) or b""
        self._bytes_read += len(added)
        new = list(filter(None, map(self._records.decode, added.splitlines())))
        for record in new:
            self._add(record)
        return {record.session_id for record in new}

    def _add(self, record: SessionRecord) -> None:
        if not record.start or record.note:
            return
        session = self._sessions.setdefault(record.session_id, _Session())
        start = record.start.timestamp()
        session.host = record.host or session.host
        session.is_ours |= record.format is not None
        if record.format is None:
            session.by_original.add(start)
        if record.end:
            session.spans[start] = record.end.timestamp()
            return
        if start < min(session.spans, default=math.inf):
            # Before the start of a fork or of an import lie only copies of another session's rows.
            is_live = record.format is not None and not record.imported
            session.may_have_unrecorded_past = is_live and record.source in (
                "resume",
                "compact",
                None,
            )
        session.spans.setdefault(start, math.inf)

    def __contains__(self, session_id: str) -> bool:
        return session_id in self._sessions

    def is_ours(self, session_id: str) -> bool:
        return session_id in self._sessions and self._sessions[session_id].is_ours

    def covers(self, session_id: str, at: float) -> bool:
        spans = self._sessions[session_id].spans if session_id in self._sessions else {}
        return any(start - SLACK_S <= at <= end + SLACK_S for start, end in spans.items())

    def lacks_sitting(self, session_id: str, at: float) -> bool:
        """Whether the original plugin recorded that moment. It kept counts, but no sittings."""
        if not (session := self._sessions.get(session_id)):
            return False
        return any(s - SLACK_S <= at <= session.spans[s] + SLACK_S for s in session.by_original)

    def holds_sitting(self, sitting: SittingRecord) -> bool:
        return (sitting.start, sitting.end) in self._sittings

    def covers_a_day(self, host: str, at: float) -> bool:
        """Whether a day that stands in for a session has it, in whichever time zone it was made."""
        names = (name_for_day(at + days * DAY_S) for days in (-1, 0, 1))
        return any(self.covers(name, at) and self._sessions[name].host == host for name in names)

    def holds_call(self, line: Record) -> bool:
        """Whether this is a tool call that is there already, without its session's records."""
        if not isinstance(line, ToolRecord) or line.session_id not in self._loose_calls:
            return False
        first, last = self._loose_calls[line.session_id]
        return first - SLACK_S <= line.ts.timestamp() <= last + SLACK_S

    def is_copy(self, session_id: str, at: float) -> bool:
        session = self._sessions.get(session_id)
        if not session or session.may_have_unrecorded_past or session_id.startswith(NAMELESS):
            return False
        # What is left after a purge begins at the cut, and the rest may be the session's own.
        begins = min(session.spans)
        return at < begins - SLACK_S and not at < self._purged_until <= begins + SLACK_S

    def earliest_with_an_id(self, host: str) -> float:
        real = (s for name, s in self._sessions.items() if not name.startswith(NAMELESS))
        return min(
            (min(session.spans) for session in real if session.host == host), default=math.inf
        )
