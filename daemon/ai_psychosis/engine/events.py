"""What the engine is told. No event holds any of the person's or Claude's words."""

from msgspec import Struct

from ..evidence.claims import Said
from ..evidence.facts import Fact

DAY_S = 86_400

# What a tool call did, whatever the client calls the tool.
EDIT = "edit"  # an editor changed a file
LOOK = "look"  # read or ran something, which could change Claude's mind
OTHER = "other"  # showed nothing, like `ls`


class Event(Struct, frozen=True, kw_only=True):
    """Something happened in a session. As it is, a sign of life that counts as nothing else."""

    session_id: str
    at: float  # seconds since the epoch
    utc_offset_s: int = 0
    attended: bool = True
    facts: tuple[Fact, ...] = ()  # for the ledger
    model: str = ""  # the assistant's, where the client names it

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
    only_doubts: bool = False  # "nope": it is pushback if a concession follows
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


class Notice(Event, frozen=True, kw_only=True):
    """Something other than the person began a turn, such as the end of a background task."""


class ToolCall(Event, frozen=True, kw_only=True):
    """A tool ran, for Claude or for a subagent."""

    tool_name: str
    kind: str = OTHER
    by_subagent: bool = False
    in_plan_mode: bool = False


class WakeUp(Struct, frozen=True):
    """A scheduled prompt. It will look typed, so it is known by its time and length."""

    due: float
    length: int


class Reply(Event, frozen=True, kw_only=True):
    """Claude finished a turn."""

    flags: tuple[str, ...] = ()
    clues: frozenset[str] = frozenset()
    said: Said = Said()
    asks: bool = False  # it ends in a question
    is_continued: bool = False  # a hook had kept the turn from ending
    running_tasks: frozenset[int] = frozenset()
    wake_ups: tuple[WakeUp, ...] = ()


class ReplyReading(Event, frozen=True, kw_only=True):
    """What the model found in a reply after its hook had answered. It has that reply's time."""

    flags: tuple[str, ...] = ()
    clues: frozenset[str] = frozenset()
    given: frozenset[str] = frozenset()  # the flags that the reply was counted with


class End(Event, frozen=True, kw_only=True):
    """The session was closed."""
