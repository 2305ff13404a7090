"""Put past sessions through the service, and write what the history does not hold yet."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import Struct, structs

from .. import service
from ..base import files
from ..config import Config
from ..engine.baseline import Baseline
from ..engine.events import Event, Prompt, ToolCall
from ..host import earlier
from ..host.events import Heard
from ..host.hooks import MAX_NAME_CHARS
from ..service.judging import Judge
from ..store import log, purge, records
from ..store.history import Lines
from ..store.live import Store
from ..store.records import Record, SessionRecord, SittingRecord, ToolRecord
from . import usual
from .original import OriginalFolder
from .recorded import Recorded, name_for_day
from .sources import Sources, last_stamp, writer_of


class Imported(Struct):
    """What an import added, and what it left out."""

    sessions: set[str] = set()
    headless: set[str] = set()
    prompts: int = 0
    tool_calls: int = 0
    sittings: int = 0  # of the sessions that the original plugin recorded
    skipped_lines: int = 0
    unreadable: list[Path] = []
    purged: set[str] = set()  # the sessions that lie, wholly or partly, in a purged period


def run(
    sources: Sources,
    store: Store,
    config: Config,
    advance: Callable[[int], None],
    include_purged: bool = False,
) -> Imported:
    """`advance` is told of each stretch of bytes read. Raises BusyError."""
    with purge.alone(store):
        job = _Import(store, config, advance, 0 if include_purged else purge.purged_until(store))
        job.imported.unreadable += sources.unreadable
        for folder in sources.originals:
            job.original(folder)
        # Forks copy rows. Whichever session is recorded, or else ended first, is their owner.
        for session_id, paths in sorted(
            sources.transcripts.items(),
            key=lambda item: (item[0] not in job.recorded, last_stamp(item[1][0])),
        ):
            job.transcript(session_id, paths)
        for path in sources.histories:
            job.history(path)
        usual.learn(store, config.settings, job.baseline)
        return job.imported


class _Import:
    def __init__(
        self, store: Store, config: Config, advance: Callable[[int], None], purged_until: float
    ) -> None:
        self.imported, self.baseline = Imported(), Baseline()
        self.recorded = Recorded(store)
        self._store = store
        self._config = config
        self._judge = Judge(lambda error: log.failure(store.folder, error))
        if config.model:
            self._judge.load_model(config.model_name)
        self._advance = advance
        self._purged_until = purged_until
        self._with_transcript: set[str] = set()
        self._seen_rows: set[int] = set()  # hashes: a third of the memory that the ids would take

    def original(self, folder: Path) -> None:
        source = OriginalFolder(folder, self._store, self.recorded)
        for batch in source.batches():
            kept = [each for each in batch if not self._is_purged(each.session_id, _began(each))]
            with self._store:
                self._write([*kept])
        self.imported.skipped_lines += source.skipped
        self._advance(sum(files.size(str(folder / n)) for n in (records.SESSIONS, records.EVENTS)))

    def transcript(self, session_id: str, paths: list[Path]) -> None:
        host = writer_of(paths[0])
        reader = host.past().reader()(
            session_id=session_id,
            judge=self._judged,
            is_new=partial(self._is_new, session_id),
            lacks_sitting=partial(self._lacks_sitting, session_id),
            sdk_attended=self._config.sdk_attended,
        )
        for path in paths:
            try:
                reader.read(path)
            except OSError:
                self.imported.unreadable.append(path)
            self._advance(files.size(str(path)))
        self.imported.skipped_lines += reader.skipped_lines
        if reader.has_prompts:
            self._with_transcript.add(session_id)
        self._add_sittings(host.NAME, session_id, reader.uncounted_prompts)
        # history.jsonl may have been imported first, with no session ids to say whose these are.
        is_counted = partial(self.recorded.covers_a_day, host.NAME)
        events = [e for e in reader.finish() if not (isinstance(e, Prompt) and is_counted(e.at))]
        self._count(session_id, events)

    def history(self, path: Path) -> None:
        sessions: dict[str, list[Event]] = {}
        prompted_at: dict[str, list[float]] = {}
        writer = writer_of(path)
        host, rows = writer.NAME, Lines(str(path), writer.past().typed())
        earliest = self.recorded.earliest_with_an_id(host)
        try:
            for row in rows:
                name, at, words = row.entry
                if name in self._with_transcript or not (
                    0 < at < earlier.LATEST_S and row.is_prompt
                ):
                    continue
                if not name and (at >= earliest - 60 or self.recorded.covers_a_day(host, at)):
                    continue  # with no id, it cannot be told from what is recorded
                now = earlier.stamp(host, name[:MAX_NAME_CHARS], at)
                name = now["session_id"] = now["session_id"] or name_for_day(
                    at + now["utc_offset_s"]
                )
                if self._is_new(name, None, at):
                    sessions.setdefault(name, []).append(self._judged(Heard(Prompt(**now), words)))
                elif self._lacks_sitting(name, at):
                    prompted_at.setdefault(name, []).append(at)
        except OSError:
            self.imported.unreadable.append(path)
        for name, times in prompted_at.items():
            self._add_sittings(host, name, times)
        for name, prompts in sessions.items():
            self._count(name, sorted(prompts, key=lambda prompt: prompt.at))
        self.imported.skipped_lines += rows.skipped
        self._advance(files.size(str(path)))

    def _judged(self, heard: Heard) -> Event:
        if not heard.event.attended:
            return heard.event
        return self._judge.judge(self._judge.examine(heard), self._config).event

    def _is_purged(self, session_id: str, at: float) -> bool:
        if at < self._purged_until:
            self.imported.purged.add(session_id)
        return at < self._purged_until

    def _is_new(self, session_id: str, row_id: str | None, at: float) -> bool:
        if not 0 < at < earlier.LATEST_S or self._is_purged(session_id, at):
            return False
        if self.recorded.is_copy(session_id, at):
            return False
        if row_id:
            if hash(row_id) in self._seen_rows:
                return False
            self._seen_rows.add(hash(row_id))
        return not self.recorded.covers(session_id, at)

    def _lacks_sitting(self, session_id: str, at: float) -> bool:
        return at >= self._purged_until and self.recorded.lacks_sitting(session_id, at)

    def _add_sittings(self, host: str, session_id: str, prompted_at: list[float]) -> None:
        """For a session whose counts the original plugin has, and which are not counted again."""
        prompts = [Prompt(**earlier.stamp(host, session_id, at)) for at in sorted(prompted_at)]
        new = [
            structs.replace(line, imported=True)
            for line in service.recount(prompts, self._config.settings)
            if isinstance(line, SittingRecord) and not self.recorded.holds_sitting(line)
        ]
        if new:
            with self._store:
                self._write([*new])
            self.imported.sittings += len(new)

    def _count(self, session_id: str, events: list[Event]) -> None:
        """Hooks may be counting this very session. So it is written only if they have not been."""
        while True:
            events = [event for event in events if not self.recorded.covers(session_id, event.at)]
            if not any(isinstance(event, Prompt | ToolCall) for event in events):
                return
            lines = service.recount(events, self._config.settings, self.baseline)
            for line in lines:
                if isinstance(line, SessionRecord | SittingRecord):
                    line.imported = True
            with self._store:
                if session_id not in self.recorded.catch_up():
                    self._write([line for line in lines if not self.recorded.holds_call(line)])
                    return

    def _write(self, lines: list[Record]) -> None:
        """The caller holds the lock."""
        if not lines:
            return
        self._store.append(lines)
        self.recorded.catch_up()
        for line in lines:
            if isinstance(line, SessionRecord):
                kind = self.imported.headless if line.attended is False else self.imported.sessions
                kind.add(line.session_id)
                self.imported.prompts += line.turn_count or 0
            self.imported.tool_calls += isinstance(line, ToolRecord) and line.attended


def _began(record: SessionRecord | ToolRecord) -> float:
    moment = record.ts if isinstance(record, ToolRecord) else record.start or record.end
    return moment.timestamp() if moment else 0
