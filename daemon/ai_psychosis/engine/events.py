"""What the engine is told. No event holds any of the person's or Claude's words."""

from msgspec import Struct

DAY_S = 86_400

# What a tool call did, whatever the client calls the tool.
EDIT, NOTES = "edit", "notes"  # changed code; changed notes or docs
READ = "read"  # looked at files
TEST, COMMAND = "test", "command"  # ran tests; ran something else
CHECK = "check"  # used a browser, a subagent or anything else that might show whether code works
OTHER = "other"  # did nothing that could show anything, like `ls`


class Event(Struct, frozen=True, kw_only=True):
    """Something happened in a session. As it is, a sign of life that counts as nothing else."""

    session_id: str
    at: float  # seconds since the epoch
    utc_offset_s: int = 0
    attended: bool = True

    @property
    def local_day(self) -> int:
        return int(self.at + self.utc_offset_s) // DAY_S

    @property
    def local_minute(self) -> int:
        return int(self.at + self.utc_offset_s) % DAY_S // 60


class Start(Event, frozen=True, kw_only=True):
    """A session began, or went on after a resume, a fork, a clear or a compaction."""

    source: str = "startup"


class Words(Event, frozen=True, kw_only=True):
    """An event that brings the signals of a prompt."""

    flags: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    user_info: str | None = None
    bare_pushback: bool = False
    hint: tuple[str, float] | None = None  # evidence for drift: a signal, and up to 1 of it
    read_by_model: bool = False


class Prompt(Words, frozen=True, kw_only=True):
    """The person typed something."""

    length: int = 0  # compared with the wake-ups that are due; never stored
    transcript_bytes: int = 0
    is_read: bool = True  # False: its signals come later, in a `PromptReading`


class PromptReading(Words, frozen=True, kw_only=True):
    """The signals of a prompt that was counted without them. It has that prompt's time."""

    given: frozenset[str] = frozenset()  # the alerts that went out with the prompt all the same


class ToolCall(Event, frozen=True, kw_only=True):
    """A tool ran, for Claude or for a subagent."""

    tool_name: str
    kind: str = OTHER
    failed: bool = False
    by_subagent: bool = False
    in_plan_mode: bool = False


class WakeUp(Struct, frozen=True):
    """A scheduled prompt. It will look typed, so it is known by its time and length."""

    due: float
    length: int


class Reply(Event, frozen=True, kw_only=True):
    """Claude finished a turn."""

    flags: tuple[str, ...] = ()
    claims_tests_pass: bool = False
    wake_ups: tuple[WakeUp, ...] = ()


class ReplyReading(Event, frozen=True, kw_only=True):
    """What the model found in a reply after its hook had answered. It has that reply's time."""

    flags: tuple[str, ...] = ()
    given: frozenset[str] = frozenset()  # the flags that the reply was counted with


class End(Event, frozen=True, kw_only=True):
    """The session was closed."""
