"""Find what there is to import, and put it through the service."""

import os
import re
from collections.abc import Callable, Container
from pathlib import Path

from msgspec import Struct

from .. import service
from ..base import files, system
from ..config import Config
from ..engine.events import Event, Prompt, ToolCall
from ..host import folders, past
from ..host.events import Heard
from ..host.hooks import MAX_NAME_CHARS
from ..host.transcript import Row
from ..service.judging import Judge
from ..store import log, records
from ..store.history import Lines
from ..store.live import RUN_DIR, Store
from ..store.records import Record, SessionRecord, SittingRecord, ToolRecord
from .original import OriginalFolder
from .recorded import Recorded

HISTORY = "history.jsonl"
NAMELESS = "history-"  # older clients give no session id, so each day stands in for a session
TAIL_BYTES = 1 << 16


class BusyError(Exception):
    """Another import is running in this data folder."""


class Sources(Struct):
    """The files that there are to import."""

    originals: list[Path] = []
    transcripts: dict[str, list[Path]] = {}  # by session id: its own file, then its subagents'
    histories: list[Path] = []

    @property
    def files(self) -> list[Path]:
        kept = [
            each / name for each in self.originals for name in (records.SESSIONS, records.EVENTS)
        ]
        return [*kept, *(p for group in self.transcripts.values() for p in group), *self.histories]


class Imported(Struct):
    """What an import added, and what it could not read."""

    sessions: set[str] = set()
    headless: set[str] = set()
    prompts: int = 0
    tool_calls: int = 0
    skipped_lines: int = 0
    unreadable: list[Path] = []


def find_sources(path: Path | None, data_dir: str) -> Sources:
    """`path` is a config folder, a folder of transcripts, the original's data, or one file."""
    root = path or Path(folders.config_dir())
    sources = Sources()
    is_record_file = root.name in (records.SESSIONS, records.EVENTS)
    candidates = [root.parent if is_record_file else root]
    candidates += [root / "plugins" / "data" / name for name in folders.ORIGINAL_DATA_NAMES]
    for folder in candidates:
        holds_records = (folder / records.SESSIONS).is_file() or (folder / records.EVENTS).is_file()
        if holds_records and folder.resolve() != Path(data_dir).resolve():
            sources.originals.append(folder)
    if root.is_file():
        found = [root, *root.with_suffix("").glob("subagents/**/*.jsonl")]
    elif not path or (root / "projects").is_dir():
        found = [*root.glob("projects/**/*.jsonl"), *root.glob(HISTORY)]
    else:
        found = [*root.rglob("*.jsonl")]
    for file in sorted(found, key=lambda each: (each.name.startswith("agent-"), each)):
        if file.name == HISTORY:
            sources.histories.append(file)
        elif file.name not in records.FILES.values() and file.is_file():
            owner = next((p.parent.name for p in file.parents if p.name == "subagents"), None)
            sources.transcripts.setdefault(owner or _session_of(file), []).append(file)
    return sources


def run(sources: Sources, store: Store, config: Config, advance: Callable[[int], None]) -> Imported:
    """`advance` is told of each stretch of bytes read."""
    store.prepare()
    if (lock := system.take_lock(store.path(RUN_DIR, "import.lock"))) is None:
        raise BusyError
    try:
        with store:  # finishes a commit that an interrupted import left
            pass
        job = _Import(store, config, advance)
        for folder in sources.originals:
            job.original(folder)
        # Forks copy rows. Whichever session is recorded, or else ended first, is their owner.
        for session_id, paths in sorted(
            sources.transcripts.items(),
            key=lambda item: (item[0] not in job.recorded, _last_stamp(item[1][0])),
        ):
            job.transcript(session_id, paths)
        for path in sources.histories:
            job.history(path, sources.transcripts)
        return job.imported
    finally:
        os.close(lock)


