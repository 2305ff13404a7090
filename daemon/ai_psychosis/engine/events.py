"""What the engine is told. No event holds any of the person's or the assistant's words."""

from msgspec import Struct

from ..evidence.claims import Said
from ..evidence.facts import Fact

DAY_S = 86_400

# What a tool call did, whatever the client calls the tool.
EDIT = "edit"  # an editor changed a file
LOOK = "look"  # read or ran something, which could change the assistant's mind
OTHER = "other"  # showed nothing, like `ls`


class Client(Struct, frozen=True):
    """The program that a session runs in, as far as counting and wording need to know it."""

    name: str = ""  # as records have it
    assistant: str = "the assistant"
    commands: str = "/"  # what is typed before the name of one of our commands
    takes_note_at_stop: bool = True
    max_note_chars: int = 10_000

    @property
    def names(self) -> dict[str, str]:
        """What wording may have in braces. `Assistant` is for the start of a sentence."""
        opening = self.assistant[0].upper() + self.assistant[1:]
        return {"assistant": self.assistant, "Assistant": opening, "commands": self.commands}

    def fill(self, wording: str) -> str:
        return wording.format_map(self.names)


class Event(Struct, frozen=True, kw_only=True):
    """Something happened in a session. As it is, a sign of life that counts as nothing else."""

    session_id: str
    at: float  # seconds since the epoch
    utc_offset_s: int = 0
    attended: bool = True
    client: Client = Client()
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
    in_plan_mode: bool = False  # for a client that says so here, and not with each call
    is_read: bool = True  # False: its signals come later, in a `PromptReading`


class PromptReading(Words, frozen=True, kw_only=True):
    """The signals of a prompt that was counted without them. It has that prompt's time."""

    given: frozenset[str] = frozenset()  # the alerts that went out with the prompt all the same


class Notice(Event, frozen=True, kw_only=True):
    """Something other than the person began a turn, such as the end of a background task."""


class ToolCall(Event, frozen=True, kw_only=True):
    """A tool ran, for the assistant or for a subagent."""

    tool_name: str
    kind: str = OTHER
    by_subagent: bool = False
    in_plan_mode: bool = False


class WakeUp(Struct, frozen=True):
    """A scheduled prompt. It will look typed, so it is known by its time and length."""

    due: float
    length: int


class Reply(Event, frozen=True, kw_only=True):
    """The assistant finished a turn."""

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
