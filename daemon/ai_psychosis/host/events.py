"""Read a hook's payload, once, into terms that know nothing of the client."""

from collections.abc import Callable
from typing import TypedDict

from msgspec import Struct

from ..engine.events import Client, End, Event, Start
from ..engine.state import Session
from ..evidence.facts import Fact
from . import HOSTS, hooks
from .hooks import MAX_NAME_CHARS, Envelope, Payload

SOURCES = ("startup", "resume", "clear", "compact", "fork")
CLIENTS = {
    h.NAME: Client(h.NAME, h.ASSISTANT, h.COMMANDS, h.TAKES_NOTE_AT_STOP, h.MAX_NOTE_CHARS)
    for h in HOSTS
}
_HOSTS = {host.NAME: host for host in HOSTS}

Peek = Callable[[str], Session | None]  # the live session with that id; it never fails
Examined = tuple[str, list[Fact]]  # a call's kind for the engine, and the facts for the ledger


class Stamp(TypedDict):
    """The fields that every event has."""

    session_id: str
    at: float
    utc_offset_s: int
    attended: bool
    client: Client


class Heard(Struct, frozen=True):
    """An event with no signals yet, and the words in which to look for them."""

    event: Event
    words: str = ""  # the prompt, the reply, or the arguments of a command
    opening: str | None = None  # of a reply whose first words are not its closing message
    command: str | None = None  # which of our commands it is
    examine: Callable[[], Examined] | None = None  # called only if the event will be counted
    project_dir: str = ""
    transcript_path: str = ""
    takes_notices: bool = False  # whether a line about the plugin itself may go out now
    is_from_sdk: bool = False  # the config says whether a person is there
    hides_lines: bool = False  # the person sees only what the assistant says
    reaches_assistant: bool = False  # a note in this hook's answer would, and not a subagent
    event_name: str = ""  # the client's, which the answer has to repeat
    event_id: str = ""  # the same in every attempt to handle one hook


def hear(payload: Payload, envelope: Envelope, peek: Peek = lambda _: None) -> Heard | None:
    """None if the payload is nothing that we count or answer."""
    if not (payload.is_known or payload.command):
        return None
    return _HOSTS[payload.HOST].live().hear(payload, envelope, peek)


def first_words(heard: Heard, offset: int) -> str:
    """What the assistant said first in the turn that began at `offset`; "" if not found."""
    return _HOSTS[heard.event.client.name].live().first_words(heard.transcript_path, offset)


# The rest is for each client's `hear`.


def stamp_of(payload: Payload, envelope: Envelope, attended: bool) -> Stamp:
    return {
        "session_id": (payload.session_id or "")[:MAX_NAME_CHARS],
        "at": envelope.at,
        "utc_offset_s": envelope.utc_offset_s,
        "attended": attended,
        "client": CLIENTS[payload.HOST],
    }


def model_of(payload: Payload) -> str:
    return payload.model[:MAX_NAME_CHARS] if isinstance(payload.model, str) else ""


def plain_event(payload: Payload, stamp: Stamp) -> Event:
    """A session's start or end, or else a mere sign of life."""
    if payload.hook_event_name == hooks.START:
        source = payload.source or "startup"
        known = source if source in SOURCES else "other"
        return Start(**stamp, source=known, model=model_of(payload))
    return End(**stamp) if payload.hook_event_name == hooks.END else Event(**stamp)


def heard_of(
    payload: Payload, envelope: Envelope, event: Event, project_dir: str, is_own: bool
) -> Heard:
    """What holds in any client. `is_own` is False for what a subagent says or does."""
    name = payload.hook_event_name
    words = {hooks.PROMPT: payload.prompt, hooks.STOP: payload.last_assistant_message}
    return Heard(
        event,
        words.get(name) or "",
        command=payload.command,
        project_dir=project_dir,
        transcript_path=payload.transcript_path or "",
        takes_notices=is_own and name in (hooks.START, hooks.PROMPT) and not payload.command,
        reaches_assistant=is_own and (name == hooks.PROMPT or payload.is_tool_call),
        event_name=name,
        event_id=envelope.event_id,
    )