class _Import:
    def __init__(self, store: Store, config: Config, advance: Callable[[int], None]) -> None:
        self.imported = Imported()
        self.recorded = Recorded(store)
        self._store = store
        self._config = config
        self._judge = Judge(lambda error: log.failure(store.folder, error))
        self._advance = advance
        self._seen_rows: set[int] = set()  # hashes: a third of the memory that the ids would take

    def original(self, folder: Path) -> None:
        source = OriginalFolder(folder, self._store, self.recorded)
        for batch in source.batches():
            self._write(batch)
        self.imported.skipped_lines += source.skipped
        self._advance(sum(files.size(str(folder / n)) for n in (records.SESSIONS, records.EVENTS)))

    def transcript(self, session_id: str, paths: list[Path]) -> None:
        reader = past.SessionReader(session_id, self._judged)
        for path in paths:
            rows = Lines(str(path), Row)
            try:
                for row in rows:
                    at = row.timestamp.timestamp() if row.timestamp else 0
                    if row.is_message and self._is_new(session_id, row.uuid, at):
                        reader.add(row, at)
            except OSError:
                self.imported.unreadable.append(path)
            self.imported.skipped_lines += rows.skipped
            self._advance(files.size(str(path)))
        self._count(reader.finish())

    def history(self, path: Path, with_transcript: Container[str | None]) -> None:
        sessions: dict[str, list[Event]] = {}
        rows, earliest = Lines(str(path), past.HistoryRow), self.recorded.earliest(NAMELESS)
        for row in rows:
            at = row.timestamp / 1000
            if not (row.is_prompt and 0 < at < past.LATEST_S) or row.session_id in with_transcript:
                continue
            if not row.session_id and at >= earliest - 60:
                continue  # with no id, it cannot be told from what is recorded
            now = past.stamp((row.session_id or "")[:MAX_NAME_CHARS], at)
            name = now["session_id"] or f"{NAMELESS}{records.utc(at + now['utc_offset_s']).date()}"
            now["session_id"] = name
            if self._is_new(name, None, at):
                prompt = self._judged(Heard(Prompt(**now), row.display))
                sessions.setdefault(name, []).append(prompt)
        for prompts in sessions.values():
            self._count(sorted(prompts, key=lambda prompt: prompt.at))
        self.imported.skipped_lines += rows.skipped
        self._advance(files.size(str(path)))

    def _judged(self, heard: Heard) -> Event:
        return self._judge.judge(heard, self._config).event

    def _is_new(self, session_id: str, row_id: str | None, at: float) -> bool:
        if not 0 < at < past.LATEST_S or self.recorded.is_copy(session_id, at):
            return False
        if row_id:
            if hash(row_id) in self._seen_rows:
                return False
            self._seen_rows.add(hash(row_id))
        return not self.recorded.covers(session_id, at)

    def _count(self, session: list[Event]) -> None:
        if not any(isinstance(event, Prompt | ToolCall) for event in session):
            return
        lines = service.recount(session, self._config.settings)
        for line in lines:
            if isinstance(line, SessionRecord | SittingRecord):
                line.imported = True
        self._write(lines)

    def _write(self, lines: list[Record]) -> None:
        if not lines:
            return
        with self._store as store:
            store.append(lines)
        for line in lines:
            if isinstance(line, SessionRecord):
                self.recorded.add(line)
                kind = self.imported.headless if line.attended is False else self.imported.sessions
                kind.add(line.session_id)
                self.imported.prompts += line.turn_count or 0
            self.imported.tool_calls += isinstance(line, ToolRecord) and line.attended


def _session_of(transcript: Path) -> str:
    """The client names the file for it, but for the subagents of older clients. So may a person."""
    if re.fullmatch("[0-9a-f-]{36}", transcript.stem):
        return transcript.stem
    return (_last(b"sessionId", transcript) or transcript.stem)[:MAX_NAME_CHARS]


def _last_stamp(transcript: Path) -> str:
    return _last(b"timestamp", transcript)


def _last(key: bytes, path: Path) -> str:
    try:
        tail = files.read(str(path), TAIL_BYTES, max(0, files.size(str(path)) - TAIL_BYTES))
    except OSError:
        return ""
    found = re.findall(rb'"%s": ?"([^"\\]+)"' % key, tail or b"")
    return found[-1].decode("utf-8", "replace") if found else ""
