"""The engine events that a past session's hooks would have given, read from its rollouts."""

from datetime import datetime
from functools import partial
from pathlib import Path

from ...engine.events import EDIT, OTHER, Notice, Prompt, Reply, Start, ToolCall
from ...store.history import Lines
from .. import earlier
from ..events import Heard, Stamp
from ..hooks import MAX_NAME_CHARS
from . import NAME, rollout, tools
from .payloads import command_in
from .rollout import Body, Item


class Row(rollout.Row):
    timestamp: datetime | None = None


class SessionReader(earlier.Reader, kw_only=True):
    has_prompts: bool = False  # older clients wrote other rows
    _head: Body | None = None  # of the file being read
    _attended: bool | None = None
    _is_queued: bool = False
    _opening: str = ""
    _closing: str = ""
    _model: str = ""

    def read(self, path: Path) -> None:
        rows, self._head = Lines(str(path), Row), None
        for row in rows:
            at = row.timestamp.timestamp() if row.timestamp else 0
            if row.payload and row.type == rollout.HEAD:
                self._head = self._head or row.payload
            elif row.payload and self._head and 0 < at < earlier.LATEST_S:
                self._add(row.payload, self._head, at)
        self.skipped_lines += rows.skipped

    def _add(self, body: Body, head: Body, at: float) -> None:
        if self._attended is None:
            self._attended = head.was_begun_by_person
        if body.item:
            self.has_prompts |= body.item.type == rollout.TYPED
            # A subagent's file may copy its parent's rows.
            if self.is_new(body.item.id and f"{self.session_id} {body.item.id}", at):
                self._add_item(body.item, head, at)
        elif head.is_subagents:
            return
        elif body.type == rollout.TURN_BEGAN:
            self._begin_turn(body.trigger, at)
        elif body.type == rollout.TURN_ENDED and self._opening:
            reply = Reply(**self._stamp(at), model=self._model)
            self.events.append(self.judge(Heard(reply, self._closing, self._opening)))
            self._opening = ""
        elif isinstance(body.model, str):
            self._model = body.model[:MAX_NAME_CHARS]

    def _begin_turn(self, trigger: str | None, at: float) -> None:
        self._opening, self._is_queued = "", trigger == rollout.QUEUED
        attended = {rollout.BY_PERSON: True, rollout.BY_SCRIPT: False}.get(trigger or "")
        if attended not in (None, self._attended):
            self._attended = attended
            if self.events:
                self.events.append(Start(**self._stamp(at), source="resume"))

    def _add_item(self, item: Item, head: Body, at: float) -> None:
        now, examine = self._stamp(at), partial(tools.examine_item, item, head.cwd or "")
        if item.type in (rollout.RAN, rollout.PATCHED, rollout.CALLED):
            # No hook fires for a command that was refused, or for a patch that failed.
            is_patch = item.type == rollout.PATCHED
            if item.status == "declined" or (is_patch and item.status == "failed"):
                return
            call = ToolCall(
                **now,
                tool_name=tools.name_of(item)[:MAX_NAME_CHARS],
                kind=EDIT if is_patch else OTHER,
                by_subagent=head.is_subagents,
            )
            event = Notice(**now) if item.is_persons_command else call
            self.events.append(self.judge(Heard(event, examine=examine)))
        elif head.is_subagents:
            return
        elif item.type == rollout.SAID and (words := item.words.strip()):
            self._opening, self._closing = self._opening or words, words
        elif item.type == rollout.TYPED:
            is_persons = not (self._is_queued or command_in(item.words)[0])
            heard = Heard(Prompt(**now), item.words) if is_persons else Heard(Notice(**now))
            self.events.append(self.judge(heard))
            self._is_queued = False

    def _stamp(self, at: float) -> Stamp:
        return earlier.stamp(NAME, self.session_id, at, bool(self._attended))
