"""What the readers of every client's past sessions share."""

import re
import time
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from ..base import files
from ..engine.events import Event
from .events import CLIENTS, Heard, Stamp

LATEST_S = 32_000_000_000
HISTORY = "history.jsonl"  # in a client's home: what was typed, which outlives the transcripts
TAIL_BYTES = 1 << 16


class Typed(Struct):
    """A line of a client's history."""

    @property
    def entry(self) -> tuple[str, float, str]:
        """Its session's id, or "" if it names none; its time; and its words."""
        raise NotImplementedError

    @property
    def is_prompt(self) -> bool:
        """The file also holds what never became a prompt: shell lines, and commands."""
        raise NotImplementedError


class Reader(Struct, kw_only=True):
    """Takes one session's files in turn, and gives the events that its hooks would have given.

    `judge` finds the signals in each prompt and reply as it comes, so no words pile up in memory.
    """

    session_id: str
    judge: Callable[[Heard], Event]
    is_new: Callable[[str | None, float], bool]  # of a row's id and time; ask once for each row
    lacks_sitting: Callable[[float], bool]
    sdk_attended: bool = False

    events: list[Event] = []
    uncounted_prompts: list[float] = []  # the times of those that are not new and lack a sitting
    skipped_lines: int = 0
    has_prompts: bool = True  # False: none could be made out, so the history has to serve

    def read(self, path: Path) -> None:
        """Raises OSError."""
        raise NotImplementedError

    def finish(self) -> list[Event]:
        return sorted(self.events, key=lambda event: event.at)


def stamp(host_name: str, session_id: str, at: float, attended: bool = True) -> Stamp:
    return {
        "session_id": session_id,
        "at": at,
        "utc_offset_s": time.localtime(at).tm_gmtoff,
        "attended": attended,
        "client": CLIENTS[host_name],
    }


def last_value(key: bytes, path: Path) -> str:
    """The last text under that key in a file of JSON lines; "" if there is none near its end."""
    try:
        tail = files.read(str(path), TAIL_BYTES, max(0, files.size(str(path)) - TAIL_BYTES))
    except OSError:
        return ""
    found = re.findall(rb'"%s": ?"([^"\\]+)"' % key, tail or b"")
    return found[-1].decode("utf-8", "replace") if found else ""
