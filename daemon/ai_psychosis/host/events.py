"""Turn a hook's payload into an engine event. The words stop here."""

from typing import TYPE_CHECKING, TypedDict

from msgspec import structs

from ..engine.events import End, Event, Prompt, Reply, Start, ToolCall, WakeUp
from ..store import files
from . import hooks
from .hooks import MAX_NAME_CHARS, Envelope, Payload

if TYPE_CHECKING:
    from ..detect import Analysis

MAX_WAKE_UPS = 100
SOURCES = ("startup", "resume", "clear", "compact", "fork")


class Stamp(TypedDict):
    session_id: str
    at: float
    utc_offset_s: int
    attended: bool


def stamp_of(payload: Payload, envelope: Envelope) -> Stamp:
    return {
        "session_id": (payload.session_id or "")[:MAX_NAME_CHARS],
        "at": envelope.at,
        "utc_offset_s": envelope.utc_offset_s,
        "attended": envelope.attended,
    }


def from_hook(
    payload: Payload, stamp: Stamp, analysis: "Analysis | None", in_crisis: bool
) -> Event:
    """`analysis` is of the prompt or the reply, if there is one to analyse."""
    name = payload.hook_event_name
    if name == hooks.START:
        source = payload.source or "startup"
        return Start(**stamp, source=source if source in SOURCES else "other")
    if name == hooks.END:
        return End(**stamp)
    if name in hooks.TOOL_CALLS:
        return ToolCall(
            **stamp,
            tool_name=(payload.tool_name or "")[:MAX_NAME_CHARS],
            by_subagent=bool(payload.agent_id),
            in_plan_mode=payload.permission_mode == "plan",
        )
    if analysis is None:
        return Event(**stamp)
    if name == hooks.STOP:
        wake_ups = tuple(
            WakeUp(cron.next_fire_at / 1000, len(cron.prompt))
            for cron in (payload.session_crons or [])[:MAX_WAKE_UPS]
            if cron.prompt and cron.next_fire_at
        )
        return reply(stamp, analysis, wake_ups)
    transcript_bytes = files.size(payload.transcript_path or "")
    event = prompt(stamp, analysis)
    return structs.replace(
        event,
        length=len(payload.prompt or ""),
        transcript_bytes=transcript_bytes,
        hold_alerts=in_crisis,
    )


def prompt(stamp: Stamp, analysis: "Analysis") -> Prompt:
    if "crisis" in analysis.flags:
        # Counted as the plainest of prompts, so that nothing on disk tells it from one.
        return Prompt(**stamp)
    return Prompt(
        **stamp,
        flags=analysis.flags,
        domains=analysis.domains,
        user_info=analysis.user_info,
        bare_pushback=analysis.bare_pushback,
    )


def reply(stamp: Stamp, analysis: "Analysis", wake_ups: tuple[WakeUp, ...] = ()) -> Reply:
    return Reply(
        **stamp,
        opens_with_praise="praise_opener" in analysis.flags,
        concedes="concession" in analysis.flags,
        wake_ups=wake_ups,
    )
