"""The engine events that a past session's hooks would have given, read from the client's files."""

from functools import partial
from pathlib import Path

from msgspec import field, structs

from ...engine.events import EDIT, OTHER, Event, Notice, Prompt, Reply, ToolCall
from ...store.history import Lines
from .. import earlier
from ..calls import Call, text_of
from ..events import Heard, Stamp
from ..hooks import MAX_NAME_CHARS
from . import NAME, front_ends, tools
from .transcript import Row

stamp = partial(earlier.stamp, NAME)


class SessionReader(earlier.Reader, kw_only=True):
    _calls: dict[str, tuple[ToolCall, Call]] = field(default_factory=dict)
    _attended: bool | None = None
    _opening: str = ""
    _closing: str = ""
    _project: str = ""
    _model: str = ""
    _turn_ends_at: float | None = None  # set while Claude's last row was words alone

    def read(self, path: Path) -> None:
        rows = Lines(str(path), Row)
        for row in rows:
            if row.is_warm_up:
                break
            at = row.timestamp.timestamp() if row.timestamp else 0
            if row.is_message and self.is_new(row.uuid, at):
                self._add(row, at)
            elif row.attended and self.lacks_sitting(at) and row.prompt_text is not None:
                self.uncounted_prompts.append(at)
        self.skipped_lines += rows.skipped

    def _add(self, row: Row, at: float) -> None:
        if self._attended is None:
            is_from_sdk = front_ends.is_built_on_sdk(row.entrypoint or "")
            self._attended = row.attended or (is_from_sdk and self.sdk_attended)
        now = stamp(self.session_id, at, self._attended)
        if row.type == "assistant":
            self._add_reply(row, now)
        elif results := [block for block in row.blocks if block.type == "tool_result"]:
            for result in results:
                begun = self._calls.pop(result.tool_use_id, None)
                if begun and not row.never_ran(result):
                    error = text_of(result.content) if result.is_error else None
                    call = structs.replace(begun[1], response=row.tool_use_result, error=error)
                    self.events.append(self._examined(structs.replace(begun[0], at=at), call))
        elif not row.is_sidechain:
            self._add_submission(row, now)

    def finish(self) -> list[Event]:
        self._end_turn()
        self.events += [self._examined(*each) for each in self._calls.values()]
        return super().finish()

    def _examined(self, event: ToolCall, call: Call) -> Event:
        return self.judge(Heard(event, examine=partial(tools.examine, call)))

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
                    self.events.append(self._examined(*unanswered))
                self._project = self._project or row.cwd or ""
                details = Call(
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
            self.events.append(self.judge(Heard(Prompt(**now), words)))
        elif row.type == "user":
            self._end_turn()
            if row.prompt_source == "system":
                notice = "".join(block.text for block in row.blocks)
                examine = partial(tools.examine_notice, notice)
                self.events.append(self.judge(Heard(Notice(**now), examine=examine)))

    def _end_turn(self) -> None:
        if self._opening and self._turn_ends_at:
            ended = stamp(self.session_id, self._turn_ends_at, bool(self._attended))
            reply = Reply(**ended, model=self._model)
            self.events.append(self.judge(Heard(reply, self._closing, self._opening)))
            self._opening = ""
        self._turn_ends_at = None
