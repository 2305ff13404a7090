"""A hook's payload, the circumstances it came in, and its output."""

from collections.abc import Callable
from typing import ClassVar

import msgspec
from msgspec import Raw, Struct, structs

from ..base import text
from ..engine.wording import Message
from . import HOSTS, named

# Every client that we know has these events, under these names.
PROMPT, TOOL_CALLED = "UserPromptSubmit", "PostToolUse"
START, STOP, END = "SessionStart", "Stop", "SessionEnd"
MAX_NAME_CHARS = 256


class Envelope(Struct, frozen=True, kw_only=True):
    """What the shim knows and the payload does not say."""

    event_id: str = ""
    at: float
    utc_offset_s: int
    attended: bool = True
    config_dir: str
    project_dir: str = ""
    entrypoint: str = ""  # which front end; shims of release 2.0 do not say
    host: str = ""  # which client; where nothing says, the payload's own fields decide

    @classmethod
    def of(cls, fields: list[str]) -> "Envelope":
        """From the fields that the shim sends."""
        event_id, at, offset, attended, config_dir, project_dir, *newer = fields
        return cls(
            event_id=event_id,
            at=float(at),
            utc_offset_s=int(offset),
            attended=attended == "1",
            config_dir=config_dir,
            project_dir=project_dir,
            **dict(zip(("entrypoint", "host"), newer, strict=False)),
        )


class Payload(Struct):
    """The fields that all clients share. Each client's `payloads` adds its own."""

    HOST: ClassVar[str]
    TOOL_CALLS: ClassVar[tuple[str, ...]] = (TOOL_CALLED,)

    hook_event_name: str
    session_id: str | None = None
    cwd: str | None = None
    transcript_path: str | None = None
    agent_id: str | None = None
    source: str | None = None
    model: object = None  # undocumented, so its shape may change
    prompt: str | None = None
    tool_name: str | None = None
    tool_input: Raw = Raw()  # not decoded, and not copied
    tool_response: Raw = Raw()
    stop_hook_active: bool | None = None
    last_assistant_message: str | None = None
    # These tell one client from another.
    turn_id: object = None
    conversation_id: object = None
    timestamp: object = None

    @property
    def command(self) -> str | None:
        """Which of our commands this asks for, if any."""
        return None

    @property
    def is_marked(self) -> bool:
        """Whether its fields alone show that it is from this class's client."""
        return False

    @property
    def is_tool_call(self) -> bool:
        return self.hook_event_name in self.TOOL_CALLS

    @property
    def is_known(self) -> bool:
        """Whether it is an event that we count, with the fields that counting needs."""
        if not self.session_id:
            return False
        if self.hook_event_name == PROMPT:
            return self.prompt is not None
        if self.is_tool_call:
            return bool(self.tool_name)
        return self.hook_event_name in (START, STOP, END)


def read(raw: bytes | bytearray, envelope: Envelope | None = None) -> tuple[Payload | None, bool]:
    """The payload, and whether it was nested too deeply to be read whole.

    There is none if the envelope names a client that we do not know, or that did not send this.
    """
    if not (envelope and envelope.host):
        for other in HOSTS[1:]:
            payload, too_deep = _read(raw, other.live().decode)
            if payload and payload.is_marked:
                return payload, too_deep
        return _read(raw, HOSTS[0].live().decode)
    if not (host := named(envelope.host)):
        return None, False
    payload, too_deep = _read(raw, host.live().decode)
    if payload and envelope.event_id:  # a real hook, whose client only its variables have named
        payload = payload if host.could_send(structs.asdict(payload), envelope.entrypoint) else None
    return payload, too_deep


def _read(
    raw: bytes | bytearray, decode: Callable[[bytes | bytearray], Payload]
) -> tuple[Payload | None, bool]:
    too_deep = False
    for attempt in (lambda whole: whole, _without_tool_data, text.repaired_json):
        try:
            return decode(attempt(raw)), too_deep
        except RecursionError:
            too_deep = True
        except ValueError:
            pass
    return None, too_deep


def flaw(raw: bytes, host_name: str = "") -> str | None:
    """Why `read` gives no payload for this, if it does not."""
    host = named(host_name) or HOSTS[0]
    try:
        host.live().decode(text.repaired_json(raw))
    except (ValueError, RecursionError) as error:
        return str(error)
    return None


def _without_tool_data(raw: bytes | bytearray) -> bytes:
    """All that counts a call comes before its input, so a flaw in the rest need not lose it."""
    end = raw.find(b'"tool_input"')
    return text.repaired_json(bytes(raw[: max(end, 0)]).rstrip(b", \r\n\t") + b"}")


def output(event_name: str, message: Message) -> bytes:
    """What the hook prints to say `message`."""
    result: dict[str, object] = {}
    if event_name == END:
        return b""
    if message.for_assistant and (
        event_name != STOP or message.goes_on
    ):  # that forces another turn
        context = {"hookEventName": event_name, "additionalContext": message.for_assistant}
        result["hookSpecificOutput"] = context
    if message.for_person:
        result["systemMessage"] = message.for_person
    return msgspec.json.encode(result) + b"\n" if result else b""
