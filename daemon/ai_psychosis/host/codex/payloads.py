"""Codex's hook payloads, and the events that they are."""

import re
from functools import partial
from typing import ClassVar

import msgspec
from msgspec import UNSET, UnsetType, structs

from ...base import files
from ...engine.events import EDIT, OTHER, Event, Notice, Prompt, Reply, ToolCall
from .. import events, hooks
from ..calls import Call
from ..commands import our_command
from ..events import Heard, Peek, Stamp
from ..hooks import MAX_NAME_CHARS, Envelope
from . import NAME, rollout, tools
from .rollout import first_words

__all__ = ["command_in", "decode", "first_words", "hear"]

# A skill is called by name. Given only our commands, the client makes skills with a longer one.
_SKILL = r"\s*\$(?:ai-psychosis:)?(?:source-command-)?(interaction-[a-z]+)(?:\s+|$)"
_THREAD = r"rollout-.*-([0-9a-f]{8}-[0-9a-f-]{27})\.jsonl$"


class Payload(hooks.Payload):
    HOST: ClassVar[str] = NAME

    transcript_path: str | UnsetType | None = UNSET  # type: ignore[assignment]
    tool_use_id: str | None = None

    @property
    def rollout_path(self) -> str:
        return self.transcript_path or ""

    @property
    def is_marked(self) -> bool:
        return self.turn_id is not None or bool(re.search(_THREAD, self.rollout_path[-200:]))

    @property
    def is_own(self) -> bool:
        """False in a subagent or a review. Those have this session's id, but their own rollout."""
        thread = re.search(_THREAD, self.rollout_path[-200:])
        has_threads_id = len(self.session_id or "") == len(thread[1]) if thread else False
        return not (self.agent_id or (thread and has_threads_id and thread[1] != self.session_id))

    @property
    def command(self) -> str | None:
        is_prompt = self.hook_event_name == hooks.PROMPT
        return command_in(self.prompt or "")[0] if is_prompt and self.is_own else None


decode = msgspec.json.Decoder(Payload).decode


def command_in(prompt: str) -> tuple[str | None, str]:
    """Which of our commands the prompt begins with, if any, and what follows it."""
    found = re.match(_SKILL, prompt) if "$" in prompt[:100] else None
    return (our_command(found[1]), prompt[found.end() :]) if found else (None, "")


def hear(payload: hooks.Payload, envelope: Envelope, peek: Peek) -> Heard:
    assert isinstance(payload, Payload)
    path, is_own = payload.rollout_path, payload.is_own
    session = peek((payload.session_id or "")[:MAX_NAME_CHARS])
    begins_turn = is_own and payload.hook_event_name in (hooks.START, hooks.PROMPT)
    if session and not begins_turn:
        attended = session.attended
    else:  # only a script can ask for a session with no rollout
        attended = payload.transcript_path is not None and rollout.is_attended(path)
    event = _event(payload, events.stamp_of(payload, envelope, attended and envelope.attended))
    project = _project(payload, envelope)
    heard = events.heard_of(payload, envelope, event, project, is_own)
    if payload.command:
        return structs.replace(heard, words=command_in(heard.words)[1])
    if payload.is_tool_call:
        examine = partial(tools.examine, _call(payload, project), path, payload.tool_use_id or "")
        return structs.replace(heard, examine=examine)
    if session and isinstance(event, Prompt | Reply):
        since = session.facts_at or session.start
        return structs.replace(heard, examine=partial(tools.catch_up, path, since, project))
    return heard


def _event(payload: Payload, stamp: Stamp) -> Event:
    name = payload.hook_event_name
    if payload.is_tool_call:
        tool_name = (payload.tool_name or "")[:MAX_NAME_CHARS]
        kind = EDIT if tool_name == tools.PATCH else OTHER
        return ToolCall(**stamp, tool_name=tool_name, kind=kind, by_subagent=not payload.is_own)
    if not payload.is_own:
        return Event(**stamp)
    if name == hooks.STOP:
        is_continued = bool(payload.stop_hook_active)
        return Reply(**stamp, model=events.model_of(payload), is_continued=is_continued)
    if name == hooks.PROMPT:
        return Notice(**stamp) if payload.command else _prompt(payload, stamp)
    return events.plain_event(payload, stamp)


def _prompt(payload: Payload, stamp: Stamp) -> Prompt:
    path = payload.rollout_path
    turn = next(rollout.turns(path), rollout.Body())
    if turn.trigger == rollout.QUEUED:  # a script sent the first; any more were typed meanwhile
        last = next(rollout.completed(path, rollout.TYPED), None)
        stamp["attended"] &= last is not None and last[0].turn_id == turn.turn_id
    return Prompt(
        **stamp,
        length=len(payload.prompt or ""),
        transcript_bytes=files.size(path),
        in_plan_mode=turn.collaboration_mode_kind == "plan",
    )


def _project(payload: Payload, envelope: Envelope) -> str:
    """A tool call's `cwd` is where its command ran."""
    folder, hooks_folder = payload.cwd or "", envelope.project_dir
    if not payload.is_tool_call:
        return folder or hooks_folder
    if hooks_folder and f"{folder}/".startswith(f"{hooks_folder}/"):
        return hooks_folder
    return rollout.head(payload.rollout_path).cwd or folder


def _call(payload: Payload, project: str) -> Call:
    return Call(
        name=payload.tool_name or "",
        given=payload.tool_input,
        response=payload.tool_response,
        project=project,
        folder=payload.cwd or "",
    )
