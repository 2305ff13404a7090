"""Which stretches of which sessions the history already holds."""

import math

from msgspec import Struct

from ..store import records
from ..store.history import Lines
from ..store.live import Store
from ..store.records import SessionRecord

SLACK_S = 2  # records keep whole seconds, and a row is stamped a moment before or after its hook


class _Session(Struct):
    spans: dict[float, float] = {}  # from each start to its end
    may_have_unrecorded_past: bool = False
    is_ours: bool = False


class Recorded:
    def __init__(self, store: Store) -> None:
        self._sessions: dict[str, _Session] = {}
        for record in Lines(store.path(records.SESSIONS), SessionRecord):
            self.add(record)
        for live in store.live_sessions():
            self._sessions.setdefault(live.session_id, _Session(is_ours=True))
            self._sessions[live.session_id].spans[int(live.start)] = math.inf

    def add(self, record: SessionRecord) -> None:
        if not record.start or record.note:
            return
        session = self._sessions.setdefault(record.session_id, _Session())
        start = record.start.timestamp()
        session.is_ours |= record.format is not None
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

    def is_copy(self, session_id: str, at: float) -> bool:
        session = self._sessions.get(session_id)
        if not session or session.may_have_unrecorded_past:
            return False
        return at < min(session.spans) - SLACK_S

    def earliest(self, ignoring_prefix: str) -> float:
        real = (s for name, s in self._sessions.items() if not name.startswith(ignoring_prefix))
        return min((min(session.spans) for session in real), default=math.inf)
