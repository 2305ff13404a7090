"""A hook's payload, the circumstances it came in, and its output."""

import msgspec
from msgspec import Raw, Struct

from ..base import text
from ..engine.wording import Message
from .speaker import our_command

PROMPT, COMMAND = "UserPromptSubmit", "UserPromptExpansion"
START, STOP, END = "SessionStart", "Stop", "SessionEnd"
TOOL_FAILED = "PostToolUseFailure"
TOOL_CALLS = ("PostToolUse", TOOL_FAILED)
MAX_CONTEXT_CHARS = 10_000  # beyond this the client hands the model a file path instead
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
            entrypoint=newer[0] if newer else "",
        )


class Cron(Struct):
    prompt: str | None = None
    schedule: str | None = None
    next_fire_at: float | None = None  # milliseconds; not every client sends it


class Task(Struct):
    id: str = ""
    status: str = "running"


class Payload(Struct):
    """The fields that we read."""

    hook_event_name: str
    session_id: str | None = None
    cwd: str | None = None
    transcript_path: str | None = None
    permission_mode: str | None = None
    agent_id: str | None = None
    source: str | None = None
    model: object = None  # undocumented, so its shape may change
    prompt: str | None = None
    tool_name: str | None = None
    tool_input: Raw = Raw()  # not decoded, and not copied
    tool_response: Raw = Raw()
    error: Raw = Raw()
    is_interrupt: bool | None = None
    stop_hook_active: bool | None = None
    background_tasks: list[Task] | None = None
    last_assistant_message: str | None = None
    session_crons: list[Cron] | None = None
    command_name: str | None = None
    command_args: str | None = None

    @property
    def command(self) -> str | None:
        """Which of our slash commands this expands, if any."""
        return our_command(self.command_name or "") if self.hook_event_name == COMMAND else None

    @property
    def is_known(self) -> bool:
        """Whether it is an event that we count, with the fields that counting needs."""
        if not self.session_id:
            return False
        if self.hook_event_name == PROMPT:
            return self.prompt is not None
        if self.hook_event_name in TOOL_CALLS:
            return bool(self.tool_name)
        return self.hook_event_name in (START, STOP, END)


_decode = msgspec.json.Decoder(Payload).decode


def read(raw: bytes | bytearray) -> tuple[Payload | None, bool]:
    """The payload, and whether it was nested too deeply to be read whole."""
    too_deep = False
    for attempt in (lambda whole: whole, _without_tool_data, text.repaired_json):
        try:
            return _decode(attempt(raw)), too_deep
        except RecursionError:
            too_deep = True
        except ValueError:
            pass
    return None, too_deep


def flaw(raw: bytes) -> str | None:
    """Why `read` gives no payload for this, if it does not."""
    try:
        _decode(text.repaired_json(raw))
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
    if message.for_claude and (event_name != STOP or message.goes_on):  # that forces another turn
        context = {"hookEventName": event_name, "additionalContext": message.for_claude}
        result["hookSpecificOutput"] = context
    if message.for_person:
        result["systemMessage"] = message.for_person
    return msgspec.json.encode(result) + b"\n" if result else b""
