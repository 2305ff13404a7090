"""What a client's folder provides. Modules fit these as they are, so none is ever subclassed."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from .earlier import Reader, Typed
from .events import Heard, Peek
from .hooks import Envelope, Payload

Environment = Mapping[str, str]
Fields = Mapping[str, object]  # of a payload


class Verdict(Struct, frozen=True):
    """One thing that `doctor` has checked. It is fine unless it has a remedy."""

    subject: str
    fact: str
    remedy: str = ""


class Host(Protocol):
    """The folder's `__init__.py`. Every hook loads it, so it imports nothing until it is asked.

    No module in the folder may be named like a function here: importing it would replace that.
    """

    NAME: str  # in records, and after --host
    TITLE: str
    ASSISTANT: str  # what lines and notes call it
    COMMANDS: str  # what is typed before the name of one of our commands
    TAKES_NOTE_AT_STOP: bool
    MAX_NOTE_CHARS: int
    MARKUP: tuple[str, ...]  # the tags that it puts into a prompt, around words of its own
    PASTE_TAGS: tuple[str, ...]  # and around what the person has pasted

    FOLDER: str  # in the person's home, and in a project
    HOME_VARIABLE: str  # moves that folder
    FOLDER_VARIABLES: tuple[str, ...]  # all that move any; background processes keep them
    OWN_VARIABLES: tuple[str, ...]  # how the names of the others begin, which may hold keys
    ROOT_ALIASES: tuple[str, ...]  # see `running`
    PLUGIN_FILES: tuple[str, ...]  # in the plugin's root, for this client alone
    HOOKS_FILE: str
    ORIGINAL_DATA_NAMES: tuple[str, ...]  # the original plugin's data folders

    def moved_plugins(self, environment: Environment) -> str:
        """Its plugins' folder, if that is not in its home."""

    def circumstances(self, environment: Environment) -> tuple[bool, str, str]:
        """As far as a hook's variables say: whether a person is there, project, and front end."""

    def could_send(self, fields: Fields, entrypoint: str) -> bool:
        """False for the payload of another client, which only has the same variables."""

    def live(self) -> "Live": ...
    def past(self) -> "Past": ...
    def installation(self) -> "Installation": ...
    def sample(self) -> "Sample": ...


class Live(Protocol):
    """Its hooks."""

    def decode(self, raw: bytes | bytearray, /) -> Payload:
        """Raises ValueError or RecursionError."""

    def hear(self, payload: Payload, envelope: Envelope, peek: Peek) -> Heard: ...

    def first_words(self, path: str, offset: int) -> str:
        """What the assistant said first in the turn that began at `offset` of a transcript."""


class Past(Protocol):
    """Its files about earlier sessions."""

    TRANSCRIPT_FOLDERS: tuple[str, ...]  # in its home

    def is_home(self, folder: Path) -> bool: ...

    def wrote(self, first_line: bytes) -> bool:
        """Whether a transcript or a history that begins so is this client's."""

    def session_of(self, transcript: Path) -> tuple[str, bool]:
        """Its session's id, and whether it is only a subagent's part of that."""

    def reader(self) -> type[Reader]: ...

    def typed(self) -> type[Typed]:
        """The rows of its history.jsonl."""


class Installation(Protocol):
    """Its plugin commands and settings. What changes anything raises InstallError."""

    PROGRAM: str

    def register(self) -> None: ...

    def unregister(self) -> bool:
        """Whether it was registered. No data folder is deleted."""

    def installed(self) -> list[str]:
        """The ids under which this plugin is installed."""

    def root_in_use(self, plugin_id: str) -> Path | None: ...

    def verdicts(self, project_dir: str) -> Iterator[Verdict]:
        """For `doctor`: whether the client will run the hooks, if the plugin is installed."""

    def left_behind(self, project_dir: str) -> list[str]:
        """What the person still has to remove after `uninstall`."""


class Sample(Protocol):
    """Payloads such as it sends, for `demo` and `doctor`. Each is without its session."""

    VARIABLES: dict[str, str]  # of an attended hook, beside the folders
    STAMP: dict[str, object]  # fields that all but the session's first and last event have

    def edit(self, path: str) -> dict[str, object]: ...
    def shell(self, line: str, output: str) -> dict[str, object]: ...
    def command(self, name: str) -> dict[str, object]: ...
