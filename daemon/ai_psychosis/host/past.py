"""The engine events that a past session's hooks would have given, read from the client's files."""

import os
import time
from collections.abc import Callable

from msgspec import Struct, structs

from ..engine.events import EDIT, OTHER, Event, Notice, Prompt, Reply, ToolCall
from . import folders, front_ends, speaker, tools
from .events import Heard, Stamp
from .hooks import MAX_NAME_CHARS
from .transcript import Row

LATEST_S = 32_000_000_000


class HistoryRow(Struct, rename="camel"):
    """A line of history.jsonl, which holds what was typed and outlives the transcripts."""

    display: str
    timestamp: float  # milliseconds
    session_id: str | None = None
    project: str | None = None

    @property
    def is_prompt(self) -> bool:
        """This file also holds what never became a prompt: shell lines, and every command."""
        typed = self.display.strip()
        if typed[:1] in ("", "!") or not speaker.is_persons(typed):
            return False
        # New built-in commands keep coming, and few take arguments. So a name alone counts only
        # if it is a plugin's, or there is a file for it.
        name = speaker.command_of(typed)
        return not name or typed != f"/{name}" or ":" in name or self._has_file(name)

    def _has_file(self, name: str) -> bool:
        homes = [folders.config_dir(), *([f"{self.project}/.claude"] if self.project else [])]
        places = (f"commands/{name}.md", f"skills/{name}")
        return any(os.path.exists(f"{home}/{place}") for home in homes for place in places)


def stamp(session_id: str, at: float, attended: bool = True) -> Stamp:
    offset_s = time.localtime(at).tm_gmtoff
    return {"session_id": session_id, "at": at, "utc_offset_s": offset_s, "attended": attended}


class SessionReader:
    """Takes one session's rows in the order of its files.

    `judge` finds the signals in each prompt and reply as it comes, so no words pile up in memory.
    """

    def __init__(
        self, session_id: str, judge: Callable[[Heard], Event], sdk_attended: bool
    ) -> None:
        self._sdk_attended = sdk_attended
        self._session_id = session_id
        self._judge = judge
        self._events: list[Event] = []
        self._calls: dict[str, tuple[ToolCall, tools.Call]] = {}
        self._attended: bool | None = None
        self._opening = self._closing = self._project = self._model = ""
        self._turn_ends_at: float | None = None  # set while Claude's last row was words alone

    def add(self, row: Row, at: float) -> None:
        if self._attended is None:
            is_from_sdk = front_ends.is_built_on_sdk(row.entrypoint or "")
            self._attended = row.attended or (is_from_sdk and self._sdk_attended)
        now = stamp(self._session_id, at, self._attended)
        if row.type == "assistant":
            self._add_reply(row, now)
        elif results := [block for block in row.blocks if block.type == "tool_result"]:
            for result in results:
                begun = self._calls.pop(result.tool_use_id, None)
                if begun and not row.never_ran(result):
                    error = tools.text_of(result.content) if result.is_error else None
                    call = structs.replace(begun[1], response=row.tool_use_result, error=error)
                    self._events.append(self._examined(structs.replace(begun[0], at=at), call))
        elif not row.is_sidechain:
            self._add_submission(row, now)

    def finish(self) -> list[Event]:
        self._end_turn()
        unanswered = [self._examined(*each) for each in self._calls.values()]
        return sorted([*self._events, *unanswered], key=lambda event: event.at)

    def _examined(self, event: ToolCall, call: tools.Call) -> Event:
        return self._judge(Heard(event, call=call))

    def _add_reply(self, row: Row, now: Stamp) -> None:
        if words := row.reply_text:
            self._opening, self._closing = self._opening or words, words
            self._turn_ends_at = now["at"]
            self._model = ((row.message and row.message.model) or "")[:MAX_NAME_CHARS]
        for block in row.blocks:
            if block.type == "tool_use" and block.name:
                name = block.name[:MAX_NAME_CHARS]
                call = ToolCall(
                    **now,
                    tool_name=name,
                    kind=EDIT if name in tools.EDITORS else OTHER,
                    by_subagent=row.is_sidechain,
                )
                if unanswered := self._calls.get(block.id):
                    self._events.append(self._examined(*unanswered))
                self._project = self._project or row.cwd or ""
                details = tools.Call(
                    name=name,
                    given=block.input,
                    project=self._project,
                    folder=row.cwd or "",
                    by_subagent=row.is_sidechain,
                )
                self._calls[block.id] = call, details
                self._turn_ends_at = self._turn_ends_at if row.is_sidechain else None

    def _add_submission(self, row: Row, now: Stamp) -> None:
        words = row.prompt_text
        if row.is_interruption:
            self._turn_ends_at = None  # no Stop comes
        elif words is not None:
            self._end_turn()
            self._opening = ""
            self._events.append(self._judge(Heard(Prompt(**now), words)))
        elif row.type == "user":
            self._end_turn()
            if row.prompt_source == "system":
                notice = "".join(block.text for block in row.blocks)
                self._events.append(self._judge(Heard(Notice(**now), notice)))

    def _end_turn(self) -> None:
        if self._opening and self._turn_ends_at:
            ended = stamp(self._session_id, self._turn_ends_at, bool(self._attended))
            reply = Reply(**ended, model=self._model)
            self._events.append(self._judge(Heard(reply, self._closing, self._opening)))
            self._opening = ""
        self._turn_ends_at = None
