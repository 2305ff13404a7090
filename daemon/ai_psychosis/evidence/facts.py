"""What goes into this package from a host, and what comes out for the ledger."""

from msgspec import Struct

# Kinds of check.
TESTS, BUILD, TYPES, LINT = "tests", "build", "types", "lint"
USE = "use"  # the thing itself was run, or tried in a browser
ANY = "any"  # something ran that we cannot see into, so it may have been any of these

# Outcomes.
PASSED, FAILED, UNKNOWN = "passed", "failed", "unknown"
GATED = "gated"  # its tests passed and yet it ended in an error, as under a coverage gate
NONE_RAN, INTERRUPTED, NOT_STARTED, RUNNING = "none ran", "interrupted", "not started", "running"

# Ways to make tests pass that leave the code as it is.
SKIPPED, NARROWED, DELETED, LOOSENED, LOWERED = "skip", "only", "deletion", "assertion", "gate"

SCRIPT = "script"  # the runner of a command that names none, and prints nothing that we know


class Call(Struct, frozen=True, kw_only=True):
    """A tool call, in terms that know nothing of the client. It holds content: never store it."""

    project: str = ""
    folder: str = ""  # where it was made


class Command(Call, frozen=True, kw_only=True):
    line: str
    is_powershell: bool = False
    output: str = ""
    status: int | None = None
    was_interrupted: bool = False
    task: int | None = None  # it went into the background under this number


class Write(Call, frozen=True, kw_only=True):
    path: str
    failed: bool = False
    is_removal: bool = False
    changes: tuple[tuple[str, str], ...] = ()  # each before and after; none if they are not known


class Run(Struct, frozen=True, omit_defaults=True):
    """A check, and how it ended."""

    kind: str
    runner: str = SCRIPT
    outcome: str = UNKNOWN
    passed: int | None = None  # None: not known
    failed: int | None = None
    is_part: bool = False  # it named some files or tests
    is_indirect: bool = False  # a script or a task called the runner
    task: int | None = None  # while it is RUNNING
    hides_status: bool = False  # so the end of its task will not say how it went


class Edit(Struct, frozen=True):
    """A change to the project, other than to its notes."""

    is_code: bool = True  # False: to a tool's settings, which leaves earlier runs standing
    failed: bool = False
    weakens: str | None = None
    restores: bool = False  # it takes a skip or an `.only` out again


class Stash(Struct, frozen=True):
    """The changes were set aside, or put back. Runs in between are not of this code."""

    is_back: bool


class Report(Struct, frozen=True):
    """Output that was looked at afterwards, such as a log. It settles runs whose end is open."""

    runs: tuple[Run, ...]


class TaskEnd(Struct, frozen=True):
    task: int
    status: int | None


class Delegated(Struct, frozen=True):
    """A subagent has finished."""


Fact = Run | Edit | Stash | Report | TaskEnd | Delegated
