"""The engine events that a past session's hooks would have given, read from the client's files."""

import time
from collections.abc import Callable

from msgspec import Struct, structs

from ..engine.events import Event, Prompt, Reply, ToolCall
from . import hooks, tools
from .events import Heard, Stamp
from .hooks import MAX_NAME_CHARS
from .transcript import Row

LATEST_S = 32_000_000_000
# The client handles these itself, and fires no UserPromptSubmit.
_BUILT_IN_COMMANDS = """
    add-dir agents branch bug clear compact config context cost doctor effort exit export fast
    feedback fork help hooks ide login logout mcp memory model new permissions plugin plugins quit
    reload-plugins rename reset resume rewind sandbox skills stats status tasks terminal-setup
    theme upgrade usage vim
"""


class HistoryRow(Struct, rename="camel"):
    """A line of history.jsonl, which holds what was typed and outlives the transcripts."""

    display: str
    timestamp: float  # milliseconds
    session_id: str | None = None

    @property
    def is_prompt(self) -> bool:
        first_word = (self.display.split(None, 1) or [""])[0]
        is_built_in = first_word[:1] == "/" and first_word[1:] in _BUILT_IN_COMMANDS.split()
        return first_word[:1] not in ("", "!") and not is_built_in and hooks.is_typed(self.display)


def stamp(session_id: str, at: float, attended: bool = True) -> Stamp:
    offset_s = time.localtime(at).tm_gmtoff
    return {"session_id": session_id, "at": at, "utc_offset_s": offset_s, "attended": attended}


class SessionReader:
    """Takes one session's rows in the order of its files.

    `judge` finds the signals in each prompt and reply as it comes, so no words pile up in memory.
    """

    def __init__(self, session_id: str, judge: Callable[[Heard], Event]) -> None:
        self._session_id = session_id
        self._judge = judge
        self._events: list[Event] = []
        self._calls: dict[str, ToolCall] = {}
        self._attended: bool | None = None
        self._opening = ""
        self._turn_ends_at: float | None = None  # set while Claude's last row was words alone

    def add(self, row: Row, at: float) -> None:
        if self._attended is None:
            self._attended = row.attended
        now = stamp(self._session_id, at, self._attended)
        if row.type == "assistant":
            self._add_reply(row, now)
        elif results := [block for block in row.blocks if block.type == "tool_result"]:
            for result in results:
                call = self._calls.pop(result.tool_use_id, None)
                if call and not row.never_ran(result):
                    self._events.append(structs.replace(call, at=at, failed=bool(result.is_error)))
        elif not row.is_sidechain:
            self._add_submission(row, now)

    def finish(self) -> list[Event]:
        self._end_turn()
        return sorted([*self._events, *self._calls.values()], key=lambda event: event.at)

    def _add_reply(self, row: Row, now: Stamp) -> None:
        if words := row.reply_text:
            self._opening = self._opening or words
            self._turn_ends_at = now["at"]
        for block in row.blocks:
            if block.type == "tool_use" and block.name:
                name = block.name[:MAX_NAME_CHARS]
                call = ToolCall(
                    **now, tool_name=name, kind=tools.kind_of(name), by_subagent=row.is_sidechain
                )
                if unanswered := self._calls.get(block.id):
                    self._events.append(unanswered)
                self._calls[block.id] = call
                self._turn_ends_at = self._turn_ends_at if row.is_sidechain else None

    def _add_submission(self, row: Row, now: Stamp) -> None:
        words = row.prompt_text
        if row.is_interruption:
            self._turn_ends_at = None  # no Stop comes
        elif words is not None and hooks.is_typed(words):
            self._end_turn()
            self._opening = ""
            self._events.append(self._judge(Heard(Prompt(**now), words)))
        elif row.type == "user":
            self._end_turn()
            if words is not None or row.prompt_source == "system":
                self._events.append(Event(**now))

    def _end_turn(self) -> None:
        if self._opening and self._turn_ends_at:
            ended = stamp(self._session_id, self._turn_ends_at, bool(self._attended))
            self._events.append(self._judge(Heard(Reply(**ended), self._opening)))
        self._turn_ends_at = None
