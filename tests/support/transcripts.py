"""Transcripts made of rows that the real client wrote."""

import copy
import json
import uuid
from datetime import datetime, timedelta, timezone

from .history import stamp, write_lines
from .sandbox import FIXTURES

ROWS = json.loads((FIXTURES / "transcript-rows.json").read_text())
BEGAN = datetime(2026, 3, 2, 10, tzinfo=timezone.utc)
A, B, C = (str(uuid.UUID(int=n)) for n in (1, 2, 3))


def row(kind, minute, content=None, **fields):
    made = copy.deepcopy(ROWS[kind]) | fields
    made |= {"uuid": str(uuid.uuid4()), "timestamp": stamp(BEGAN + timedelta(minutes=minute))}
    if content is not None:
        made["message"]["content"] = content
    return made


def says(minute, words):
    return row("assistant_tool_use", minute, [{"type": "text", "text": words}])


def transcript(box, name, rows):
    path = box.config_dir / "projects" / "-home-project" / f"{name}.jsonl"
    write_lines(path, [each | {"sessionId": name[:36]} for each in rows])
    return path
