"""Find the files that there are to import."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ..host import HOSTS, folders
from ..host.earlier import HISTORY, last_value
from ..host.hooks import MAX_NAME_CHARS
from ..host.protocol import Host
from ..store import history, records


class Sources(Struct):
    """The files that there are to import."""

    originals: list[Path] = []
    transcripts: dict[str, list[Path]] = {}  # by session id: its own file, then its subagents'
    histories: list[Path] = []
    unreadable: list[Path] = []  # folders that are closed, and links that lead nowhere
    orphans: list[Path] = []  # subagents' files that the client left when it deleted their session

    @property
    def files(self) -> list[Path]:
        kept = [
            each / name for each in self.originals for name in (records.SESSIONS, records.EVENTS)
        ]
        return [*kept, *(p for group in self.transcripts.values() for p in group), *self.histories]


def find_sources(path: Path | None, data_dir: str) -> Sources:
    """`path` is a client's folder, a folder of transcripts, the original's data, or one file."""
    sources = Sources(_originals(path, data_dir))
    if not path:
        found = [file for h in HOSTS for file in _in_home(h, Path(folders.home(h)), sources)]
    elif path.is_file():
        beside = path.with_suffix("")  # its subagents' files, if it has any
        found = [path, *(_walk(beside, sources) if beside.is_dir() else [])]
    elif owners := [host for host in HOSTS if host.past().is_home(path)]:
        found = [file for host in owners for file in _in_home(host, path, sources)]
    else:
        found = [*_walk(path, sources)]
    found = sorted(set(found))
    sources.histories = [file for file in found if file.name == HISTORY]
    parts = [
        (*writer_of(file).past().session_of(file), file)
        for file in found
        if file.name not in (HISTORY, *records.FILES.values())
    ]
    for session_id, is_subagents, file in sorted(parts, key=lambda part: part[1]):
        if is_subagents and session_id[:MAX_NAME_CHARS] not in sources.transcripts:
            sources.orphans.append(file)
        else:
            sources.transcripts.setdefault(session_id[:MAX_NAME_CHARS], []).append(file)
    return sources


def writer_of(file: Path) -> Host:
    """The client whose transcript or history it is. The first client is asked last."""
    try:
        lines = (line for chunk in history.chunks(str(file)) for line in chunk.splitlines())
        first = next(filter(bytes.strip, lines), b"")
    except OSError:  # reading it in earnest will say so
        first = b""
    return next(host for host in reversed(HOSTS) if host.past().wrote(first))


def last_stamp(transcript: Path) -> str:
    """When its last row was written, as text that sorts."""
    return last_value(b"timestamp", transcript)


def _in_home(host: Host, home: Path, sources: Sources) -> Iterator[Path]:
    for name in host.past().TRANSCRIPT_FOLDERS:
        yield from _walk(home / name, sources)
    yield from home.glob(HISTORY)


def _originals(path: Path | None, data_dir: str) -> list[Path]:
    names = [(host, name) for host in HOSTS for name in host.ORIGINAL_DATA_NAMES]
    if path:
        candidates = [path.parent if path.name in (records.SESSIONS, records.EVENTS) else path]
        candidates += [path / "plugins" / "data" / name for _, name in names]
    else:
        candidates = [Path(folders.plugin_data(name, host)) for host, name in names]
    return [
        folder
        for folder in candidates
        if (folder / records.SESSIONS).is_file() or (folder / records.EVENTS).is_file()
        if folder.resolve() != Path(data_dir).resolve()
    ]


def _walk(top: Path, sources: Sources) -> Iterator[Path]:
    """The .jsonl files below `top`, through links, each once however many ways lead to it."""
    seen: set[str] = set()

    def is_new(path: Path) -> bool:
        real = os.path.realpath(path)
        was_seen = real in seen
        seen.add(real)
        return not was_seen

    def failed(error: OSError) -> None:
        if os.path.lexists(error.filename):
            sources.unreadable.append(Path(error.filename))

    is_new(top)
    for folder, below, names in os.walk(top, onerror=failed, followlinks=True):
        below[:] = [name for name in sorted(below) if is_new(Path(folder, name))]
        for file in (Path(folder, name) for name in sorted(names)):
            if not os.path.exists(file):
                sources.unreadable.append(file)
            elif file.suffix == ".jsonl" and file.is_file() and is_new(file):
                yield file
