"""Find the files that there are to import."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ..base import files
from ..host import folders
from ..host.hooks import MAX_NAME_CHARS
from ..store import records

HISTORY = "history.jsonl"
TAIL_BYTES = 1 << 16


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
    """`path` is a config folder, a folder of transcripts, the original's data, or one file."""
    root = path or Path(folders.config_dir())
    sources = Sources(_originals(root, path is None, data_dir))
    if root.is_file():
        found = [root, *_walk(root.with_suffix("") / "subagents", sources)]
    elif not path or (root / "projects").is_dir():
        found = [*_walk(root / "projects", sources), *root.glob(HISTORY)]
    else:
        found = [*_walk(root, sources)]
    for file in sorted(found, key=lambda each: (_is_subagents(each), each)):
        if file.name == HISTORY:
            sources.histories.append(file)
        elif file.name not in records.FILES.values():
            owner = next((p.parent.name for p in file.parents if p.name == "subagents"), None)
            session_id = owner or _session_of(file)
            if _is_subagents(file) and session_id not in sources.transcripts:
                sources.orphans.append(file)
            else:
                sources.transcripts.setdefault(session_id, []).append(file)
    return sources


def last_stamp(transcript: Path) -> str:
    """When its last row was written, as text that sorts."""
    return _last(b"timestamp", transcript)


def _originals(root: Path, is_default: bool, data_dir: str) -> list[Path]:
    plugins = Path(folders.plugins_dir()) if is_default else root / "plugins"
    candidates = [root.parent if root.name in (records.SESSIONS, records.EVENTS) else root]
    candidates += [plugins / "data" / name for name in folders.ORIGINAL_DATA_NAMES]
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


def _is_subagents(file: Path) -> bool:
    return file.name.startswith("agent-") or "subagents" in file.parent.parts


def _session_of(transcript: Path) -> str:
    """The client names the file for it, but for the subagents of older clients. So may a person."""
    if re.fullmatch("[0-9a-f-]{36}", transcript.stem):
        return transcript.stem
    return (_last(b"sessionId", transcript) or transcript.stem)[:MAX_NAME_CHARS]


def _last(key: bytes, path: Path) -> str:
    try:
        tail = files.read(str(path), TAIL_BYTES, max(0, files.size(str(path)) - TAIL_BYTES))
    except OSError:
        return ""
    found = re.findall(rb'"%s": ?"([^"\\]+)"' % key, tail or b"")
    return found[-1].decode("utf-8", "replace") if found else ""
