"""Codex's files about earlier sessions."""

import re
from pathlib import Path

from ...store.history import Lines
from .. import earlier
from . import rollout
from .payloads import command_in
from .reader import SessionReader

TRANSCRIPT_FOLDERS: tuple[str, ...] = ("sessions", "archived_sessions")


class HistoryRow(earlier.Typed):
    session_id: str
    ts: float
    text: str

    @property
    def entry(self) -> tuple[str, float, str]:
        return self.session_id, self.ts, self.text

    @property
    def is_prompt(self) -> bool:
        is_for_client = re.match(r"\s*(?:!|/[\w-]+(?:\s|$)|$)", self.text)
        return not (is_for_client or command_in(self.text)[0])


def is_home(folder: Path) -> bool:
    return (folder / "config.toml").is_file() and (folder / "sessions").is_dir()


def wrote(first_line: bytes) -> bool:
    row = Lines("", rollout.Row).decode(first_line)
    return bool(row and row.type == rollout.HEAD) or bool(Lines("", HistoryRow).decode(first_line))


def session_of(transcript: Path) -> tuple[str, bool]:
    head = next(iter(Lines(str(transcript), rollout.Row))).payload or rollout.Body()
    return head.session_id or head.id or transcript.stem, head.is_subagents


def reader() -> type[earlier.Reader]:
    return SessionReader


def typed() -> type[earlier.Typed]:
    return HistoryRow
