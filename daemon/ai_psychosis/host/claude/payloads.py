"""Claude Code's hook payloads, and the events that they are."""

from functools import partial
from typing import ClassVar

import msgspec
from msgspec import Raw, Struct, structs

from ...base import files
from ...engine.events import EDIT, OTHER, Event, Notice, Prompt, Reply, ToolCall, WakeUp
from .. import events, hooks
from ..calls import Call, text_of
from ..commands import our_command
from ..events import Heard, Peek
from ..hooks import MAX_NAME_CHARS, Envelope
from . import NAME, front_ends, schedule, speaker, tools

COMMAND, TOOL_FAILED = "UserPromptExpansion", "PostToolUseFailure"
MAX_WAKE_UPS = 100


class Cron(Struct):
    prompt: str | None = None
    schedule: str | None = None
    next_fire_at: float | None = None  # milliseconds; not every version sends it


class Task(Struct):
    id: str = ""
    status: str = "running"


class Payload(hooks.Payload):
    HOST: ClassVar[str] = NAME
    TOOL_CALLS: ClassVar[tuple[str, ...]] = (hooks.TOOL_CALLED, TOOL_FAILED)

    permission_mode: str | None = None
    error: Raw = Raw()
    is_interrupt: bool | None = None
    background_tasks: list[Task] | None = None
    session_crons: list[Cron] | None = None
    command_name: str | None = None
    command_args: str | None = None

    @property
    def command(self) -> str | None:
        return our_command(self.command_name or "") if self.hook_event_name == COMMAND else None


decode = msgspec.json.Decoder(Payload).decode


def hear(payload: hooks.Payload, envelope: Envelope, peek: Peek) -> Heard:
    assert isinstance(payload, Payload)
    event, project_dir = _event(payload, envelope), envelope.project_dir or payload.cwd or ""
    heard = events.heard_of(payload, envelope, event, project_dir, not payload.agent_id)
    examine = None
    if payload.is_tool_call:
        examine = partial(tools.examine, _call(payload, project_dir))
    elif isinstance(event, Notice):
        examine = partial(tools.examine_notice, heard.words)
    return structs.replace(
        heard,
        words=payload.command_args or "" if payload.command else heard.words,
        examine=examine,
        is_from_sdk=front_ends.is_built_on_sdk(envelope.entrypoint),
        hides_lines=front_ends.hides_lines(envelope.entrypoint),
    )


def first_words(path: str, offset: int) -> str:
    from . import transcript  # few hooks need it

    return transcript.first_words(path, offset)


def _event(payload: Payload, envelope: Envelope) -> Event:
    name, stamp = payload.hook_event_name, events.stamp_of(payload, envelope, envelope.attended)
    if payload.is_tool_call:
        tool_name = (payload.tool_name or "")[:MAX_NAME_CHARS]
        return ToolCall(
            **stamp,
            tool_name=tool_name,
            kind=EDIT if tool_name in tools.EDITORS else OTHER,
            by_subagent=bool(payload.agent_id),
            in_plan_mode=payload.permission_mode == "plan",
        )
    if name == hooks.STOP:
        running = (each.id for each in payload.background_tasks or [] if each.status == "running")
        return Reply(
            **stamp,
            model=events.model_of(payload),
            wake_ups=_wake_ups(payload, envelope),
            is_continued=bool(payload.stop_hook_active),
            running_tasks=frozenset(map(tools.task_number, running)),
        )
    if name == hooks.PROMPT and speaker.is_persons(prompt := payload.prompt or ""):
        transcript_bytes = files.size(payload.transcript_path or "")
        return Prompt(**stamp, length=len(prompt), transcript_bytes=transcript_bytes)
    return Notice(**stamp) if name == hooks.PROMPT else events.plain_event(payload, stamp)


def _call(payload: Payload, project_dir: str) -> Call:
    has_failed = payload.hook_event_name == TOOL_FAILED
    return Call(
        name=payload.tool_name or "",
        given=payload.tool_input,
        response=payload.tool_response,
        error=text_of(payload.error) if has_failed else None,
        was_interrupted=bool(payload.is_interrupt),
        project=project_dir,
        folder=payload.cwd or "",
        by_subagent=bool(payload.agent_id),
    )


def _wake_ups(payload: Payload, envelope: Envelope) -> tuple[WakeUp, ...]:
    def due(cron: Cron) -> float:
        if cron.next_fire_at:
            return cron.next_fire_at / 1000
        return schedule.earliest(cron.schedule or "", envelope.at, envelope.utc_offset_s)

    crons = (payload.session_crons or [])[:MAX_WAKE_UPS]
    return tuple(WakeUp(due(cron), len(cron.prompt)) for cron in crons if cron.prompt)
