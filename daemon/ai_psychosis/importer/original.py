"""Copy the records of the original plugin's data folder, in the format that they have."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..store import records
from ..store.history import Lines
from ..store.live import Store
from ..store.records import SessionRecord, ToolRecord
from .recorded import Recorded


class OriginalFolder:
    def __init__(self, folder: Path, store: Store, recorded: Recorded) -> None:
        self._sessions = Lines(str(folder / records.SESSIONS), SessionRecord)
        self._calls = Lines(str(folder / records.EVENTS), ToolRecord)
        self._store = store
        # A session that both plugins saw is ours already. Decided now, as `recorded` will grow.
        self._seen_by_us = {r.session_id for r in self._sessions if recorded.is_ours(r.session_id)}
        self._sessions.skipped = 0

    @property
    def skipped(self) -> int:
        return self._sessions.skipped + self._calls.skipped

    def batches(self) -> Iterator[Sequence[SessionRecord | ToolRecord]]:
        """What is missing from our history. Identical lines can be real, so they are counted."""
        ours = Lines(self._store.path(records.SESSIONS), SessionRecord)
        held = Counter(map(_session_key, ours))
        for batch in self._sessions.batches():
            yield [r for r in batch if not r.note and self._is_new(r, _session_key(r), held)]
        calls = Lines(self._store.path(records.EVENTS), ToolRecord)
        held = Counter(map(_call_key, calls))
        for chunk in self._calls.batches():
            yield [call for call in chunk if self._is_new(call, _call_key(call), held)]

    def _is_new(self, record: SessionRecord | ToolRecord, key: int, held: Counter[int]) -> bool:
        if held[key]:
            held[key] -= 1
            return False
        return record.session_id not in self._seen_by_us


def _session_key(record: SessionRecord) -> int:
    return hash((record.session_id, record.start, record.end))


def _call_key(call: ToolRecord) -> int:
    return hash((call.session_id, call.ts.date(), call.tool_name))
