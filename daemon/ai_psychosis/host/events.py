"""Read a hook's payload, once, into terms that know nothing of the client."""

from typing import TypedDict

from msgspec import Struct

from ..base import files
from ..engine.events import EDIT, OTHER, End, Event, Notice, Prompt, Reply, Start, ToolCall, WakeUp
from . import front_ends, hooks, schedule, speaker, tools
from .hooks import MAX_NAME_CHARS, Envelope, Payload

MAX_WAKE_UPS = 100
SOURCES = ("startup", "resume", "clear", "compact", "fork")


class Stamp(TypedDict):
    """The fields that every event has."""

    session_id: str
    at: float
    utc_offset_s: int
    attended: bool


class Heard(Struct, frozen=True):
    """An event with no signals yet, and the words in which to look for them."""

    event: Event
    words: str = ""  # the prompt, the reply, or the arguments of a command
    opening: str | None = None  # of a reply whose first words are not its closing message
    command: str | None = None  # which of our slash commands it is
    call: tools.Call | None = None
    project_dir: str = ""
    transcript_path: str = ""
    takes_notices: bool = False  # whether a line about the plugin itself may go out now
    is_from_sdk: bool = False  # the config says whether a person is there
    hides_lines: bool = False  # the person sees only what Claude says
    reaches_claude: bool = False  # a note in this hook's answer would, and not a subagent
    event_name: str = ""  # the client's, which the answer has to repeat
    event_id: str = ""  # the same in every attempt to handle one hook


def hear(payload: Payload, envelope: Envelope) -> Heard | None:
    """None if the payload is nothing that we count or answer."""
    if not (payload.is_known or payload.command):
        return None
    name = payload.hook_event_name
    words = {
        hooks.PROMPT: payload.prompt,
        hooks.STOP: payload.last_assistant_message,
        hooks.COMMAND: payload.command_args,
    }
    project_dir = envelope.project_dir or payload.cwd or ""
    return Heard(
        _event(payload, envelope),
        words.get(name) or "",
        command=payload.command,
        call=_call(payload, project_dir) if name in hooks.TOOL_CALLS else None,
        project_dir=project_dir,
        transcript_path=payload.transcript_path or "",
        takes_notices=name in (hooks.START, hooks.PROMPT),
        is_from_sdk=front_ends.is_built_on_sdk(envelope.entrypoint),
        hides_lines=front_ends.hides_lines(envelope.entrypoint),
        reaches_claude=name in (hooks.PROMPT, *hooks.TOOL_CALLS) and not payload.agent_id,
        event_name=name,
        event_id=envelope.event_id,
    )


def _event(payload: Payload, envelope: Envelope) -> Event:
    name = payload.hook_event_name
    stamp: Stamp = {
        "session_id": (payload.session_id or "")[:MAX_NAME_CHARS],
        "at": envelope.at,
        "utc_offset_s": envelope.utc_offset_s,
        "attended": envelope.attended,
    }
    model = payload.model[:MAX_NAME_CHARS] if isinstance(payload.model, str) else ""
    if name == hooks.START:
        source = payload.source or "startup"
        return Start(**stamp, source=source if source in SOURCES else "other", model=model)
    if name == hooks.END:
        return End(**stamp)
    if name in hooks.TOOL_CALLS:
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
            model=model,
            wake_ups=_wake_ups(payload, envelope),
            is_continued=bool(payload.stop_hook_active),
            running_tasks=frozenset(map(tools.task_number, running)),
        )
    if name == hooks.PROMPT and speaker.is_persons(prompt := payload.prompt or ""):
        transcript_bytes = files.size(payload.transcript_path or "")
        return Prompt(**stamp, length=len(prompt), transcript_bytes=transcript_bytes)
    return Notice(**stamp) if name == hooks.PROMPT else Event(**stamp)


def _call(payload: Payload, project_dir: str) -> tools.Call:
    has_failed = payload.hook_event_name == hooks.TOOL_FAILED
    return tools.Call(
        name=payload.tool_name or "",
        given=payload.tool_input,
        response=payload.tool_response,
        error=tools.text_of(payload.error) if has_failed else None,
        was_interrupted=bool(payload.is_interrupt),
        project=project_dir,
        folder=payload.cwd or "",
        by_subagent=bool(payload.agent_id),
    )


def _wake_ups(payload: Payload, envelope: Envelope) -> tuple[WakeUp, ...]:
    def due(cron: hooks.Cron) -> float:
        if cron.next_fire_at:
            return cron.next_fire_at / 1000
        return schedule.earliest(cron.schedule or "", envelope.at, envelope.utc_offset_s)

    crons = (payload.session_crons or [])[:MAX_WAKE_UPS]
    return tuple(WakeUp(due(cron), len(cron.prompt)) for cron in crons if cron.prompt)
